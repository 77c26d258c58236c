export type TextStyle = 'id' | 'ip' | 'address' | 'tags' | 'words' | 'prose';

/** How a column is tokenized: text by `style`, an integer id as one token, a time in milliseconds by its `periods`. */
export type TokenSpec = { kind: 'tokens'; style: TextStyle } | { kind: 'number' } | { kind: 'time'; periods: number[] };

/** A column's linear model. A class's feature is its bias plus `sum(weights) / sqrt(tokenCount)`, clamped to [0, 1]. */
export interface TokenWeights {
  /** 32-bit hashes. */
  tokens: Int32Array;
  /** A matrix [tokens x classes]: the mean of `foldWeights`. */
  weights: Float32Array;
  biases: number[];
  /** The fraction of the training rows that share no token with another row. */
  unseenFraction: number;
  /** For each fold, the weights that were fitted without it. Not serialized. */
  foldWeights?: Float32Array[];
}

export interface TokenTargets {
  /** A row with a label below `UNLABELED` is ignored. */
  labels: Int16Array;
  /** The number of table rows that each row represents. */
  rowWeights: Float32Array;
  folds: Int16Array;
  /** At most `FOLD_LANES`. */
  foldCount: number;
  classCount: number;
}

/** The folds are fitted in parallel SIMD lanes, in matrices of this width. */
export const FOLD_LANES = 8;

export interface ClassFit {
  /** A matrix [tokens x FOLD_LANES]. */
  weights: Float32Array;
  /** A matrix [rows x FOLD_LANES] of leave-one-out scores, fitted without the labels of the lane's fold. */
  scores: Float32Array;
}

export interface ColumnFit {
  tokens: Int32Array;
  classFits: ClassFit[];
  unseenFraction: number;
}
