// The JSON results. Every command's result type is inferred from its schema, and the tests parse real output with it.
import * as v from 'valibot';
import { LEARN_OPTIONS } from './options.ts';

const { array, nullable, optional, picklist, strictObject: object } = v;
const [NUMBER, TEXT, BOOLEAN] = [v.number(), v.string(), v.boolean()];
const COUNT = v.pipe(NUMBER, v.integer(), v.minValue(0));
const FRACTION = v.pipe(NUMBER, v.minValue(0), v.maxValue(1));

/** A 90% interval. */
const RANGE = object({ low: NUMBER, high: NUMBER });
const INTERVAL = object({ estimate: NUMBER, ...RANGE.entries });

/** What to expect of some unlabeled rows. A ratio with a denominator of 0 is null. */
const EXPECTATION = object({
  rows: COUNT,
  precision: nullable(NUMBER),
  recall: nullable(NUMBER),
  /** Absent if there are no rows, or for a model of format 1. */
  ranges: optional(object({ hits: RANGE, precision: RANGE, recall: RANGE })),
});

/** `row` counts from 0. The rows of a file of known rows follow the input's last. */
const CANDIDATE = object({ row: COUNT, score: FRACTION, probability: FRACTION });

const CLASS_SCORES = {
  name: TEXT,
  /** The sum of the unlabeled rows' probabilities. */
  expected: NUMBER,
  guessed: EXPECTATION,
  /** The rows guessed to be of this class, and the undecided rows. */
  notRuledOut: EXPECTATION,
  /** The 10, 100 and 1,000 most probable rows, or as many as there are. */
  top: array(EXPECTATION),
  /** The ten most probable rows. */
  candidates: array(CANDIDATE),
};

/** Evidence that the known rows are not representative of their class. */
const SELECTION_BIAS = v.variant('kind', [
  /** The known negatives score as high as the known rows, as if both came from the top of an earlier ranking. */
  object({ kind: v.literal('ranking') }),
  /** The known rows all lie on one `side` of `edge` in `column`, while similar rows continue past it. */
  object({ kind: v.literal('rule'), column: TEXT, side: picklist(['above', 'below']), edge: NUMBER }),
  /** The review found more hits among low scores than the known rows allow. */
  object({ kind: v.literal('verdicts') }),
]);

const CLASS_SUMMARY = object({
  ...CLASS_SCORES,
  /** The user's name for the class, such as `attack`, if the labels give one. */
  word: optional(TEXT),
  known: COUNT,
  /** The reviewed rows that belong to the class. */
  hits: COUNT,
  /** The class's rows among those with neither a label nor a verdict, as a count and as a fraction. */
  hidden: INTERVAL,
  share: INTERVAL,
  /** With verdicts: the class's part of the review's `total` and `totalIfRepresentative`. */
  total: optional(INTERVAL),
  totalIfRepresentative: optional(nullable(INTERVAL)),
  /** The largest `hidden` that the data allows, if the known rows are representative. */
  atMost: COUNT,
  /** How narrow `hidden` is. `unknown`: there is no signal or there is selection bias, so not even `atMost` holds. */
  certainty: picklist(['settled', 'rough', 'open', 'unknown']),
  unfair: optional(SELECTION_BIAS),
  /** `columns` may only tell how the known rows were collected. `hidden` is the count without that evidence. */
  shortcut: optional(object({ columns: array(TEXT), hidden: INTERVAL })),
  /** True if the interval allows for known rows that came from the top of an earlier ranking. */
  mayBeTopLabelled: optional(BOOLEAN),
  /** False if neither the known rows nor the verdicts show that the scores are informative. */
  signal: BOOLEAN,
  /** True if `signal` is false because under six independent rows are known. */
  tooFewKnown: optional(BOOLEAN),
  auc: NUMBER,
  aucRange: RANGE,
  /** Row counts in 20 equal bins of the score. The known rows have their out-of-fold scores. */
  histogram: object({ known: array(COUNT), unlabeled: array(COUNT) }),
});

/** `value` is the most frequent spelling, or null for blank. */
const LABEL_VALUE = object({
  value: nullable(TEXT),
  rows: COUNT,
  meaning: picklist(['known', 'negative', 'unlabeled']),
});
/** The column that identifies each row's entity: named by `--group`, an `--id` that repeats, or detected. */
const GROUP_ORIGIN = object({ name: TEXT, from: picklist(['group', 'id', 'values']) });

const LABEL_SUMMARY = object({
  /** Where the labels came from, such as `column "status"`. */
  source: TEXT,
  /** Empty if there is no label column. */
  values: array(LABEL_VALUE),
  known: COUNT,
  negative: COUNT,
  /** The rows with neither a label nor a verdict. */
  unlabeled: COUNT,
  reviewed: optional(object({ rows: COUNT, hits: COUNT })),
  /** `known` is the number of entities among the sampled known rows. */
  group: optional(object({ ...GROUP_ORIGIN.entries, known: COUNT })),
  /** The known ids that match no row. */
  unmatchedIds: optional(object({ count: COUNT, examples: array(TEXT) })),
});

/** A column that is not a feature. `reason` completes "left out because ...". */
const LEFT_OUT = object({ name: TEXT, reason: TEXT });
/** `how` completes "read as ...". */
const COLUMN_READING = object({
  name: TEXT,
  as: picklist(['number', 'category', 'id', 'text', 'address', 'tags', 'time', 'vector']),
  how: TEXT,
});

/** `name` is the row's id, or else such text as `row 17`, counted from 1. */
const ROW_NAME = object({ row: COUNT, name: TEXT });

/** A value that moved a row's score. */
const REASON = object({
  column: TEXT,
  /** Null if it is missing. Long text is truncated. */
  value: nullable(TEXT),
  /** For text, the words or tags with the largest weights. */
  words: optional(array(TEXT)),
  /** For a time, such text as `hour 3, Friday`. */
  when: optional(TEXT),
  /** Set for a number in the top or bottom quartile of the reference rows. */
  level: optional(picklist(['high', 'low'])),
  /** Its contribution to the difference between the row's score and the reference rows'. */
  effect: NUMBER,
});

const CLASS_EXPLANATION = object({
  name: TEXT,
  /** Permutation importance, largest first: the mean `fall` in the known rows' rank quantile, and its standard `error`. */
  importance: array(object({ column: TEXT, fall: NUMBER, error: NUMBER })),
  /** `resembles` is the known row that is nearest in the important columns. */
  candidates: array(object({ ...CANDIDATE.entries, ...ROW_NAME.entries, reasons: array(REASON), resembles: ROW_NAME })),
  /** Known rows that may be mislabelled. `outranked` is the fraction of the unlabeled rows that score higher. */
  doubts: array(object({ ...ROW_NAME.entries, score: FRACTION, outranked: FRACTION, reasons: array(REASON) })),
});

/** A column whose new rows differ from the training rows. `share` of them show it now, and `usual` did then. */
const DRIFT = object({ column: TEXT, kind: picklist(['missing', 'unseen', 'scale']), share: NUMBER, usual: NUMBER });

export const PREDICT_SUMMARY = object({
  input: TEXT,
  rows: COUNT,
  output: optional(object({ path: TEXT, rows: COUNT })),
  /** For the unlabeled rows. `positive` counts every known class. */
  guesses: object({ positive: COUNT, negative: COUNT, undecided: COUNT }),
  columns: object({ used: array(TEXT) }),
  /** `expectedRange` assumes that the rows are distributed like the training rows. */
  classes: array(object({ ...CLASS_SCORES, expectedRange: optional(RANGE) })),
  warnings: array(TEXT),
  /** Only from `predict`, with a model of format 2. `unjudged` rows are undecided for being out of distribution. */
  drift: optional(array(DRIFT)),
  unjudged: optional(COUNT),
});

export const SUMMARY = object({
  ...v.omit(PREDICT_SUMMARY, ['drift', 'unjudged']).entries,
  labels: LABEL_SUMMARY,
  columns: object({ used: array(TEXT), read: array(COLUMN_READING), leftOut: array(LEFT_OUT) }),
  classes: array(CLASS_SUMMARY),
  options: object({ ...LEARN_OPTIONS, share: optional(array(FRACTION)) }),
  /** For each class, with `explain`. */
  explanations: optional(array(CLASS_EXPLANATION)),
});

/** The sample behind `total`. docs/audit.md defines its rounds and strata. */
const AUDIT = object({
  margin: FRACTION,
  met: BOOLEAN,
  /** The further verdicts that the margin should take, or null if that can't be projected. */
  verdictsLeft: nullable(COUNT),
  /** The rows that had no label, the answered random `draws` among them, and the draws that count as chosen rows. */
  population: COUNT,
  draws: COUNT,
  voided: COUNT,
  rounds: array(
    object({
      round: COUNT,
      chosen: COUNT,
      drawn: COUNT,
      hits: COUNT,
      unsure: COUNT,
      open: COUNT,
      maxWeight: nullable(NUMBER),
      weight: NUMBER,
    }),
  ),
  strata: array(
    object({
      firstRank: nullable(COUNT),
      rows: NUMBER,
      draws: COUNT,
      hits: COUNT,
      effectiveDraws: NUMBER,
      hitRate: NUMBER,
    }),
  ),
});

/** The `rows` that two reviewers gave a class or no. `kappa` is null if all those verdicts are equal. */
const AGREEMENT = object({ rows: COUNT, agreed: COUNT, kappa: nullable(NUMBER) });

/** A row with different verdicts, which counts as unsure. `row` counts from 0, and each `line` from 1. */
const DISAGREEMENT = object({
  row: COUNT,
  name: TEXT,
  verdicts: array(object({ reviewer: TEXT, file: TEXT, line: COUNT, verdict: TEXT })),
});

/** The state of a review, over all classes. */
const REVIEW_PROGRESS = object({
  goal: picklist(['find', 'count']),
  /** The latest round that queried a row, from 1. */
  round: COUNT,
  verdicts: COUNT,
  hits: COUNT,
  unsure: COUNT,
  /** The `verdicts` that rows share with a copy. */
  copies: COUNT,
  /** The verdicts on rows that have left the input. They are learnt from, and no other figure counts them. */
  departed: COUNT,
  /** For each verdict file. A row in two files counts in both. */
  reviewers: array(object({ name: TEXT, file: TEXT, verdicts: COUNT, open: COUNT, added: COUNT })),
  agreement: optional(AGREEMENT),
  disagreements: array(DISAGREEMENT),
  /** The rows that await a verdict, and those of them that this run `added`. */
  open: COUNT,
  added: COUNT,
  /** The hits to expect among the open rows. */
  expected: INTERVAL,
  /** The positives among the rows with neither a label nor a verdict. */
  hidden: INTERVAL,
  /** The positives among the rows that had no label, hits included. It rests on the random sample alone. */
  total: INTERVAL,
  /** The same, if the known rows are representative. It is null once the data contradicts that. */
  totalIfRepresentative: nullable(INTERVAL),
  audit: AUDIT,
  /** The hits as a fraction of all positives that had no label. */
  recall: object({ ...INTERVAL.entries, target: FRACTION, reached: BOOLEAN, verdictsLeft: nullable(COUNT) }),
  /** The classes with selection bias. */
  unfair: array(TEXT),
});

export const REVIEW_SUMMARY = object({ ...SUMMARY.entries, review: REVIEW_PROGRESS });

/** A queried row, with the figures of its most probable `class`. `chance` is its inclusion probability in its `round`. */
export const QUESTION = object({
  ...CANDIDATE.entries,
  chance: FRACTION,
  round: COUNT,
  class: TEXT,
  reasons: array(REASON),
  resembles: optional(ROW_NAME),
});

/** `right` counts the correct ones of the `decided` rows. `accuracy` takes the more probable class for every row. */
export const DEMO_SUMMARY = object({
  ...SUMMARY.entries,
  truth: object({ hidden: COUNT, decided: COUNT, right: COUNT, accuracy: FRACTION }),
});

/** Metrics on the unlabeled rows, macro-averaged over the classes. */
const METRICS = object({
  auc: NUMBER,
  ap: NUMBER,
  /** The F1 and the error rate of the most probable class, with no row undecided. */
  f1: NUMBER,
  error: NUMBER,
  brier: NUMBER,
  /** The absolute difference between the mean probability and the true prevalence. */
  shareError: NUMBER,
  /** The fraction of rows with a guess, and the accuracy of those guesses. */
  decided: FRACTION,
  right: nullable(NUMBER),
  /** The fraction of the 90% intervals that contain the true prevalence. */
  coverage: nullable(FRACTION),
});

/** After a round: the true `recall`, and the rates of `coverage`, of stopping, and of stopping too `early`. */
const ROUND_METRICS = object({
  verdicts: COUNT,
  recall: NUMBER,
  coverage: nullable(FRACTION),
  reached: nullable(FRACTION),
  early: nullable(FRACTION),
});

/** Cross-validated metrics of boosted trees on the unlabeled rows, macro-averaged over the classes. */
const CLASSIFIER_METRICS = object({ auc: NUMBER, ap: NUMBER });

/** The mean of the `runs`. `baseline` is a forest that treats the unlabeled rows as negative. */
const METHOD_EVALUATION = object({
  method: picklist(['refined', 'classic', 'baseline']),
  ...METRICS.entries,
  runs: array(METRICS),
  /** Trained on the method's training set. For `baseline`, on the known rows with all others as negative. */
  classifier: CLASSIFIER_METRICS,
  review: optional(array(ROUND_METRICS)),
});

export const EVALUATION = object({
  input: TEXT,
  /** The values of the truth column. Rows that are `unlabeled` there are not used. */
  values: array(LABEL_VALUE),
  /** The row counts of each trial. */
  classes: array(object({ name: TEXT, known: COUNT, hidden: COUNT })),
  unlabeled: COUNT,
  repeats: COUNT,
  seed: COUNT,
  bias: optional(TEXT),
  /** The columns left out of any trial. */
  leftOut: array(LEFT_OUT),
  methods: array(METHOD_EVALUATION),
  /** The classifier of `methods`, trained on the true labels. */
  supervised: CLASSIFIER_METRICS,
});

export type Interval = v.InferOutput<typeof INTERVAL>;
export type Expectation = v.InferOutput<typeof EXPECTATION>;
export type Candidate = v.InferOutput<typeof CANDIDATE>;
export type SelectionBias = v.InferOutput<typeof SELECTION_BIAS>;
export type ClassSummary = v.InferOutput<typeof CLASS_SUMMARY>;
export type LabelValue = v.InferOutput<typeof LABEL_VALUE>;
export type GroupOrigin = v.InferOutput<typeof GROUP_ORIGIN>;
export type LabelSummary = v.InferOutput<typeof LABEL_SUMMARY>;
export type LeftOut = v.InferOutput<typeof LEFT_OUT>;
export type ColumnReading = v.InferOutput<typeof COLUMN_READING>;
export type RowName = v.InferOutput<typeof ROW_NAME>;
export type Reason = v.InferOutput<typeof REASON>;
export type ClassExplanation = v.InferOutput<typeof CLASS_EXPLANATION>;
export type Drift = v.InferOutput<typeof DRIFT>;
export type PredictSummary = v.InferOutput<typeof PREDICT_SUMMARY>;
export type Summary = v.InferOutput<typeof SUMMARY>;
export type Audit = v.InferOutput<typeof AUDIT>;
export type ReviewProgress = v.InferOutput<typeof REVIEW_PROGRESS>;
export type ReviewSummary = v.InferOutput<typeof REVIEW_SUMMARY>;
export type Question = v.InferOutput<typeof QUESTION>;
export type DemoSummary = v.InferOutput<typeof DEMO_SUMMARY>;
export type Metrics = v.InferOutput<typeof METRICS>;
export type ClassifierMetrics = v.InferOutput<typeof CLASSIFIER_METRICS>;
export type RoundMetrics = v.InferOutput<typeof ROUND_METRICS>;
export type MethodEvaluation = v.InferOutput<typeof METHOD_EVALUATION>;
export type Evaluation = v.InferOutput<typeof EVALUATION>;
export type Agreement = v.InferOutput<typeof AGREEMENT>;
export type Disagreement = v.InferOutput<typeof DISAGREEMENT>;
