import type { Interval, SelectionBias } from '../schemas/results.ts';
import type { VerdictAnalysis } from './audit/analyze-verdicts.ts';
import { findBoundary } from './audit/likelihood.ts';
import { MIN_DRAWS_FOR_MARGIN } from './audit/parameters.ts';
import { recalibrateProbabilities } from './audit/recalibrate.ts';
import type { ScoreGrid } from './curves.ts';
import { logistic, logit, type ScoreHistograms } from './histograms.ts';
import { CERTAINTY, SELECTION_BIAS } from './parameters.ts';
import type { CountSummary } from './posterior.ts';
import { averageProbabilities } from './probabilities.ts';
import { detectSelectionBias } from './selection-bias.ts';
import { clamp, sumValues } from './statistics.ts';
import type { EstimatorInput } from './types.ts';

/** Counts of positives among the unreviewed rows, in the units of the histograms, and each grid point's probability. */
export interface CountFit {
  count: Interval;
  conservative: number;
  upperBound: number;
  probabilities: Float64Array;
  unfair?: SelectionBias;
  /** False if the interval rests on neither a sample nor representative known rows. */
  isValid: boolean;
}

/** An expected count below this rounds to 0 rows. */
const MIN_EXPECTED_COUNT = 0.4;
/** Bounds the intercept shift that `matchCount` searches, in log-odds. */
const MAX_SHIFT = 30;

/**
 * The interval comes from the verdicts alone. `prior`, which ignores them, only seeds the probabilities. `hasEvidence`
 * is false if too few rows are known and the verdicts show no signal.
 */
export function fitReviewedCount(
  input: EstimatorInput,
  histograms: ScoreHistograms,
  grid: ScoreGrid,
  prior: CountSummary,
  analysis: VerdictAnalysis,
  hasEvidence: boolean,
): CountFit {
  const [hitCount, rowCount] = [sumValues(histograms.hits), sumValues(histograms.unreviewed)];
  const { total, representativeTotal, isContradicted, drawCount, weightedVerdicts } = analysis;
  const unfair =
    detectSelectionBias(input, histograms, representativeTotal.estimate - hitCount) ??
    (isContradicted ? { kind: 'verdicts' } : undefined);
  const hasUntestedEdge = (input.edges.sharp?.reviewedCount ?? Infinity) < SELECTION_BIAS.minReviewedCount;
  const interval = unfair || hasUntestedEdge ? total : representativeTotal;
  const toRemaining = (count: number): number => clamp((count - hitCount) / histograms.unitWeight, 0, rowCount);
  const [low, high] = [interval.low, interval.high].map(toRemaining);

  const priorCount = clamp(toRemaining(prior.central[0] * histograms.unitWeight), low, high);
  const priorProbabilities = averageProbabilities(grid, [priorCount]);
  const recalibrated = recalibrateProbabilities(priorProbabilities, grid.unlabeled, weightedVerdicts);
  // The maximum of a flat likelihood says little, so a wide interval takes its estimate from the probabilities.
  const isNarrow = interval.high + CERTAINTY.pseudoCount <= CERTAINTY.rough * (interval.low + CERTAINTY.pseudoCount);
  const estimate =
    isNarrow && drawCount >= MIN_DRAWS_FOR_MARGIN
      ? toRemaining(interval.estimate)
      : clamp(sumProbabilities(recalibrated, grid), low, high);
  return {
    count: { estimate, low, high },
    conservative: (low + estimate) / 2,
    upperBound: toRemaining(prior.upperBound * histograms.unitWeight),
    probabilities: matchCount(recalibrated, grid, estimate),
    unfair,
    isValid: (hasEvidence && !unfair) || drawCount >= MIN_DRAWS_FOR_MARGIN,
  };
}

export function sumProbabilities(probabilities: Float64Array, { unreviewed }: ScoreGrid): number {
  return sumValues(probabilities.map((probability, i) => probability * unreviewed[i]));
}

/** Shifts the logits until the unreviewed rows' probabilities sum to `count`, but to no less than a fraction of a row. */
function matchCount(probabilities: Float64Array, grid: ScoreGrid, count: number): Float64Array {
  const shiftLogits = (shift: number): Float64Array => probabilities.map((p) => logistic(logit(p) + shift));
  const target = Math.max(count, Math.min(sumProbabilities(probabilities, grid), MIN_EXPECTED_COUNT));
  return shiftLogits(
    findBoundary(-MAX_SHIFT, MAX_SHIFT, (shift) => sumProbabilities(shiftLogits(shift), grid) >= target),
  );
}
