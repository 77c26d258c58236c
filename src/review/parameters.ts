// The constants of the review's samplers and stopping rule, all chosen by hand.

export const RANDOM_SAMPLER = {
  fraction: 0.06, // Of a batch, while the greedy rows yield hits.
  stalledFraction: 0.5, // Of a batch, after `stalledMissCount` greedy rows since the last round with a greedy hit.
  stalledMissCount: 40,
};

/** `find` samples at random from top rows with this fraction of the top batch's hit rate, if they hold so many batches of hits. */
export const PLATEAU = { minRelativeRate: 0.9, minBatchCount: 6 };

export const AUDIT_SAMPLER = {
  sizeExponent: 0.75, // A row's size is `p ** sizeExponent * sqrt(1 - p)`. 0.5 would be Neyman allocation.
  maxProbability: 0.9, // Clips `p`, so that rows that are predicted positive are sampled too.
  uniformFractions: [0.3, 0.4, 0.5, 0.6, 0.7], // Candidates for the floor, as fractions of a uniform inclusion probability.
  plannedDrawCount: 300, // The floor is chosen for an audit of at least this size.
};

export const NEAR_DUPLICATES = {
  maxRelativeDistance: 0.02, // As a fraction of the mean L1 distance between two rows.
  pairCount: 200, // Row pairs on which that mean is measured.
  minWordOverlap: 0.8,
  maxSkippedCount: 5_000, // Bounds the comparisons of the greedy sampler.
  minHitDiscount: 0.1, // The least factor on the probability of a near-duplicate of a hit.
};

/** The stopping rule counts the hits in the latest rounds that together have this many verdicts. */
export const STOPPING_WINDOW = 50;

export const COPIES = {
  minLetterCount: 40, // Equal rows are copies if one text has so many letters, or if they have so many distinct fractions.
  minFractionCount: 4,
  knownDiscount: 0.01, // The factor on the probability of a copy of a known row, for the ranking of a batch.
  repeatDiscount: 1e-6, // Likewise for a copy of a row that ranks higher.
  maxCount: 1_000, // Bounds the rows that share one verdict.
};

/** The fraction of each reviewer's new rows that another reviewer has too. */
export const OVERLAP_FRACTION = 0.1;
