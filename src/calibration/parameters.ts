// The constants of calibration, all chosen by hand.

/** How far a guess may miss its threshold under a conservative count. With the default thresholds, to about even odds. */
export const THRESHOLD_TOLERANCE = 0.4;

/** `fitGuideCurve` tries `stepCount` prevalences from `minLogOdds` up, and takes the largest within `maxZScore`. */
export const GUIDE_CURVE = { maxZScore: 1, stepCount: 90, minLogOdds: -8.5, stepsPerUnit: 10 };

export const RECALL_CURVE = {
  tolerance: 2e-3, // This and `maxPoints` bound the size of the curve in a model file.
  maxPoints: 64,
  minStep: 1e-9, // Keeps the knots strictly ascending.
  neighborCount: 5, // The rows on each side of a known row whose verdicts give its weight.
};

/** A class with no signal makes no row more likely positive than this, or than a higher estimated prevalence. */
export const MAX_PROBABILITY_WITHOUT_SIGNAL = 0.5;
