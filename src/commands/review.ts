import { Dataset } from '../dataset/dataset.ts';
import { explainCandidates } from '../explain/explain-classes.ts';
import { formatReasons } from '../explain/format-reasons.ts';
import type { Query } from '../labels/sample.ts';
import { bisectLeft } from '../math/curve.ts';
import { getCachedScorer } from '../model/scorer.ts';
import { assertVerdictsAreNoInput } from '../output/output-transaction.ts';
import type { Context } from '../pool/map-blocks.ts';
import { Pool } from '../pool/pool.ts';
import { measureAgreement } from '../review/agreement.ts';
import { runReviewRound } from '../review/loop.ts';
import { mergeAnswers } from '../review/merge-answers.ts';
import { openReview } from '../review/open-review.ts';
import { planRound } from '../review/plan-round.ts';
import { estimateHitCount } from '../review/progress.ts';
import type { SelectedRow } from '../review/select-rows.ts';
import { appendQueries } from '../review/sheet/append-queries.ts';
import type { VerdictFile } from '../review/sheet/verdict-file.ts';
import { listOpenQueries } from '../review/state.ts';
import { getReviewerName } from '../review/store/reconcile.ts';
import { type Input, REVIEW_OPTIONS, type ReviewGoal, type ReviewOptions } from '../schemas/options.ts';
import { assertGoalOptions, parseOptions } from '../schemas/parse-options.ts';
import type { Question, ReviewSummary } from '../schemas/results.ts';
import { estimateHistograms } from '../scoring/estimate-histograms.ts';
import type { ScoringResult } from '../scoring/score-table.ts';
import { describeVoidedDraws } from '../summary/audit-sentences.ts';
import { createRun, type Run } from '../summary/run.ts';

export interface ReviewResult {
  summary: ReviewSummary;
  /** The rows that were added to the file, best first. */
  questions: Question[];
}

/** Learns from the known rows and the verdicts in a file, and appends the next rows to check to that file. */
export async function review(input: Input, givenOptions: ReviewOptions): Promise<ReviewResult> {
  const options = parseOptions(REVIEW_OPTIONS, givenOptions);
  assertGoalOptions(givenOptions);
  await using pool = new Pool(options.workers, options.signal);
  await using dataset = await openReviewDataset(input, options, { pool, onProgress: options.onProgress });
  const { summary, questions } = await updateVerdictFile(dataset, options);
  return { summary, questions };
}

/** @internal */
export function openReviewDataset(input: Input, options: ReviewOptions, context: Context): Promise<Dataset> {
  return Dataset.open(input, options, context, {
    checkFiles: (files) => assertVerdictsAreNoInput(options.verdicts, files),
  });
}

/** @internal Runs one round on the verdicts in the files, and appends the round's queries to them. `file` is the first. */
export async function updateVerdictFile(
  dataset: Dataset,
  options: ReviewGoal & Pick<ReviewOptions, 'verdicts' | 'randomSample' | 'restore'>,
): Promise<ReviewResult & { file: VerdictFile }> {
  const { context, table } = dataset;
  const { verdicts, randomSample, restore } = options;
  const opened = await openReview([verdicts].flat(), table, context, { mayBeNew: true, randomSample, restore });
  const { next, assignBatch } = planRound(opened, options.next, dataset.learning.seed);
  const { queries, progress, ...fitted } = await runReviewRound(dataset, opened.state, { ...options, next });
  const { fit } = fitted;
  const rows = table.blocks.slice(0, dataset.source.blocks.length).reduce((sum, { length }) => sum + length, 0);
  const result: ScoringResult = {
    rows,
    written: 0,
    histograms: estimateHistograms(fit.set, fit.scores),
    unreadable: fit.model.fields.map(() => 0),
  };
  const run = createRun(dataset, fitted, result, []);
  const expected = estimateHitCount(fit, await getProbabilities(run, [...listOpenQueries(opened.state), ...queries]));
  const questions = await explainQueries(run, queries);
  context.pool.signal?.throwIfAborted();
  const formatted = questions.map((question, index) => ({
    ...queries[index],
    ...question,
    reasons: formatReasons(question.reasons),
  }));
  const assigned = assignBatch(formatted);
  const files: VerdictFile[] = [];
  for (const [index, file] of opened.files.entries()) files.push(await appendQueries(file, assigned[index], context));
  run.summary.warnings.push(
    ...files.flatMap(({ warnings }) => warnings),
    ...(options.goal === 'count' ? describeVoidedDraws(progress.audit.voided) : []),
  );
  const reviewers = files.map(({ path, state }, index) => ({
    name: getReviewerName(path),
    file: path,
    verdicts: state.verdicts.length,
    open: state.open.length,
    added: assigned[index].length,
  }));
  const { groups, disagreements } = mergeAnswers(files);
  const team = { reviewers, agreement: measureAgreement(groups), disagreements };
  const summary = { ...run.summary, review: { ...progress, added: queries.length, expected, ...team } };
  return { summary, questions, file: { ...files[0], disagreements } };
}

/** Each class's probabilities for `queries`. A row from an earlier round may no longer be in the working set. */
async function getProbabilities({ fit, readRows }: Run, queries: Query[]): Promise<number[][]> {
  const { set, scores, model } = fit;
  const rows = queries.map(({ row }) => row).sort((a, b) => a - b);
  const { sampled = [], unsampled } = Object.groupBy(rows, (row) =>
    set.rows[bisectLeft(set.rows, row)] === row ? 'sampled' : 'unsampled',
  );
  const probabilities = scores.probability.map((values) => sampled.map((row) => values[bisectLeft(set.rows, row)]));
  if (!unsampled) return probabilities;
  const columns = (await readRows(unsampled)).map(({ column }) => column);
  const { probability } = getCachedScorer(model).score(columns, unsampled.length);
  return probabilities.map((values, classIndex) => [...values, ...probability[classIndex]]);
}

async function explainQueries(run: Run, queries: SelectedRow[]): Promise<Question[]> {
  if (queries.length === 0) return [];
  const { estimates, set } = run.fit;
  const lists = estimates.map(({ signal }, index) =>
    queries.filter(({ classIndex }) => signal && classIndex === index),
  );
  const classes = await explainCandidates(run, lists, { brief: true });
  const explanations = new Map(classes.flatMap(({ candidates }) => candidates.map((each) => [each.row, each])));
  return queries.map(({ row, chance, round, classIndex, score, probability }) => {
    const { reasons = [], resembles } = explanations.get(row) ?? {};
    return { row, chance, round, class: set.classes[classIndex], score, probability, reasons, resembles };
  });
}
