// The statistical constants of column selection and encoding. They were chosen by hand, unless a source is given.
// A `sampleSize` is the number of evenly spaced rows or distinct values that a test inspects.

/** Text that is unique to each row. */
export const TEXT_ID = {
  minValues: 10,
  minDistinctFraction: 0.95,
  maxClusteredFraction: 1 / 4, // Of known rows whose value occurs more than twice.
  maxDuplicateRate: 0.5, // Expected duplicates of a row in the full table.
};

export const LABEL_LEAK = {
  familyWiseErrorRate: 0.01, // Bonferroni-corrected over the columns.
  minFraction: 0.2, // Of a label's rows. Rarer values are normal in a sparse table.
  statusCardinality: 10, // A status column has fewer distinct values.
  sampleSize: 50,
};

export const ORDER_LEAK = {
  minRows: 8,
  maxOverlap: 0.1, // Fraction of known rows inside the range of the unlabeled rows.
  rowsPerInversion: 50, // Logs are only approximately sorted, and parts may be read out of order.
  minTrendRatio: 10, // Of steps in the dominant direction to steps in the other.
  counter: { minDistinct: 0.99, minSlope: 0.85, slopeTolerance: 1.05, minRowsWithGaps: 100 },
  minExpectedCollisions: 10, // By the birthday approximation.
  sequence: { knownSteps: 3, sampleSteps: 10, minDistinctIntegers: 0.9, minDistinct: 0.1 },
  linearity: { minTolerance: 0.08, scale: 0.8 }, // The tolerance is `scale / sqrt(n)`, as in a Kolmogorov-Smirnov test.
};

export const PHRASE_LEAK = {
  sampleSize: 100,
  support: { minRows: 5, minFraction: 0.1, floor: 3 }, // Of a label's rows. `floor` applies if it has under `minRows`.
  minCoverage: { single: 0.3, combined: 0.6 }, // By the most frequent phrase, or by all phrases together.
  endLength: 300, // Characters searched at each end of a long text, where a remark would be added.
  maxPredicates: 4,
};

export const GROUPING = {
  maxDistinctIdFraction: 0.9, // An id with fewer accidental duplicates is still a row id.
  minEntities: 10,
  minKnownPerEntity: 3,
  maxUnlabeledPerKnown: 0.1, // Within the entities that have known rows.
  countMargin: 3, // The rule of three: the 95% upper bound on a Poisson count when none is observed.
};

/** A category, or a column's missing value, gets an indicator feature from `minRows` rows. */
export const CATEGORIES = {
  minRows: 3,
  perColumn: { min: 4, max: 64 },
  maxFeatures: 2_048, // Divided among the text columns.
  maxUncovered: { fewValues: 0.1, manyValues: 0.01 }, // Fraction of rows with no indicator, above which tokens are used.
  cardinality: { alwaysListed: 10, maxFolded: 128, maxRaw: 512 },
};

export const INTEGER_ID = {
  minRange: 256, // In a smaller range, trees can isolate each value.
  minDistinct: 64,
  minMatchRatio: 2,
  minZScore: 3,
};

/** A combination of keys is learnt if its known rows share values more often than the keys explain apart. */
export const INTERACTIONS = {
  sampleSize: 3_000,
  maxCount: 3,
  maxKeys: 16,
  maxPairs: 4, // The pairs that are extended by a third key.
  minZScore: 3,
  minExcess: 4, // Pairs of known rows.
  maxTimeCoverage: 0.3, // Fraction of unlabeled rows that share a combination with a known row, if it has a period.
};

export const SCALING = {
  offset: { sampleSize: 64, quantiles: [0.1, 0.5, 0.9], minRatio: 1_000 }, // Of the median to the interdecile range.
  outliers: { rowsPerOutlier: 500, rangeMultiple: 100 },
  clipZScore: 3,
  curve: { quantileCount: 64, tolerance: 0.015, maxKnots: 16 },
};

export const TIMES = {
  sampleSize: 200,
  minFraction: 0.9, // Of distinct values that must be times. The rest may be placeholders.
  minCycles: 3, // With fewer, the phase would reveal the time itself.
  periodCount: { min: 8, max: 2_000 },
  unnamedSeconds: { quantiles: [0.1, 0.9], maxYears: 5 }, // The widest range that is a time, unless the name says so.
  lagRank: 0.45, // Below this mean rank in time of the known rows, labels are assumed to lag.
};

/** Each `…Fraction` is the minimum fraction of a column's sampled values that must have that form. */
export const TYPE_INFERENCE = {
  sampleSize: 50,
  timeFraction: 0.5,
  vectorFraction: 0.9,
  numbersPerUnreadable: 100, // Rarer unparsable cells are missing values.
  maxCategoricalNumbers: 32, // So few distinct numbers lose little as categories.
};

export const TEXT_STYLE = {
  sampleSize: 100,
  prefixLength: 200,
  minFraction: { ip: 0.5, tags: 0.4, address: 0.5, prose: 0.5, words: 0.3, names: 0.5 },
  minProseWords: 4,
  maxCodeLengths: 3, // Distinct lengths.
};
