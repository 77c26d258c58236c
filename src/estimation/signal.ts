// Tests whether the scores are informative: by the known rows' ranks, or by the verdicts.
import { isReviewed } from '../labels/sample.ts';
import type { VerdictAnalysis } from './audit/analyze-verdicts.ts';
import { MIN_DRAWS_FOR_MARGIN } from './audit/parameters.ts';
import { computeEffectiveSize, type Histogram, type ScoreHistograms } from './histograms.ts';
import { SIGNAL } from './parameters.ts';
import { hasHigherScores } from './selection-bias.ts';
import { compareProportions, sumValues } from './statistics.ts';
import type { EstimatorInput } from './types.ts';

/** True if the hits outrank the misses, or if they rank high and are more frequent than the base rate allows. */
export function hasVerdictSignal(
  input: EstimatorInput,
  histograms: ScoreHistograms,
  analysis: VerdictAnalysis,
): boolean {
  const { hits, misses, unlabeled, unitWeight } = histograms;
  const [hitCount, missCount] = [sumValues(hits), sumValues(misses)];
  if (hitCount === 0) return false;
  const reviewedRows = [...input.origins.keys()].filter((row) => isReviewed(input.origins[row]));
  // The verdicts of one group are not independent.
  const minZScore =
    SIGNAL.minZScore * Math.sqrt(reviewedRows.length / computeEffectiveSize(reviewedRows, input.groups));
  if (computeRankSumZScore(hits, misses) > minZScore) return true;

  const rowCount = sumValues(unlabeled) * unitWeight;
  const isSampled = analysis.drawCount >= MIN_DRAWS_FOR_MARGIN;
  const maxTotal = Math.min(analysis.total.high, isSampled ? rowCount : SIGNAL.maxBaseRate * rowCount);
  const hitRateZScore = compareProportions(hitCount, hitCount + missCount, maxTotal, rowCount);
  return hitRateZScore > minZScore && hasHigherScores(hits, unlabeled);
}

/** The Mann-Whitney z-score for `first` outranking `second`. It has no tie correction, which makes it conservative. */
export function computeRankSumZScore(first: Histogram, second: Histogram): number {
  const [firstSize, secondSize] = [sumValues(first), sumValues(second)];
  const pairCount = firstSize * secondSize;
  if (pairCount === 0) return 0;
  let concordantPairs = 0;
  for (let bin = 0, firstAbove = 0; bin < first.length; firstAbove += first[bin++])
    concordantPairs += second[bin] * (firstAbove + first[bin] / 2);
  return (concordantPairs - pairCount / 2) / Math.sqrt((pairCount * (firstSize + secondSize + 1)) / 12);
}
