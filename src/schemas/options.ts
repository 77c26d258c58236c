// Every option, once: its type, check, default, flag and help. The groups are the sections of `--help`.
import type { Writable } from 'node:stream';
import * as v from 'valibot';
import { LIMITS } from '../limits.ts';
import {
  defineByTypeof,
  defineChoice,
  defineInteger,
  defineList,
  defineNumber,
  defineOption,
  describeFlag,
  describeValue,
} from './option-values.ts';

/** An apache-arrow `Table`, typed structurally so that any copy of that package matches. */
export interface ArrowTable {
  schema: { fields: unknown[] };
  batches: unknown[];
}

/** An Arrow table, an array of row objects, or an object of column arrays. */
export type MemoryTable = ArrowTable | readonly object[] | Readonly<Record<string, ArrayLike<unknown>>>;

/** Paths of files, directories of parts or globs, or a table in memory. */
export type Input = string | readonly string[] | MemoryTable;

export const OUTPUT_FORMATS = ['parquet', 'arrow', 'csv', 'tsv', 'jsonl', 'xlsx'] as const;

/** The value that a set of options has before it is parsed, and after its defaults are filled in. */
export type Given<Entries extends v.ObjectEntries> = v.InferInput<v.ObjectSchema<Entries, undefined>>;
export type Parsed<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

const FLAG = describeValue(v.boolean(), 'true or false');
const TEXT = describeValue(v.string(), 'text');
const NAME = describeValue(v.string(), 'a name');
const COLUMN = describeValue(v.union([v.string(), v.number()]), 'a name or a position');
const PATH = describeValue(v.pipe(v.string(), v.notValues(['', '-'])), 'the path of a file');
const PATHS = describeValue(
  v.union([PATH, v.pipe(v.array(PATH), v.minLength(1))]),
  'the path of a file, or a list of them',
);
const LABELS = defineList(describeValue(v.union([NAME, v.number(), FLAG]), 'text, a number or a boolean'));
const PROBABILITY = defineNumber(0, 1, 'a probability from 0 to 1');
const NAMES = defineList(NAME);
const INPUT = defineByTypeof<Input>('a path or a table', 'string', 'object');
const RECALL = defineNumber(Number.MIN_VALUE, 1, 'above 0 and at most 1, such as 0.9 for 90%');
const MARGIN = defineNumber(Number.MIN_VALUE, 1, 'above 0 and at most 1, such as 0.25 for 25%');
const MAX_SHARE = defineNumber(Number.MIN_VALUE, 1, 'above 0 and at most 1, such as 0.05 for 5%');

export const TABLE_OPTIONS = {
  label: defineOption(COLUMN, '<column>', 'the column that marks the known rows: a name, a position from 1, or last'),
  positive: defineOption(LABELS, '<value...>', 'the label of each known class; other values are then unlabeled'),
  negative: defineOption(LABELS, '<value...>', 'the labels of known negatives'),
  oneClass: defineOption(FLAG, '', 'treat all known classes as one'),
  known: defineOption(INPUT, '<file>', 'the known rows in a file of their own or, with --id, their ids'),
  id: defineOption(NAME, '<column>', 'the column that names each row'),
  group: defineOption(NAME, '<column>', "the column that names each row's entity, such as a patient or a customer"),
  exclude: defineOption(NAMES, '<column...>', 'columns that are not features'),
  include: defineOption(NAMES, '<column...>', 'columns to use though they would be left out'),
};

export const LABEL_INPUT_OPTIONS = {
  verdicts: defineOption(PATHS, '<files>', 'also learn from the verdicts in one or more files from halflit review'),
  // For the Spark adapter, whose input is a uniform sample: the full table's label counts and importance sample.
  totals: defineOption(PATH, '<file>'),
  mined: defineOption(PATH, '<file>'),
};

const PREVALENCE = defineNumber(1e-12, 1 - 1e-12, 'above 0 and below 1, such as 0.05 for 5%');

export const METHOD_OPTIONS = {
  method: defineOption(
    defineChoice('refined', 'classic'),
    '<name>',
    'refined, or classic: the published algorithm',
    'refined',
  ),
  iterations: defineOption(defineInteger(1, LIMITS.iterations), '<n>', 'iterations in each phase'),
  low: defineOption(PROBABILITY, '<p>', 'guess negative at or below this probability', 0.15),
  high: defineOption(PROBABILITY, '<p>', 'guess positive at or above this probability', 0.9),
  share: defineOption(
    describeValue(v.union([PREVALENCE, v.array(PREVALENCE)]), `${v.getDescription(PREVALENCE)}`),
    '<p...>',
    'the share of the unlabeled rows in each known class, if you know it',
  ),
  seed: defineOption(defineInteger(0, Number.MAX_SAFE_INTEGER), '<n>', 'the same seed gives the same result', 0),
};

/** The hyperparameters of the published method. */
export const CLASSIC_OPTIONS = {
  layers: defineOption(
    defineList(defineInteger(1, LIMITS.layerWidth), LIMITS.layers),
    '<n...>',
    'widths of the hidden layers',
    [10, 10],
  ),
  epochs: defineOption(defineInteger(1, LIMITS.epochs), '<n>', 'training epochs', 150),
  learningRate: defineOption(
    defineNumber(Number.MIN_VALUE, 10, 'a number above 0 and at most 10'),
    '<x>',
    'size of a training step',
    0.01,
  ),
  noise: defineOption(
    defineChoice('uniform', 'columns'),
    '<kind>',
    'uniform, or columns: each value from a random row',
    'uniform',
  ),
  rawThresholds: defineOption(FLAG, '', 'put --low and --high on the raw average, as published', false),
};

export const LEARN_OPTIONS = { ...METHOD_OPTIONS, ...CLASSIC_OPTIONS };

export const OUTPUT_OPTIONS = {
  output: defineOption(
    defineByTypeof<string | Writable>('a path or a stream', 'string', 'object'),
    '<path>',
    'a .parquet, .arrow, .csv, .tsv, .jsonl or .xlsx file, a folder/, or - for a stream',
  ),
  format: defineOption(
    defineChoice(...OUTPUT_FORMATS),
    '<name>',
    "of a folder's parts or a stream: parquet, arrow, csv, tsv or jsonl",
  ),
  keep: defineOption(NAMES, '<column...>', 'the only input columns to write'),
  top: defineOption(defineInteger(1, LIMITS.top), '<n>', 'write only the n most probable unlabeled rows'),
  topClass: defineOption(TEXT, '<name>', 'with --top, rank by the probability of this class'),
  decidedOnly: defineOption(FLAG, '', 'write only the rows with a label or a guess'),
  trainingSet: defineOption(FLAG, '', 'write pu_label and pu_weight, to train any classifier that takes weights'),
  rawText: defineOption(FLAG, '', "in CSV and TSV, put no ' before input text that starts like a formula"),
  force: defineOption(FLAG, '', 'replace existing outputs'),
  /** Returns the scores of all rows in memory. It is the default if there is no `output`. */
  scores: v.optional(FLAG),
};

export const LABEL_OUTPUT_OPTIONS = {
  explain: defineOption(FLAG, '', 'add the reasons for each top candidate, and the known row that it resembles'),
  report: defineOption(PATH, '<file.html>', 'write a report to share'),
  saveModel: defineOption(PATH, '<file>', 'save the model, for halflit predict'),
  keepRareValues: defineOption(FLAG, '', 'let the model keep the ids and words of single known rows: a watch list'),
};

export const READ_OPTIONS = {
  sheet: defineOption(NAME, '<name>', 'the sheet of a workbook'),
  encoding: defineOption(TEXT, '<name>', 'such as windows-1252, if not UTF-8'),
  delimiter: defineOption(TEXT, '<char>', 'a character, tab or space'),
  decimal: defineOption(defineChoice('.', ','), '<char>', '. or ,'),
  dates: defineOption(defineChoice('dmy', 'mdy', 'ymd'), '<order>', 'dmy, mdy or ymd'),
  header: defineOption(FLAG, '', 'the first row names the columns'),
  skip: defineOption(defineInteger(0, 1_000_000), '<n>', 'lines above the table'),
};

export interface Progress {
  stage: 'counting' | 'sampling' | 'learning' | 'mining' | 'scoring' | 'writing';
  done: number;
  /** Infinity for a stream. */
  total: number;
}

export const RUN_OPTIONS = {
  workers: defineOption(defineInteger(1, LIMITS.workers), '<n>', 'worker threads (default: one for each usable core)'),
  /** Aborts the call, which then rejects with the signal's reason and writes nothing. */
  signal: v.optional(defineByTypeof<AbortSignal>('an AbortSignal', 'object')),
  onProgress: v.optional(defineByTypeof<(progress: Progress) => void>('a function', 'function')),
};

export const GOAL_OPTIONS = {
  goal: defineOption(defineChoice('find', 'count'), '<name>', 'find the positives, or count them by an audit', 'find'),
  margin: defineOption(MARGIN, '<p>', 'with --goal count, the relative margin of error that you want', 0.25),
  next: defineOption(
    defineInteger(0, LIMITS.openRows),
    '<n>',
    'the number of open rows in each file, which is 20 with --serve',
    50,
  ),
  recall: defineOption(RECALL, '<p>', 'the share of the hidden positives that you want to find', 0.9),
};

export const VERDICT_OPTIONS = {
  verdicts: describeFlag(
    PATHS,
    '<files>',
    'the .csv or .xlsx file of rows to check, or one for each reviewer; made if there is none',
  ),
  restore: defineOption(FLAG, '', 'write a deleted verdict file again, from its store'),
  randomSample: defineOption(FLAG, '', 'declare that the lines you added to that file are a simple random sample'),
};

export const SERVER_OPTIONS = {
  port: defineOption(defineInteger(0, 65_535), '<n>', 'the port of that page (default: any free one)'),
  question: defineOption(TEXT, '<text>', 'the question that the page asks about each row'),
};

export const MODEL_OPTIONS = {
  model: describeFlag(
    defineByTypeof<unknown>('a model or the path of its file', 'string', 'object'),
    '<file>',
    'a file from halflit label --save-model',
  ),
  low: defineOption(PROBABILITY, '<p>', "guess negative at or below this probability (default: the model's)"),
  high: defineOption(PROBABILITY, '<p>', "guess positive at or above this probability (default: the model's)"),
  explain: defineOption(FLAG, '', 'add pu_reasons to the rows whose probability is above --low'),
};

const { label: _label, known: _known, ...COLUMN_OPTIONS } = TABLE_OPTIONS;

export const TRUTH_OPTIONS = {
  truth: describeFlag(COLUMN, '<column>', 'the column with the true labels: a name, a position from 1, or last'),
  ...COLUMN_OPTIONS,
  positive: defineOption(LABELS, '<value...>', 'the label of each class; other values are then negative'),
  negative: defineOption(LABELS, '<value...>', 'the negative labels; each other value is then a class'),
};

export const TRIAL_OPTIONS = {
  known: defineOption(defineInteger(1, 100_000), '<n>', 'labels to keep of each class, at most half of it', 20),
  repeats: defineOption(defineInteger(1, LIMITS.repeats), '<n>', 'problems to draw', 5),
  unlabeled: defineOption(defineInteger(10, 1_000_000), '<n>', 'the most unlabeled rows in a problem', 6_000),
  maxShare: defineOption(MAX_SHARE, '<p>', 'the largest share of positives among them', 1),
  bias: defineOption(NAME, '<column>', 'pick the known rows unfairly, favouring high values of this column'),
  rounds: defineOption(
    defineInteger(1, LIMITS.repeats),
    '<n>',
    'answer this many rounds of halflit review from the truth',
  ),
};

const COMMON_OPTIONS = { ...READ_OPTIONS, ...RUN_OPTIONS };
export const DATASET_OPTIONS = { ...TABLE_OPTIONS, ...LABEL_INPUT_OPTIONS, ...LEARN_OPTIONS, ...COMMON_OPTIONS };
export const LABEL_OPTIONS = { ...DATASET_OPTIONS, ...OUTPUT_OPTIONS, ...LABEL_OUTPUT_OPTIONS };
export const REVIEW_OPTIONS = {
  ...TABLE_OPTIONS,
  ...VERDICT_OPTIONS,
  ...GOAL_OPTIONS,
  ...LEARN_OPTIONS,
  ...COMMON_OPTIONS,
};
export const PREDICT_OPTIONS = { ...MODEL_OPTIONS, ...OUTPUT_OPTIONS, ...COMMON_OPTIONS };
export const EVALUATE_OPTIONS = {
  ...TRUTH_OPTIONS,
  ...TRIAL_OPTIONS,
  ...GOAL_OPTIONS,
  ...LEARN_OPTIONS,
  ...COMMON_OPTIONS,
};

export const DEFAULT_OPTIONS = v.parse(v.object(LEARN_OPTIONS), {}) as LearnOptions;

export type TableOptions = Given<typeof TABLE_OPTIONS>;
export type LabelChoices = Pick<TableOptions, 'positive' | 'negative' | 'oneClass'>;
export type ClassicOptions = Parsed<typeof CLASSIC_OPTIONS>;
export type LearnOptions = Omit<Parsed<typeof LEARN_OPTIONS>, 'share'> & { share?: number[] };
export type OutputOptions = Given<typeof OUTPUT_OPTIONS>;
export type ReadOptions = Given<typeof READ_OPTIONS>;
export type ReviewGoal = Parsed<typeof GOAL_OPTIONS>;
export type DatasetOptions = Given<typeof DATASET_OPTIONS>;
export type LabelOptions = Given<typeof LABEL_OPTIONS>;
export type ReviewOptions = Given<typeof REVIEW_OPTIONS>;
export type PredictOptions = Omit<Given<typeof PREDICT_OPTIONS>, 'model'>;
export type EvaluateOptions = Given<typeof EVALUATE_OPTIONS>;
