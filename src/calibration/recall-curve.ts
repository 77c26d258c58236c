import type { RecallCurve } from '../estimation/types.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import { isReviewed, type Sample } from '../labels/sample.ts';
import { bisectLeft, bisectRight, type Curve, findPartitionPoint, simplifyCurve } from '../math/curve.ts';
import { RECALL_CURVE } from './parameters.ts';
import type { Scores } from './scores.ts';

type LabeledRows = Pick<Sample, 'labels' | 'origins' | 'weights'>;
type RowComparator = (a: number, b: number) => number;

/** The known rows that share one rank, and the sums of the probabilities of the unlabeled rows around them. */
interface KnownRank {
  row: number;
  weight: number;
  /** Of the rows between the previous rank and this one. */
  expectedBefore: number;
  expectedTied: number;
}

/**
 * Measures recall on the known rows of class `classIndex`: the fraction of them above a cut in the ranking estimates
 * the fraction of the hidden positives above it. `scores` must be aligned, and not yet overridden by the labels.
 */
export function fitRecallCurve(
  set: LabeledRows,
  scores: Scores,
  classIndex: number,
  effectiveKnownCount: number,
): RecallCurve {
  const { labels, origins, weights } = set;
  const [score, probability] = [scores.score[classIndex], scores.probability[classIndex]];
  const compareRows: RowComparator = (a, b) => probability[b] - probability[a] || score[b] - score[a];
  const knownRows = [...labels.keys()].filter((row) => labels[row] === classIndex + 1 && !isReviewed(origins[row]));
  const getUnreviewedFraction = createUnreviewedFraction(set, score);
  const ranks: KnownRank[] = [];
  let [knownWeight, remainingWeight, expectedTotal] = [0, 0, 0];
  for (const row of knownRows.sort(compareRows)) {
    if (ranks.length === 0 || compareRows(ranks[ranks.length - 1].row, row) !== 0)
      ranks.push({ row, weight: 0, expectedBefore: 0, expectedTied: 0 });
    // A known row represents the positives that are left only as far as rows with its score are unreviewed.
    const weight = weights[row] * getUnreviewedFraction(score[row]);
    ranks[ranks.length - 1].weight += weight;
    remainingWeight += weight;
    knownWeight += weights[row];
  }
  for (let row = 0; row < labels.length; row++) {
    if (labels[row] !== UNLABELED) continue;
    const expected = weights[row] * probability[row];
    const rank = ranks[findPartitionPoint(ranks.length, (i) => compareRows(ranks[i].row, row) < 0)];
    if (rank) rank[compareRows(rank.row, row) === 0 ? 'expectedTied' : 'expectedBefore'] += expected;
    expectedTotal += expected;
  }
  const sampleSize = (effectiveKnownCount * remainingWeight) / knownWeight;
  if (!(sampleSize >= 1 && expectedTotal > 0)) return { curve: { x: [0, 1], y: [0, 1] }, sampleSize: 1 };
  const curve = accumulateRanks(ranks, expectedTotal, remainingWeight);
  return { curve: simplifyCurve(curve, RECALL_CURVE.tolerance, RECALL_CURVE.maxPoints), sampleSize };
}

/** The empirical distribution function through the middle of each step, or linear across tied unlabeled rows. */
function accumulateRanks(ranks: KnownRank[], expectedTotal: number, weightTotal: number): Curve {
  const curve: Curve = { x: [0], y: [0] };
  const addPoint = (expected: number, weight: number): void => {
    curve.x.push(Math.max(expected / expectedTotal, curve.x[curve.x.length - 1] + RECALL_CURVE.minStep));
    curve.y.push(Math.min(1, weight / weightTotal));
  };
  let [expectedAbove, weightAbove] = [0, 0];
  for (const { weight, expectedBefore, expectedTied } of ranks) {
    expectedAbove += expectedBefore;
    addPoint(expectedAbove, weightAbove + (expectedTied > 0 ? 0 : weight / 2));
    expectedAbove += expectedTied;
    weightAbove += weight;
    if (expectedTied > 0) addPoint(expectedAbove, weightAbove);
  }
  addPoint(expectedTotal, weightTotal);
  return curve;
}

/** Returns a function from a score to the weighted fraction without a verdict among its nearest rows in rank. */
function createUnreviewedFraction(
  { labels, origins, weights }: LabeledRows,
  score: Float32Array,
): (value: number) => number {
  if (!origins.some(isReviewed)) return () => 1;
  const rows = [...labels.keys()]
    .filter((row) => labels[row] === UNLABELED || isReviewed(origins[row]))
    .sort((a, b) => score[a] - score[b]);
  const ascending = rows.map((row) => score[row]);
  return (value) => {
    const [start, end] = [bisectLeft(ascending, value), bisectRight(ascending, value)];
    let [unreviewedWeight, totalWeight] = [0, 0];
    for (const row of rows.slice(Math.max(0, start - RECALL_CURVE.neighborCount), end + RECALL_CURVE.neighborCount)) {
      if (labels[row] === UNLABELED) unreviewedWeight += weights[row];
      totalWeight += weights[row];
    }
    return unreviewedWeight / totalWeight;
  };
}
