import { UNLABELED } from '../../labels/label-counts.ts';
import type { Random } from '../../math/random.ts';
import { selectTop } from '../../math/statistics.ts';
import {
  computeMeanAndStd,
  concatRows,
  createIndexRange,
  filterRows,
  sumFloats,
  takeRows,
} from '../../math/vectors.ts';
import { sortFloats } from '../sort-floats.ts';
import { TUNED } from '../tuned-parameters.ts';
import { computeLogWeight } from '../validation.ts';
import {
  addLaneModel,
  copyLaneScores,
  fitCentroids,
  fitSupportVectors,
  type LaneModel,
  readLaneScores,
} from './lane-models.ts';
import { LINEAR, SIMILARITY } from './parameters.ts';
import type { TokenMatrix } from './token-matrix.ts';
import { fitTopicCentroids, type Topics } from './topics.ts';
import { FOLD_LANES, type TokenTargets } from './types.ts';

/** The rows outside the fold of one lane. `others` are the known negatives, the misses and the other classes. */
type LaneRows = Record<'known' | 'unlabeled' | 'others', Int32Array>;

/**
 * Fits the token weights of class `target`. They blend a support vector machine with the similarity to the known rows,
 * in tokens and in topics. The similarities have most of the weight while few rows are known.
 */
export function fitClass(
  matrix: TokenMatrix,
  { labels, folds, foldCount, rowWeights }: TokenTargets,
  target: number,
  getTopics: () => Topics,
  random: Random,
): LaneModel {
  const allRows = createIndexRange(labels.length);
  const [known, unlabeled] = [target, UNLABELED].map((label) => filterRows(allRows, labels, label));
  const others = allRows.filter((row) => labels[row] > UNLABELED && labels[row] !== target);
  const lanes = Array.from({ length: foldCount }, (_, fold): LaneRows => {
    const select = (rows: Int32Array): Int32Array => filterRows(rows, folds, fold, false);
    return { known: select(known), unlabeled: select(unlabeled), others: select(others) };
  });
  const model = fitSupportVectors(matrix, computeCosts(lanes, rowWeights), random);
  if (known.length > SIMILARITY.maxKnown) return model;

  // Each lane validates on the leave-one-out scores of its own rows, so that no label of its fold has a part.
  const validate = (member: LaneModel): { std: number; logWeight: number }[] =>
    lanes.map((rows, lane) => {
      const scores = readLaneScores(matrix, member, lane, allRows);
      const negatives = concatRows([rows.unlabeled, rows.others]);
      const { std } = computeMeanAndStd(takeRows(scores, negatives));
      return { std, logWeight: computeLogWeight(scores, rows.known, negatives) };
    });
  const references = validate(model);
  const coefficients = addNeighbors(matrix, lanes);
  const members = [
    { prior: TUNED.tokenSimilarityWeight, fit: () => fitCentroids(matrix, coefficients) },
    { prior: TUNED.topicSimilarityWeight, fit: () => fitTopicCentroids(matrix, getTopics(), coefficients) },
  ];
  for (const { prior, fit } of members) {
    using _scope = matrix.kernel.openScope();
    const member = fit();
    const factors = new Float32Array(FOLD_LANES);
    for (const [lane, { std, logWeight }] of validate(member).entries()) {
      const decay = 1 / (1 + lanes[lane].known.length / TUNED.similarityHalfCount);
      const weight = Math.min(SIMILARITY.maxWeight, decay * prior * Math.exp(logWeight - references[lane].logWeight));
      factors[lane] = (weight * references[lane].std) / (std || Infinity);
    }
    addLaneModel(matrix, model, member, factors);
  }
  // Without itself, a sole known row has no score, and the trees would learn that a low one is positive.
  for (const [lane, rows] of lanes.entries()) {
    if (rows.known.length !== 1 || rows.unlabeled.length === 0) continue;
    const scores = readLaneScores(matrix, model, lane, rows.unlabeled);
    const [best] = selectTop([...scores.keys()], 1, (index) => scores[index]);
    copyLaneScores(matrix, model, lane, rows.unlabeled[best], rows.known[0]);
  }
  return model;
}

/** Returns a matrix [rows x FOLD_LANES] of signed costs. They are 0 in a row's own fold, and in a lane with no known row. */
function computeCosts(lanes: LaneRows[], rowWeights: Float32Array): Float32Array {
  const { cost, unlabeledCostRatio } = TUNED;
  const costs = new Float32Array(rowWeights.length * FOLD_LANES);
  for (const [lane, { known, unlabeled, others }] of lanes.entries()) {
    const unlabeledFactor = (unlabeledCostRatio * known.length) / sumFloats(takeRows(rowWeights, unlabeled));
    const othersFactor = (LINEAR.labeledCostRatio * known.length) / others.length;
    for (const row of known) costs[row * FOLD_LANES + lane] = cost;
    for (const row of others) costs[row * FOLD_LANES + lane] = -cost * Math.min(1, othersFactor);
    for (const row of unlabeled)
      costs[row * FOLD_LANES + lane] = -cost * Math.min(1, unlabeledFactor * rowWeights[row]);
  }
  return costs;
}

/**
 * Returns a matrix [rows x FOLD_LANES] of coefficients for a centroid: 1 for each known row, and less for the unlabeled
 * rows nearest to them, which are likely positive. This is pseudo-relevance feedback.
 */
function addNeighbors(matrix: TokenMatrix, lanes: LaneRows[]): Float32Array {
  const coefficients = new Float32Array(matrix.rowCount * FOLD_LANES);
  for (const [lane, { known }] of lanes.entries()) for (const row of known) coefficients[row * FOLD_LANES + lane] = 1;
  using _scope = matrix.kernel.openScope();
  const centroids = fitCentroids(matrix, coefficients);
  for (const [lane, { unlabeled }] of lanes.entries()) {
    for (const row of selectTopRows(matrix, centroids, lane, unlabeled, TUNED.neighborCount))
      coefficients[row * FOLD_LANES + lane] = TUNED.neighborWeight / TUNED.neighborCount;
  }
  return coefficients;
}

/** Returns at most `count` of `rows`, with the highest scores in `lane`. Rows that tie at the cut are all left out. */
function selectTopRows(
  matrix: TokenMatrix,
  model: LaneModel,
  lane: number,
  rows: Int32Array,
  count: number,
): Int32Array {
  const scores = readLaneScores(matrix, model, lane, rows);
  const limit = Math.floor(Math.min(count, SIMILARITY.maxNeighborFraction * rows.length));
  const threshold = sortFloats(scores.slice())[rows.length - 1 - limit];
  return rows.filter((_, index) => scores[index] > threshold);
}
