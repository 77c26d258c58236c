// The statistical constants inside the learners. Each was chosen by hand, unless its comment gives a source.

/** Bounds a boosted leaf's Newton step, which overshoots where the log-odds are far from the targets. */
export const MAX_NEWTON_STEP = 4;
/** Subspace iteration: the passes over the data, then the passes over the projected covariance. */
export const PCA = { maxComponents: 32, dataPasses: 3, rotationPasses: 12 };
/** Full standardization would amplify a rare category or a nearly constant number. */
export const INPUT_SCALING = { binaryScale: 2, minStd: 0.12 };
/** A member's weight is multiplied by `exp(sharpness * sqrt(min(knownCount, maxKnown)) * meanLogOdds)`. */
export const VALIDATION = { sharpness: 0.75, maxKnown: 200, rankSmoothing: 0.01 };
export const NEIGHBOR_COUNT = 12;
/** An edge's weight is this factor times the sum of its two reciprocal ranks, plus their minimum. */
export const EDGE_SUM_FACTOR = 0.2;
/** The defaults of Kingma and Ba (2015). The kernel `applyAdamStep` has the same values. */
export const ADAM = { beta1: 0.9, beta2: 0.999 };
