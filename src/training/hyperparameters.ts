// The statistical constants of training. Each was chosen by hand, unless its comment gives a source.

/** `refined` uses `reduced` folds if there are more than `maxClasses` classes. */
export const FOLD_COUNTS = { classic: 4, refined: 8, reduced: 4, maxClasses: 5 };
/** A feature vector that this many unlabeled rows share is a common pattern, not a duplicated row. */
export const COMMON_PATTERN_ROWS = 3;
/** `smoothing` is added to the denominator of the verdict fraction. From `dominant` on, verdicts take priority. */
export const VERDICT_FRACTION = { smoothing: 20, dominant: 0.2 };
/** The hits are a top slice if they recapture under `maxRecall` of the known rows, whose lead exceeds `minLead`. */
export const TOP_SLICE = { minRadius: 5, relativeRadius: 0.15, maxRecall: 0.05, minLead: 0.5 };
/** Keeps the log-odds of a saturated score finite. */
export const LOG_ODDS_MARGIN = 1e-3;

/** Without `inputScale`, training needs several times the epochs. */
export const CLASSIC = { totalIterations: 16, maxNegativeRatio: 2, inputScale: 4, weightDecay: 0.003 };

/** Each base learner's weight in the teacher ensemble, before validation. */
export const PRIORS = { forest: 1.6, focused: 1.4, pca: 0.9, linear: 0.6, smoothed: 0.5, graph: 1.25, tokens: 3 };
/** The extra prior weight that prose gives the tokens halves at this many known rows. */
export const PROSE_HALF_COUNT = 10;
/** `PRIORS` for the second round. `feedback` is multiplied by the verdict fraction. */
export const SECOND_ROUND_PRIORS = { informed: 1, feedback: 20 };
/** The extra weights of the learners that depend on no single column, used if the known rows are biased. */
export const GEOMETRY_WEIGHTS = { pca: 0.1, smoothed: 0.1, graph: 0.2 };
/** The floor on the standard deviation by which a member's scores are divided. */
export const MIN_MEMBER_STD = 0.01;
/** If a rule selected the known rows, scores below this quantile of theirs are raised to it. */
export const RULE_FLOOR_QUANTILE = 0.08;
/** Scores are rescaled so that the known rows' mean exceeds the unlabeled rows' by at most this. */
export const MAX_CLASS_GAP = 3;

/** `negativeRatio` is per positive in a bag. The leaf size is `leafFactor * sqrt(positiveCount)`. */
export const FORESTS = {
  first: { kind: 'forest', treeCount: 32, negativeRatio: 3, leafFactor: 1.5 },
  focused: { kind: 'forest', treeCount: 24, negativeRatio: 2, leafFactor: 3 },
  geometric: { kind: 'forest', treeCount: 24, negativeRatio: 3, leafFactor: 1.5 },
  informed: { kind: 'forest', treeCount: 24, negativeRatio: 2, leafFactor: 1 },
  baseline: { kind: 'forest', treeCount: 24, negativeRatio: 16, leafFactor: 0 },
} as const;
export const SPLIT_SEARCH = { thresholdTrials: 4, maxFocusedFeatures: 96, minFeatureWeight: 1e-3 };
/** Limits on one tree's bag. The bags sample `sourceFactor` times a bag's rows, or `minSource` if that is more. */
export const BAG = { maxKnown: 512, maxPseudoPositives: 100, minNegatives: 24, sourceFactor: 1.5, minSource: 1_500 };
/** The fraction of a bag's negatives that are labeled rows, with known negatives and with only other classes. */
export const LABELED_NEGATIVE_FRACTION = { withNegatives: 1 / 2, otherClasses: 1 / 4 };
/** An unlabeled row's weight as a negative is this minus its probability of being positive. */
export const NEGATIVE_WEIGHT_OFFSET = 1.01;
/** `evenOddsCount` known negatives weigh as much as all unlabeled rows. A reviewed one weighs `reviewedWeight` rows. */
export const BACKGROUND = { evenOddsCount: 100, reviewedWeight: 3, maxNegativeFraction: 0.8 };
/** The bags sample `sourceSize` unlabeled rows. A leaf scores 0.5 if positives are `enrichment` times overrepresented. */
export const FEEDBACK = { treeCount: 32, leafSize: 2, unlabeledCount: 300, sourceSize: 3_000, enrichment: 8 };
export const NAIVE_BAYES = { varianceSmoothing: 1e-3, minShrinkage: 0.05 };
/** Step i has the weight `weight * decay ** i`. The smoothing terms are added to the visit rates. */
export const RANDOM_WALK = { steps: 16, weight: 0.1, decay: 0.92, knownSmoothing: 0.05, negativeSmoothing: 0.5 };
/** Trees get `components`, or `smoothedComponents` after `smoothingWeights` diffusion, clipped at `clipStd`. */
export const GEOMETRY = { components: 12, smoothedComponents: 16, smoothingWeights: [0, 0, 1], clipStd: 3 };
/** Noise on the leading components keeps the first of many identical rows from being every duplicate's neighbor. */
export const TIE_BREAKING = { components: 3, noise: 0.05 };

/** Known rows get `knownBonus` added to their targets. Inputs are scaled down if there are over `unitWidth`. */
export const STUDENT = { maxCategories: 96, knownBonus: 0.7, minRelevance: 0.1, unitWidth: 32 };
export const STUDENT_LAYERS = { narrow: [24, 16], wide: [64, 32], maxNarrowClasses: 4 };
export const STUDENT_SCHEDULE = { batchSize: 128, steps: 500, maxEpochs: 60 };
export const STUDENT_NETWORK = { learningRate: 0.015, anneal: true, weightDecay: 1e-3, inputNoise: 0.15 };
export const STUDENT_TREES = {
  treeCount: 128,
  learningRate: 0.2,
  featureTrials: 8,
  subsampleSize: 1_536,
  l2Penalty: 4,
};

/** The second stage is skipped up to `maxKnown` known rows, if as many unlabeled rows reach their `hardQuantile`. */
export const SECOND_STAGE_SKIP = { maxKnown: 200, hardQuantile: 0.75 };
/** The unlabeled rows of an importance sample that only calibration uses. */
export const CALIBRATION_ROWS = { perClass: 3_000, perKnown: 6 };
/** A deep tree's bag has up to `maxKnown` known rows, and `negativesPerKnown` for each beyond its `baseNegatives`. */
export const DEEP_BAG = { maxKnown: 2_000, negativesPerKnown: 2 };
export const DEEP_FOREST = { treeCount: 12, baseNegatives: 2_000, thresholdTrials: 2, leafSize: 3, smoothing: 1 };
/** Verdicts lie near the decision boundary, so once they are dominant, the trees fit each one. */
export const REVIEWED_FOREST = { treeCount: 24, baseNegatives: 800, thresholdTrials: 4, leafSize: 2, smoothing: 0.1 };
export const BOOSTING = { logistic: true, reuseFraction: 0.3, subsampleSize: 4_096, l2Penalty: 4 };
export const BOOSTING_NEGATIVES = { base: 2_000, perKnown: 4 };
/** Each setting is `base + growth * capacity`, where `capacity` is `min(1, sqrt(knownCount / fullKnown))`. */
export const BOOSTING_SIZE = { fullKnown: 5_000, baseTrees: 60, treeGrowth: 140, baseRate: 0.15, rateGrowth: 0.1 };
/** The features tried for each level: `max(min, sqrt(width)) * (1 + growth * capacity ** 2)`, up to `maxFraction`. */
export const BOOSTING_TRIALS = { min: 6, growth: 2, maxFraction: 0.7 };

/** The gate passes this fraction of the known rows, and at least as many unlabeled rows as are cheap to score. */
export const GATE = { knownRecall: 0.998, minRows: 50_000 };
/** Candidate weights are multiples of `1 / steps`. Up to `maxKnown` known rows validate them. */
export const BLEND_SEARCH = { steps: 4, maxKnown: 2_000, rankSmoothing: 5, stdSmoothing: 1e-3, minError: 1e-4 };
/** The log-prior of the first stage's weight is `scale / (knownCount + offset) - min(knownCount, cap) / divisor`. */
export const FIRST_STAGE_PRIOR = { scale: 300, offset: 100, cap: 10_000, divisor: 1_000 };
/**
 * A member below `min` is dropped, and so is the deep forest below `minCostly` if over `costlyRows` pass the gate.
 * `maxFirst` allows for the student's error, which the teacher's out-of-fold scores do not show.
 */
export const BLEND_WEIGHTS = { min: 0.1, minCostly: 0.35, costlyRows: 200_000, maxFirst: 0.7 };
/**
 * Out-of-fold hits favor the members that found them, and the deep forest generalizes best to other subtypes. So it
 * gets this weight times the verdict fraction, before validation.
 */
export const DEEP_RESERVED_WEIGHT = 0.7;
