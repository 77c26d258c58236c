import { NEGATIVE, UNLABELED } from '../labels/label-counts.ts';
import { isReviewed, type Sample } from '../labels/sample.ts';
import { sortFloats } from '../learners/sort-floats.ts';
import type { Curve } from '../math/curve.ts';
import { createIndexRange, filterRows, takeRows } from '../math/vectors.ts';
import { HISTOGRAM } from './parameters.ts';
import { clamp, sumValues } from './statistics.ts';

/** One class's scores of the working set, on any unbounded scale. */
export interface Ranking {
  /** The final score of an unlabeled row. */
  average: Float32Array;
  /** From the models that held out the row's fold: noisier, but exchangeable between known and hidden positives. */
  outOfFold: Float32Array;
  /** Out-of-fold scores from a model trained without verdicts. Set only while a review's hit rate is high. */
  verdictFree?: Float32Array;
}

/** Weighted row counts in equal-width score bins, highest score first. */
export type Histogram = Float64Array;

export interface ScoreHistograms {
  /** The center of the first bin. */
  maxScore: number;
  binWidth: number;
  /** By out-of-fold score. `unlabeled` includes reviewed rows. `known` and `negatives` sum to their effective sizes. */
  unlabeled: Histogram;
  known: Histogram;
  negatives: Histogram;
  hits: Histogram;
  misses: Histogram;
  /** By average score: all unlabeled rows, those without a verdict, and the sampling variance of the latter. */
  unlabeledByAverage: Histogram;
  unreviewed: Histogram;
  variance: Histogram;
  /** Table rows per unit of the unlabeled histograms: the smallest sampling weight of an unlabeled row. */
  unitWeight: number;
  /** Known rows per independent known row. */
  designEffect: number;
}

type LabeledRows = Pick<Sample, 'labels' | 'origins' | 'weights' | 'groups'>;

const { binCount, maxAbsScore, minRange, maxKnownCount, maxNegativeCount } = HISTOGRAM;

export const logit = (p: number): number => Math.log(p / (1 - p));
export const logistic = (x: number): number => 1 / (1 + Math.exp(-x));

export function sortScoresWithLabel(scores: Float32Array, labels: Int16Array, label: number): Float32Array {
  return sortFloats(takeRows(scores, filterRows(createIndexRange(labels.length), labels, label)));
}

export function buildHistograms(ranking: Ranking, rows: LabeledRows, targetClass: number): ScoreHistograms {
  const histograms = countRows(ranking, rows, targetClass);
  const { unlabeled, known, negatives, hits, misses, unreviewed, variance, unitWeight } = histograms;
  scaleHistogram(unlabeled, 1 / unitWeight);
  scaleHistogram(unreviewed, 1 / unitWeight);
  scaleHistogram(variance, 1 / unitWeight ** 2);
  const addReviewed = (count: number, bin: number): number => count + (hits[bin] + misses[bin]) / unitWeight;
  scaleToEffectiveSize(negatives, rows, NEGATIVE, maxNegativeCount);
  return {
    ...histograms,
    unlabeled: unlabeled.map(addReviewed),
    unlabeledByAverage: unreviewed.map(addReviewed),
    designEffect: scaleToEffectiveSize(known, rows, targetClass, maxKnownCount),
  };
}

function chooseBins({ average, outOfFold }: Ranking, labels: Int16Array): { maxScore: number; binWidth: number } {
  let min = maxAbsScore;
  let max = -maxAbsScore;
  for (let row = 0; row < labels.length; row++) {
    const score = labels[row] === UNLABELED ? average[row] : outOfFold[row];
    min = Math.min(min, score, outOfFold[row]);
    max = Math.max(max, score, outOfFold[row]);
  }
  const maxScore = Math.min(max, maxAbsScore);
  return { maxScore, binWidth: Math.max(maxScore - Math.max(min, -maxAbsScore), minRange) / (binCount - 1) };
}

function countRows(ranking: Ranking, { labels, origins, weights }: LabeledRows, targetClass: number) {
  const { maxScore, binWidth } = chooseBins(ranking, labels);
  const histograms: Histogram[] = Array.from({ length: 7 }, () => new Float64Array(binCount));
  const [known, negatives, hits, misses, unlabeled, unreviewed, variance] = histograms;
  const findBin = (score: number): number => clamp(Math.round((maxScore - score) / binWidth), 0, binCount - 1);
  let unitWeight = Number.POSITIVE_INFINITY;
  for (let row = 0; row < labels.length; row++) {
    const bin = findBin(ranking.outOfFold[row]);
    if (labels[row] === UNLABELED) {
      const averageBin = findBin(ranking.average[row]);
      unlabeled[bin] += weights[row];
      unreviewed[averageBin] += weights[row];
      variance[averageBin] += weights[row] * (weights[row] - 1);
      unitWeight = Math.min(unitWeight, weights[row]);
    } else if (isReviewed(origins[row])) (labels[row] === targetClass ? hits : misses)[bin]++;
    else if (labels[row] === targetClass) known[bin] += weights[row];
    else if (labels[row] === NEGATIVE) negatives[bin] += weights[row];
  }
  return { maxScore, binWidth, known, negatives, hits, misses, unlabeled, unreviewed, variance, unitWeight };
}

function scaleHistogram(histogram: Histogram, factor: number): void {
  for (let bin = 0; bin < histogram.length; bin++) histogram[bin] *= factor;
}

/** Kish's effective sample size of `rows`, of which those in one group count as a cluster. */
export function computeEffectiveSize(rows: Int32Array | number[], groups: Sample['groups']): number {
  if (!groups) return rows.length;
  const clusters = [...Map.groupBy(rows, (row) => groups[row]).values()];
  return rows.length ** 2 / sumValues(clusters.map(({ length }) => length ** 2));
}

/** Scales `histogram` to the effective size of the rows with `label`, capped softly. Returns the design effect. */
function scaleToEffectiveSize(histogram: Histogram, rows: LabeledRows, label: number, maxSize: number): number {
  const { labels, origins, groups } = rows;
  const labeled = filterRows(createIndexRange(labels.length), labels, label).filter((row) => !isReviewed(origins[row]));
  const size = computeEffectiveSize(labeled, groups);
  if (labeled.length > 0) scaleHistogram(histogram, size / Math.hypot(1, size / maxSize) / sumValues(histogram));
  return labeled.length / size;
}

/** Maps a rank in `histogram`, counted from the highest score, to its score. The curve is non-increasing. */
export function mapRankToScore({ maxScore, binWidth }: ScoreHistograms, histogram: Histogram): Curve {
  const curve: Curve = { x: [], y: [] };
  for (let bin = 0, rank = 0; bin < histogram.length; rank += histogram[bin++]) {
    if (histogram[bin] === 0) continue;
    // Insets both ends by half a row, so that a score gap spans the centers of two rows.
    const inset = Math.min(0.5, histogram[bin] / 2);
    curve.x.push(rank + inset, rank + histogram[bin] - inset);
    curve.y.push(maxScore - bin * binWidth, maxScore - bin * binWidth);
  }
  return curve;
}

/** Maps a rank in `from` to the cumulative count of `to` at the same score. Ties are split proportionally. */
export function mapRanks(from: Histogram, to: Histogram): Curve {
  const curve: Curve = { x: [], y: [] };
  for (let bin = 0, fromRank = 0, toRank = 0; bin < from.length; fromRank += from[bin], toRank += to[bin++]) {
    if (from[bin] === 0) continue;
    curve.x.push(fromRank, fromRank + from[bin]);
    curve.y.push(toRank, toRank + to[bin]);
  }
  return curve;
}
