import { type Curve, interpolate, simplifyCurve } from '../math/curve.ts';
import { fitCurves, type ScoreGrid } from './curves.ts';
import { CURVES } from './parameters.ts';
import { sumValues } from './statistics.ts';
import type { UncertaintyBands } from './types.ts';

/** The probability at each grid point, averaged over `counts` of positives among the unreviewed rows. */
export function averageProbabilities(grid: ScoreGrid, counts: number[]): Float64Array {
  const curves = counts.map((count) => fitCurves(grid, grid.unreviewed, count).probabilities);
  const means = grid.scores.map((_, i) => sumValues(curves.map((curve) => curve[i])) / curves.length);
  const hitCount = sumValues(grid.hits);
  if (hitCount === 0) return means;
  // Above the highest unreviewed row, only the verdicts inform the probability of a new row.
  const withHits = fitCurves(grid, grid.unlabeled, hitCount + counts[0]).probabilities;
  const lastUnreviewed = grid.unreviewed.findLastIndex((count) => count > 0);
  return means.map((mean, i) => (i > lastUnreviewed ? Math.max(mean, withHits[i]) : mean));
}

export function buildProbabilityCurve({ scores }: ScoreGrid, probabilities: Float64Array): Curve {
  return simplifyCurve({ x: [...scores], y: [...probabilities] }, ...CURVES.curveSimplification);
}

/** `counts` is `[low, conservative, high]`. The low and high curves are widened by one standard deviation. */
export function computeBands(grid: ScoreGrid, curve: Curve, counts: number[]): UncertaintyBands {
  // Rows get the simplified `curve`. Where that is nearly flat, its small error would move a threshold far.
  const probabilities = grid.scores.map((score) => interpolate(curve, score));
  const [low, conservative, high] = counts.map((count) => fitCurves(grid, grid.unreviewed, count));
  const [x, lows, highs] = [[0], [0], [0]];
  for (const [i, probability] of probabilities.entries()) {
    x.push(Math.max(x[i], probability));
    lows.push(Math.max(lows[i], Math.min(probability, low.probabilities[i] - low.std[i])));
    highs.push(Math.min(1, Math.max(highs[i], probability, high.probabilities[i] + high.std[i])));
  }
  const precisions = [...lows];
  for (let i = probabilities.length - 1, rowCount = 0, hitCount = 0; i >= 0; i--) {
    rowCount += grid.unreviewed[i];
    hitCount += grid.unreviewed[i] * conservative.probabilities[i];
    if (rowCount > 0) precisions[i + 1] = Math.min(1, hitCount / rowCount);
  }
  const toCurve = (y: number[]): Curve => simplifyCurve({ x: x.slice(1), y: y.slice(1) }, ...CURVES.bandSimplification);
  const effectiveKnownCount = sumValues(grid.known);
  return { low: toCurve(lows), high: toCurve(highs), precision: toCurve(precisions), effectiveKnownCount };
}

/** The AUC among the unlabeled rows, if `probabilities` are calibrated. */
export function computeExpectedAuc({ unlabeled }: ScoreGrid, probabilities: Float64Array): number {
  let [positives, negatives, concordantPairs] = [0, 0, 0];
  for (const [i, count] of unlabeled.entries()) {
    const tiedNegatives = count * (1 - probabilities[i]);
    concordantPairs += count * probabilities[i] * (negatives + tiedNegatives / 2);
    positives += count * probabilities[i];
    negatives += tiedNegatives;
  }
  return concordantPairs / (positives * negatives);
}
