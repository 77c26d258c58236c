// The constants of estimation. Those with a value here were chosen by hand. docs/calibration.md has the formulas.

export const Z_95 = 1.645; // The standard normal's 0.95 quantile, for two-sided 90% intervals.
export const Z_999 = 3.09; // Its 0.999 quantile.

export const HISTOGRAM = {
  binCount: 2_048,
  maxAbsScore: 30, // Clamps saturated scores, which would widen every bin.
  minRange: 0.1,
  maxKnownCount: 2_000, // Soft cap on the effective sample size: folds differ, and the unlabeled rows are sampled.
  maxNegativeCount: 40, // The same for known negatives, which are seldom representative.
};

export const BOUND = {
  cutCount: 10,
  // Bonferroni: 0.001 at each of 10 cuts is 0.01 overall. Similar known rows have correlated scores, so the variance is doubled.
  maxZScore: Z_999 * Math.SQRT2,
};

export const CURVES = {
  pointCount: 64,
  slopes: [0.5, 1, 2, 4, 8, 16],
  noiseFraction: 0.01, // Positives that score like any row, so that a few wrong labels cannot exclude a steep slope.
  minCount: 0.01,
  solver: { maxIterations: 60, tolerance: 1e-3 },
  curveSimplification: [2e-4, 32], // The `tolerance` and `maxPoints` of `simplifyCurve`.
  bandSimplification: [2e-3, 16],
} as const;

export const SIGNAL = {
  // A fraction 1 / (n + 1) of a class scores below all its n known rows. Up to n = 5 that exceeds the default `low`.
  minKnownCount: 5.5,
  minRankedCount: 1.5, // A single known row is scored by models that saw no positive, so its rank is no evidence.
  logCountSlope: 2, // Raises the threshold with ln(n): null problems have a longer tail there, and power is ample.
  minZScore: Z_999, // For the verdicts. It is strict because each round of a review repeats the test.
  maxBaseRate: 0.5, // The prevalence that a hit rate must exceed while no random sample has measured it.
};

/** The count bins and their features. After a change here, refit prior-weights.ts with scripts/fit-calibration.ts. */
export const PRIOR = {
  binWidth: 0.1, // In log-odds of the prevalence.
  maxPrevalence: 0.95,
  pseudoCount: 3, // Keeps the log-uniform base measure finite at a count of 0.
  quantileCount: 16, // Quantiles that summarize the known rows' scores.
  fitStride: 6, // Curves are fitted at every 6th bin, and interpolated between.
  minDistance: 0.3, // This and `minWidth` are in standard deviations of the unlabeled scores.
  minWidth: 0.1,
  widthQuantiles: [0.16, 0.84], // One standard deviation on each side of a normal's median.
  fullWeightCount: 10, // Gaps at smaller counts occur at random, and are downweighted.
  rankBandwidth: 0.6, // In log-odds of the rank, like each `radius`.
  minRadiusRows: 0.6,
  nearZero: { scale: 5 },
  misfit: { max: 10, divisor: 3 },
  knownAtCut: { scale: 10 },
  knownAboveCut: { min: -3, max: 4, divisor: 2 },
  mismatch: { max: 2 },
  gap: { radius: 0.06, scale: 4, max: 1.5 },
  margin: { radius: 0.15, max: 3 },
  logSpacing: { radius: 0.25, offset: 0.03 },
  separation: { min: 0.1, max: 20 },
  knownRankStd: { center: 1.5 },
  knownScarcity: { scale: 5, center: 0.7 },
  minKnownCount: 6, // The fewest known rows in the problems of scripts/fit-calibration.ts.
};

/** The values are in tuned-parameters.ts, which scripts/fit-calibration.ts writes. A level is a posterior probability. */
export interface TunedParameters {
  /** The known rows show a signal if their log-likelihood ratio exceeds this plus `SIGNAL.logCountSlope * ln(n)`. */
  minLogRatio: number;
  /** The posterior mass below and above the interval. */
  lowTail: number;
  highTail: number;
  /** The low end is 0 if a count of 0 has more posterior mass than this. */
  maxZeroMass: number;
  /** Probabilities are averaged over the counts within `centralRadius` of this level. */
  centralLevel: number;
  centralRadius: number;
  /** For the probabilities, prevalence p has the weight `1 + prevalenceTilt * p`: to miss a common class costs more. */
  prevalenceTilt: number;
  /** The level of the count at which the precision of the positive guesses is checked. */
  conservativeLevel: number;
}

/** Replaces the tuned values for a class with too few known rows, where an upward bias has no evidence to rest on. */
export const UNBIASED_COUNT = { centralLevel: 0.5, centralRadius: 0.3, prevalenceTilt: 0 };

export const POSTERIOR = {
  centralOffsets: [-1, -0.5, 0, 0.5, 1], // The levels around `centralLevel`, in units of `centralRadius`.
  gapRadius: 0.1, // How far a count may move toward a score gap, in log-odds of the prevalence.
};

/** The largest `(high + pseudoCount) / (low + pseudoCount)` of each `certainty`. */
export const CERTAINTY = { settled: 1.5, rough: 4, pseudoCount: 5 };

export const SELECTION_BIAS = {
  quantiles: [0.5, 0.75, 0.9, 0.999], // Where two score distributions are compared.
  minZScore: 2.6,
  minLogLikelihoodRatio: 6, // Of a sharp edge against a gradual one.
  maxQuartileRatio: 0.38, // q1 / q3 of the distances from an edge: 1/3 if uniform, about 1/2 for a bell shape.
  maxUnlabeledRatio: 0.5, // A labeling rule leaves fewer unlabeled positives than this for each known row.
  minReviewedCount: 25, // An edge is untested until this many rows beyond it have verdicts.
  significanceLevel: 0.02, // For hits beyond the known rows' range, over all edges (Bonferroni).
  minFractionBeyond: 0.3, // Hits may be more extreme than known rows, so an edge must cut off this much of the table.
  referenceRowCount: 200, // Rows on which that fraction is measured.
};

/** Keeps a given prevalence inside (0, 1) after the hits are subtracted, in rows. */
export const MIN_REMAINING_COUNT = 0.1;
