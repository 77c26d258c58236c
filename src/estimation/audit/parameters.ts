// The constants of estimation from verdicts. Each was chosen by hand unless its comment gives a source.

/** Limits on the profile deviance, which are quantiles of the chi-squared distribution with one degree of freedom. */
export const DEVIANCE = {
  low: 2.71, // One-sided 5%.
  high: 3.84, // One-sided 2.5%, because a sample that misses rare positives understates its own variance.
  contradiction: 3.84, // One-sided 2.5%, because the test is repeated in every round.
};

export const STRATA = {
  firstSize: 25, // Rank bins start at this size and double, up to `maxFraction` of the population.
  maxFraction: 1 / 8,
  minDrawCount: 4, // Adjacent bins are merged until each stratum has this many draws.
  denseHitRate: 0.75, // With the known rows, adjacent bins with this hit rate are merged...
  reviewedFraction: 0.75, // ...unless only one of them has this fraction of its rows reviewed.
};

/** Under the alternative, the probability that a positive is known is its rank quantile to one of these powers. */
export const TILT_EXPONENTS = [0.1, 0.2, 0.35, 0.6, 1, 1.7];

/** If the table has gained more than this fraction of its rows since a round, that round is no longer a sample of it. */
export const MAX_GROWTH = 0.001;
/** Likewise for the rows that it has lost. Up to here the interval allows for them, and the estimate includes them. */
export const MAX_SHRINKAGE = 0.05;

/** With fewer draws, a narrow interval can come from a few strata of identical verdicts. */
export const MIN_DRAWS_FOR_MARGIN = 30;

export const RECALIBRATION = {
  levelStd: 2, // The prior standard deviation of the logit correction, and of its step between grid points.
  stepStd: 0.3,
  minProbability: 1e-9, // The prior curve is clipped, so that verdicts can move it.
  maxProbability: 0.995,
  maxIterations: 25,
  tolerance: 1e-3,
};

/** Above `unbiasedHitRate` in the latest `verdictCount` verdicts, training on hits favors the known rows. */
export const FEEDBACK = { verdictCount: 30, unbiasedHitRate: 0.25 };
