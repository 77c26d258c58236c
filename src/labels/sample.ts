import { type LabelCounts, NEGATIVE, toCountArray, UNLABELED } from './label-counts.ts';

/** The sampling design that selected a row. */
export const ORIGIN = {
  /** Sampled uniformly from the rows with its label. */
  uniform: 0,
  /** Sampled from the full table. An unlabeled row's inclusion probability increases with its score. */
  importance: 1,
  /** Reviewed because of its high score, so it is a biased sample of its class. */
  reviewedByRank: 2,
  /** Reviewed as part of a probability sample, with a recorded inclusion probability. */
  reviewedAtRandom: 3,
  /** Reviewed, and no longer in the input. Only training sees such a row. */
  departed: 4,
} as const;

/** A row that a review asked about. */
export interface Query {
  /** The zero-based row index in the input. */
  row: number;
  /** The inclusion probability in `round`: 1 if the row was selected by rank, less if it was sampled. */
  chance: number;
  round: number;
  /**
   * The sample of `round`, if the row is in it: the row's `rank` in the `population`, and the largest `1 / chance`.
   * `addedCount` is the number of present rows that the round's export lacked.
   */
  draw?: { rank?: number; population: number; maxWeight: number; addedCount?: number };
  /** The number of known rows in `round`. */
  knownCount?: number;
  /** Set if the row was not asked about itself, and shares the answer of a copy that was, in the round before. */
  isCopy?: boolean;
}

/** A row's values by column name. A missing value is empty. */
export interface RowValues {
  texts: Map<string, string>;
  /** The numeric values that `Number` does not give for their text, such as times. */
  numbers: Map<string, number>;
}

/** The verdict on a row that the input no longer has. */
export interface DepartedVerdict {
  label: number;
  values: RowValues;
}

/** A reviewer's label for a row that had none. */
export interface Verdict extends Query {
  /** `NEGATIVE`, or a class counted from 1. */
  label: number;
  /** Set if the input has since been given that label too. The row still counts as reviewed, and not as known. */
  isLabeledInInput?: boolean;
}

/** Every row queried so far. Each is in one of the lists. An `unsure` row stays unlabeled, and is not queried again. */
export interface ReviewState {
  verdicts: Verdict[];
  open: Query[];
  unsure: Query[];
  departed?: DepartedVerdict[];
}

/** The queries without a verdict, and the number of rows that had no label, reviewed or not. */
export type QueryHistory = Pick<ReviewState, 'open' | 'unsure'> & {
  unlabeledCount: number;
  /** Set if hits from an earlier export are trained on. They were found by their likeness to the known rows. */
  hasEarlierHits?: boolean;
};

/** A threshold `edge` on `column`. All known rows of a class lie on its `side`. */
export interface SelectionEdge {
  column: string;
  side: 'above' | 'below';
  edge: number;
  /** The log-likelihood ratio of a sharp edge to a gradual one. */
  logLikelihoodRatio: number;
}

/** Sampled rows, as parallel arrays. */
export interface Sample {
  /** Ascending zero-based row indices. Rows of the `--known` table follow the input's last row. */
  rows: Float64Array;
  /** For a reviewed row, the label of its verdict. */
  labels: Int16Array;
  origins: Uint8Array;
  /** Sampling weights: the number of table rows with the same label that each row represents. 1 if reviewed. */
  weights: Float32Array;
  /** The verdicts of the reviewed rows, in row order. */
  verdicts: Verdict[];
  history?: QueryHistory;
  /** Group indices. The rows of one entity, such as a patient, are assigned to the same fold. */
  groups?: Int32Array;
}

export function isReviewed(origin: number): boolean {
  return origin >= ORIGIN.reviewedByRank;
}

/** A copy of `labels` in which every reviewed row has `label`. */
export function relabelReviewedRows(
  { labels, origins }: Pick<Sample, 'labels' | 'origins'>,
  label: number,
): Int16Array {
  return labels.map((original, row) => (isReviewed(origins[row]) ? label : original));
}

/** Builds a `Sample` from `rows` that were sampled uniformly within each label of `totals`. */
export function buildUniformSample(rows: Float64Array, labels: Int16Array, totals: LabelCounts): Sample {
  return assignWeights({ rows, labels, origins: new Uint8Array(rows.length), verdicts: [] }, totals);
}

/** Adds the reviewed rows to a uniform `sample`, and reweights its unlabeled rows to represent the unreviewed ones. */
export function addVerdicts(sample: Sample, { open, unsure, ...state }: ReviewState, totals: LabelCounts): Sample {
  const verdicts = state.verdicts.toSorted((a, b) => a.row - b.row);
  const unreviewed = subtractVerdicts(totals, verdicts);
  const hasNewRows = verdicts.some(({ draw }) => draw?.addedCount);
  const hasEarlierHits = [...(state.departed ?? []), ...(hasNewRows ? verdicts : [])].some(
    ({ label }) => label > NEGATIVE,
  );
  const history = { open, unsure, unlabeledCount: unreviewed.unlabeled + verdicts.length, hasEarlierHits };
  if (verdicts.length === 0) return { ...sample, history };
  const byRow = new Map(Array.from(sample.rows, (row, i) => [row, [sample.labels[i], sample.origins[i]]]));
  for (const { row, label, chance } of verdicts)
    byRow.set(row, [label, chance < 1 ? ORIGIN.reviewedAtRandom : ORIGIN.reviewedByRank]);
  const rows = Float64Array.from(byRow.keys()).sort();
  const labels = Int16Array.from(rows, (row) => (byRow.get(row) as number[])[0]);
  const origins = Uint8Array.from(rows, (row) => (byRow.get(row) as number[])[1]);
  return assignWeights({ rows, labels, origins, verdicts, history }, unreviewed);
}

/** The input's `totals` without the reviewed rows. */
export function subtractVerdicts(totals: LabelCounts, verdicts: Verdict[]): LabelCounts {
  const counts = toCountArray(totals);
  for (const { label, isLabeledInInput } of verdicts) counts[isLabeledInInput ? label - UNLABELED : 0]--;
  const [unlabeled, negative, ...known] = counts;
  return { unlabeled, negative, known };
}

function assignWeights(sample: Omit<Sample, 'weights'>, totals: LabelCounts): Sample {
  const { labels, origins } = sample;
  const sizes = new Int32Array(totals.known.length - UNLABELED + 1);
  for (let i = 0; i < labels.length; i++) if (!isReviewed(origins[i])) sizes[labels[i] - UNLABELED]++;
  const labelWeights = toCountArray(totals).map((total, labelIndex) => total / sizes[labelIndex]);
  const weights = new Float32Array(labels.length).fill(1);
  for (let i = 0; i < labels.length; i++) if (!isReviewed(origins[i])) weights[i] = labelWeights[labels[i] - UNLABELED];
  return { ...sample, weights };
}

/** True if the sample contains every row of its table. */
export function isCensus({ weights }: Sample): boolean {
  return weights.every((weight) => weight === 1);
}
