import type { NamedColumn } from '../columns/column.ts';
import { listColumnNames, listNamedColumns } from '../columns/find-columns.ts';
import { readRows } from '../columns/read-rows.ts';
import { HalflitError } from '../errors.ts';
import { selectCandidateFields } from '../features/candidate-fields.ts';
import { dropDepartedRows } from '../fitting/drop-departed-rows.ts';
import type { FitResult } from '../fitting/fit-model.ts';
import { formatList, quoteValue } from '../format-text.ts';
import { type CountedTable, countLabels } from '../labels/count-labels.ts';
import { sampleTable } from '../labels/draw-sample.ts';
import { buildLabelMapping } from '../labels/label-mapping.ts';
import { findLabelOrigin, type LabelOrigin } from '../labels/label-origin.ts';
import { readLabelTotals } from '../labels/label-totals.ts';
import { addVerdicts, isCensus, type ReviewState, type Sample } from '../labels/sample.ts';
import type { Context } from '../pool/map-blocks.ts';
import type { DatasetOptions, Input, LearnOptions } from '../schemas/options.ts';
import { selectLearnOptions } from '../schemas/parse-options.ts';
import { type ScoreJob, type ScoringResult, scoreTable } from '../scoring/score-table.ts';
import { fitChecked } from '../shortcuts/fit-checked.ts';
import { openInput } from '../table/open-input.ts';
import type { FieldRequest, Source } from '../table/source.ts';
import type { ImportanceSample, ImportanceSamplePlan } from '../training/full-table.ts';
import { BlockCache } from './block-cache.ts';
import { appendDepartedRows } from './departed-rows.ts';
import { readExternalSample } from './importance/external-sample.ts';
import { sampleTableByScore } from './importance/sample-table.ts';
import { readWorkingSet, type SampledTable } from './read-working-set.ts';
import { splitOverrides } from './split-overrides.ts';

/** A model with the sample that it was fitted on. */
export interface DatasetFit {
  table: SampledTable;
  fit: FitResult;
  /** For each of the model's fields, the non-numeric cells that the passes so far have seen in a numeric column. */
  unreadableCounts: number[];
}

export interface DatasetHooks {
  /** Receives the input's files before the first pass, and may throw. */
  checkFiles?(files: string[], source: Source): void | Promise<void>;
  /** The capacity of the block cache. */
  cacheBytes?: number;
}

/**
 * A labelled input, and every pass over its blocks, in order:
 *
 * 1. `open` counts the label values, then locates a uniform sample of each label. If that sample is not the full
 *    table, it also decodes the numeric columns into the cache.
 * 2. `fit` gathers the sampled and the reviewed rows, and scans the table for counterexamples if a column looks like a
 *    leak. After the first model is trained, it scores every row to draw the importance sample, and caches the scores.
 * 3. `score` finishes the scores of every row, and writes them.
 *
 * `fit` can be repeated with other verdicts or another method, and reuses pass 1.
 */
export class Dataset implements AsyncDisposable {
  readonly #resources = new AsyncDisposableStack();
  readonly #options: DatasetOptions;
  readonly context: Context;
  readonly learning: LearnOptions;
  source!: Source;
  table!: CountedTable & { origin: LabelOrigin };
  #candidates!: ReturnType<typeof selectCandidateFields>;
  #sample!: Sample;
  #cache!: BlockCache;

  private constructor(options: DatasetOptions, context: Context) {
    this.#options = options;
    this.context = context;
    this.learning = selectLearnOptions(options);
  }

  static async open(
    input: Input,
    options: DatasetOptions,
    context: Context,
    hooks: DatasetHooks = {},
  ): Promise<Dataset> {
    const dataset = new Dataset(options, context);
    try {
      await dataset.#runFirstPasses(input, hooks);
      return dataset;
    } catch (error) {
      await dataset[Symbol.asyncDispose]();
      throw error;
    }
  }

  async #runFirstPasses(input: Input, { checkFiles, cacheBytes }: DatasetHooks): Promise<void> {
    const [options, { context, learning }] = [this.#options, this];
    const { pool } = context;
    const neededColumns = listNamedColumns(options);
    this.source = this.#resources.use(await openInput(input, { ...options, pool, neededColumns }));
    // Known rows are formatted like the input, but a list of ids has a layout of its own.
    const knownOptions =
      options.id === undefined
        ? { ...options, sheet: undefined, neededColumns: [...neededColumns, ...listColumnNames(this.source)] }
        : { encoding: options.encoding, neededColumns };
    const known =
      options.known === undefined
        ? undefined
        : this.#resources.use(await openInput(options.known, { ...knownOptions, pool }));
    await checkFiles?.(
      [this.source, known].flatMap((source) => source?.files ?? []),
      this.source,
    );
    pool.growToFit(this.source.blocks.length);

    const origin = await findLabelOrigin(this.source, known, options, context);
    this.#candidates = selectCandidateFields(origin, options);
    const totals = options.totals ? await readLabelTotals(options.totals) : undefined;
    const countedTable = await countLabels(
      origin,
      (counts) => buildLabelMapping(origin.name, totals ?? counts, options),
      context,
    );
    assertOneSharePerClass(learning, countedTable.classes);
    this.table = { ...countedTable, origin };
    this.#sample = await sampleTable(countedTable, learning.seed, context);
    this.#cache = new BlockCache(countedTable.blocks, cacheBytes);
    if (!isCensus(this.#sample)) await this.#cache.addColumns(this.#candidates.fields, context);
  }

  /** With `discardModel`, the model may be left unable to score rows outside this table, which saves time. */
  async fit(
    state: ReviewState = { verdicts: [], open: [], unsure: [] },
    { discardModel = false, method = this.learning.method } = {},
  ): Promise<DatasetFit> {
    const { pool, onProgress } = this.context;
    const { mined: externalSamplePath, totals, group } = this.#options;
    const { sample, blocks } = await appendDepartedRows(
      addVerdicts(this.#sample, state, this.table.totals),
      this.table.blocks,
      // The rows of an external sample follow the input's too.
      externalSamplePath ? [] : (state.departed ?? []),
      this.source.fields,
    );
    const table = await readWorkingSet(this.table, blocks, sample, { ...this.#candidates, group }, this.context);
    let unreadableCounts: number[] = [];
    const sampleByScore = async (plan: ImportanceSamplePlan): Promise<ImportanceSample> => {
      if (externalSamplePath) return readExternalSample(externalSamplePath, table, plan, this.context);
      const result = await sampleTableByScore(blocks, plan, this.context, this.#cache);
      ({ unreadableCounts } = result);
      return result;
    };
    const reportProgress = (done: number, total: number): void => onProgress?.({ stage: 'learning', done, total });
    reportProgress(0, 1);
    this.#cache.evictFirstStage();
    const sampler = totals && !externalSamplePath ? undefined : sampleByScore;
    const { fit, leftOut } = await fitChecked(
      table.set,
      this.#candidates.include,
      { ...this.learning, method },
      { pool, onProgress: reportProgress, discardModel, sampleByScore: sampler },
    );
    const columns = table.set.columns.filter(({ name }) => !leftOut.some((entry) => entry.name === name));
    const checked = {
      ...table,
      set: dropDepartedRows({ ...table.set, columns }),
      leftOut: [...leftOut, ...table.leftOut],
    };
    return { table: checked, fit, unreadableCounts };
  }

  /** `fitted` must be the result of the latest call of `fit`, whose first-stage outputs are in the cache. */
  score(fitted: DatasetFit, job: Omit<ScoreJob, 'source' | 'blocks' | 'model'>): Promise<ScoringResult> {
    const { source, context } = this;
    const blocks = splitOverrides(fitted.table.blocks.slice(0, source.blocks.length), fitted.fit);
    return scoreTable({ ...job, source, blocks, model: fitted.fit.model }, context);
  }

  /** Reads ascending `rows`, from only the blocks that hold them. */
  readRows(rows: ArrayLike<number>, fields: FieldRequest[]): Promise<NamedColumn[]> {
    return readRows(this.table.blocks, rows, fields, { pool: this.context.pool });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }
}

export function assertOneSharePerClass({ share }: LearnOptions, classes: string[]): void {
  if (!share || share.length === classes.length) return;
  throw new HalflitError(
    `--share needs one value for each known class, in this order: ${formatList(classes.map(quoteValue))}`,
  );
}
