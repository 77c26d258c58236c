// The hyperparameters of the text learner. Each was chosen by hand. Others are in ../tuned-parameters.ts.

export const LINEAR = {
  /** The limit on the total cost of the labeled negatives, as a multiple of that of the known rows. */
  labeledCostRatio: 1,
  /** Passes of dual coordinate descent. */
  epochs: 4,
  /** The limit on one fold's weights, over all columns and classes. The rarest tokens are dropped to meet it. */
  maxWeightCount: 1_000_000,
  /** The pseudo-count that is added to the numerator and denominator of the IDF. */
  idfSmoothing: 3,
};

export const TOPICS = {
  /** The styles whose tokens co-occur. The leading components of an id would only be its most frequent values. */
  styles: ['prose', 'words', 'tags'],
  /** Each set finds eight components. The first of all is the mean row, which is no topic. */
  laneSets: 2,
  /** Passes of subspace iteration. */
  passes: 3,
  /** A rarer token would mostly add its own row's coordinates to that row, and nothing to a new row. */
  minRows: 3,
};

export const SIMILARITY = {
  /** With more known rows, the similarities are not worth their time. */
  maxKnown: 150,
  /** The limit on a similarity's weight, where the support vector machine has 1. */
  maxWeight: 10,
  /** The limit on the unlabeled rows that join the known ones, as a fraction of all. */
  maxNeighborFraction: 0.1,
};

export const BURSTS = {
  /** A period's rate is compared with that of this many periods on each side. */
  windowRadius: 7,
  /** The limit on the periods of one length, in case a fold's span includes an outlier. */
  maxPeriodCount: 10_000,
  /** Added to the Poisson variance, so that it is positive at an expected count of 0. */
  varianceSmoothing: 0.25,
  /** One known row in this many is trimmed from each end of the time span. */
  trimDivisor: 50,
  /** A time up to 1970-01-02, such as 1753-01-01 or 1900-01-01, is a placeholder and no part of the time span. */
  maxPlaceholderTime: 86_400_000,
};

/** The score range that maps to [0, 1]. It has a margin above, where rows outside the sample can score. */
export const SCORE_RANGE = { minMagnitude: 1e-3, lowerFactor: 1.001, upperFactor: 1.1 };
