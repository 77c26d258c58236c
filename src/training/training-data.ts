import { UNLABELED } from '../labels/label-counts.ts';
import { relabelReviewedRows } from '../labels/sample.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import type { Features } from '../learners/features.ts';
import { filterRows } from '../math/vectors.ts';
import { VERDICT_FRACTION } from './hyperparameters.ts';

/** The label of a labeled row that training ignores, such as a duplicate of an earlier one. */
export const IGNORED = -2;
/** The fold of an iteration that trains on all folds. */
export const NO_FOLD = -1;

/** The input of every iteration. Its arrays are in shared memory. */
export interface TrainingData {
  features: Features;
  labels: Int16Array;
  classes: number;
  /** Each row's fold. Unlabeled rows are excluded by fold too, so that their out-of-fold scores match the known rows'. */
  folds: Int16Array;
  foldCount: number;
  unlabeledRows: Int32Array;
  /** The known rows and the known negatives, without the `IGNORED` ones. */
  labeledRows: Int32Array;
  /** The subset of `labeledRows` that a verdict labeled. */
  reviewedRows: Int32Array;
  /** The target-encoded features, if there are any. Each fold has a version that was fitted without its labels. */
  targetEncoded?: {
    featureIndices: Int32Array;
    /** Each fold's column mapping for `Features`. */
    columnMaps: Int32Array[];
    /** For each class, the feature weights that reproduce its linear model of the tokens. */
    tokenModelWeights?: Float32Array[];
    /** The number of prose columns, over 1 plus the number of other columns. */
    proseRatio: number;
  };
}

/** Returns the labels of `set`, with the reviewed rows `IGNORED` if verdicts are only used for estimation. */
export function getTrainingLabels(set: WorkingSet): Int16Array {
  return set.onlyCountsVerdicts ? relabelReviewedRows(set, IGNORED) : set.labels;
}

/** Returns the smoothed fraction of the labeled rows that are reviewed, in [0, 1). */
export function computeVerdictFraction({ reviewedRows, labeledRows }: TrainingData): number {
  return reviewedRows.length / (labeledRows.length + VERDICT_FRACTION.smoothing);
}

/** Returns the rows outside `fold` with `label` or, if `equal` is false, the labeled rows with any other label. */
export function selectTrainingRows(data: TrainingData, fold: number, label: number, equal = true): Int32Array {
  const rows = label === UNLABELED ? data.unlabeledRows : filterRows(data.labeledRows, data.labels, label, equal);
  return filterRows(rows, data.folds, fold, false);
}
