import { writeFile } from 'node:fs/promises';
import { Dataset } from '../dataset/dataset.ts';
import { exportPrivateModel } from '../fitting/export-model.ts';
import { checkOutputCapacity } from '../output/check-capacity.ts';
import { resolveDestination, selectOutputColumns } from '../output/destination.ts';
import { assertVerdictsAreNoInput, OutputTransaction } from '../output/output-transaction.ts';
import { runWriteStep } from '../output/write-errors.ts';
import { Pool } from '../pool/pool.ts';
import { describeDisagreements } from '../review/agreement.ts';
import { getStorePath } from '../review/store/store-path.ts';
import { type Input, LABEL_OPTIONS, type LabelOptions } from '../schemas/options.ts';
import { parseOptions } from '../schemas/parse-options.ts';
import type { Summary } from '../schemas/results.ts';
import { buildRowScores, type RowScores } from '../scoring/row-scores.ts';
import type { Annotations, ScoringResult } from '../scoring/score-table.ts';
import { findTopClass } from '../scoring/top-class.ts';
import { createRun, type Run } from '../summary/run.ts';
import { getInputPaths } from '../table/open-input.ts';
import type { Source } from '../table/source.ts';
import { buildLabelArguments } from './command-line.ts';
import { TrainedModel, writeModel } from './trained-model.ts';

export interface LabelResult {
  summary: Summary;
  model: TrainedModel;
  scores?: RowScores;
}

/** Learns from a table's known and unlabeled rows, then scores every row. */
export function label(
  input: Input,
  options: LabelOptions & { output?: undefined; scores?: true },
): Promise<Required<LabelResult>>;
export function label(input: Input, options: LabelOptions): Promise<LabelResult>;
export async function label(input: Input, options: LabelOptions = {}): Promise<LabelResult> {
  using outputs = new OutputTransaction(options.force);
  return outputs.commit(await runLabel(input, options, outputs, { returnsModel: true }));
}

/** @internal Stages its files in `outputs`, which the caller commits. */
export async function runLabel(
  input: Input,
  givenOptions: LabelOptions,
  outputs: OutputTransaction,
  { returnsModel }: { returnsModel: boolean },
): Promise<LabelResult> {
  const options = parseOptions(LABEL_OPTIONS, givenOptions);
  await using pool = new Pool(options.workers, options.signal);
  const destination = resolveDestination(options, outputs, pool);
  const [modelFile, reportFile] = [options.saveModel, options.report].map((path) =>
    path === undefined ? undefined : outputs.reserve(path),
  );
  const verdictPaths = [options.verdicts ?? []].flat();
  outputs.assertReplaceable([input, options.known].flatMap((table) => getInputPaths(table) ?? []));
  outputs.assertReplaceable([...verdictPaths, ...verdictPaths.map(getStorePath)]);
  let keep: string[] = [];
  const checkFiles = (files: string[], source: Source): Promise<void> => {
    outputs.assertReplaceable(files);
    assertVerdictsAreNoInput(options.verdicts, files);
    keep = selectOutputColumns(source, options);
    return checkOutputCapacity(source, keep, options);
  };
  await using dataset = await Dataset.open(input, options, { pool, onProgress: options.onProgress }, { checkFiles });
  // Rejects an invalid `topClass` before training.
  findTopClass(options, dataset.table.classes);

  const review =
    verdictPaths.length > 0
      ? await (await import('../review/open-review.ts')).openReview(verdictPaths, dataset.table, dataset.context)
      : undefined;
  const discardModel = !(returnsModel || modelFile || reportFile || options.explain);
  const fitted = await dataset.fit(review?.state, { discardModel });
  const exportsAllValues = options.keepRareValues || !(returnsModel || modelFile);
  const model = exportsAllValues ? fitted.fit.model : exportPrivateModel(fitted.fit);
  if (modelFile) await writeModel(modelFile, model);

  // The explanations and the report share one `Run`, which is the key of their cached work.
  let run: Run | undefined;
  const getRun = (result: ScoringResult): Run =>
    (run ??= createRun(dataset, fitted, result, buildLabelArguments(input, givenOptions)));
  const annotate = options.explain
    ? (result: ScoringResult): Promise<Annotations> => addExplanations(getRun(result))
    : undefined;
  const result = await dataset.score(fitted, { destination, keep, options, annotate });
  const { summary } = getRun(result);
  summary.output = destination && { path: destination.name, rows: result.written };
  if (review)
    summary.warnings.push(
      ...review.files.flatMap(({ warnings }) => warnings),
      ...describeDisagreements(review.disagreements),
    );
  if (reportFile) {
    const page = await (await import('../report/render-report.ts')).renderReport(getRun(result));
    await runWriteStep(reportFile.path, () => writeFile(reportFile.temporaryPath, page));
  }
  options.signal?.throwIfAborted();
  return {
    summary,
    model: new TrainedModel(model),
    scores: result.scores && buildRowScores(result.scores, model.classes),
  };
}

/** Adds the explanations to `run.summary`, and returns them as output columns. */
async function addExplanations(run: Run): Promise<Annotations> {
  const { classes, ...notes } = await (await import('../explain/explain.ts')).explainRun(run);
  run.summary.explanations = classes;
  return notes;
}
