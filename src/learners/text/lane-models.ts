// Linear models of a token matrix. Each of the `FOLD_LANES` lanes holds the model that is fitted without one fold.
import { type Random, sampleWithoutReplacement } from '../../math/random.ts';
import { createIndexRange } from '../../math/vectors.ts';
import type { Pointer } from '../kernel.ts';
import { LINEAR } from './parameters.ts';
import type { TokenMatrix } from './token-matrix.ts';
import { FOLD_LANES } from './types.ts';

/** Allocations in the matrix's kernel. */
export interface LaneModel {
  /** A matrix [weights x FOLD_LANES]. */
  weights: Pointer;
  /** The leave-one-out scores, as a matrix [rows x segments x FOLD_LANES]. */
  scores: Pointer;
}

/** Fits support vector machines. `costs` is a matrix [rows x FOLD_LANES], negative for a negative example. */
export function fitSupportVectors(matrix: TokenMatrix, costs: Float32Array, random: Random): LaneModel {
  const { kernel, entries, starts, segmentCount, rowCount } = matrix;
  const model = allocateModel(matrix);
  using _scope = kernel.openScope();
  const [duals, storedCosts] = [kernel.allocate(costs.length), kernel.store(costs)];
  for (let epoch = 0; epoch < LINEAR.epochs; epoch++) {
    const order = kernel.store(sampleWithoutReplacement(createIndexRange(rowCount), rowCount, random));
    kernel.call.runCoordinateDescent(model.weights, duals, storedCosts, entries, starts, segmentCount, order, rowCount);
  }
  return scoreLeaveOneOut(matrix, model, duals, storedCosts);
}

/** Sums the rows, each times its entry in `coefficients`, a matrix [rows x FOLD_LANES]. */
export function fitCentroids(matrix: TokenMatrix, coefficients: Float32Array): LaneModel {
  const { kernel, entries, starts, segmentCount, rowCount } = matrix;
  const model = allocateModel(matrix);
  using _scope = kernel.openScope();
  const duals = kernel.store(coefficients);
  kernel.call.accumulateRows(model.weights, duals, entries, starts, segmentCount, rowCount);
  return scoreLeaveOneOut(matrix, model, duals, kernel.allocate(coefficients.length));
}

/** Returns the leave-one-out score of each of `rows` in `lane`, without the bias. */
export function readLaneScores(matrix: TokenMatrix, model: LaneModel, lane: number, rows: Int32Array): Float32Array {
  const { kernel, segmentCount } = matrix;
  const { f32 } = kernel;
  const sums = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const offset = model.scores / 4 + rows[i] * segmentCount * FOLD_LANES + lane;
    for (let segment = 0; segment < segmentCount - 1; segment++) sums[i] += f32[offset + segment * FOLD_LANES];
  }
  return sums;
}

export function copyLaneScores(
  matrix: TokenMatrix,
  model: LaneModel,
  lane: number,
  fromRow: number,
  toRow: number,
): void {
  const { kernel, segmentCount } = matrix;
  const [from, to] = [fromRow, toRow].map((row) => model.scores / 4 + row * segmentCount * FOLD_LANES + lane);
  for (let offset = 0; offset < segmentCount * FOLD_LANES; offset += FOLD_LANES)
    kernel.f32[to + offset] = kernel.f32[from + offset];
}

/** Adds each lane of `source`, times its entry in `factors`, to `target`. */
export function addLaneModel(matrix: TokenMatrix, target: LaneModel, source: LaneModel, factors: Float32Array): void {
  const { f32 } = matrix.kernel;
  const lengths = { weights: matrix.weightCount, scores: matrix.rowCount * matrix.segmentCount };
  for (const key of ['weights', 'scores'] as const) {
    const [to, from, length] = [target[key] / 4, source[key] / 4, lengths[key] * FOLD_LANES];
    for (let i = 0; i < length; i++) f32[to + i] += factors[i % FOLD_LANES] * f32[from + i];
  }
}

export function allocateModel({ kernel, weightCount, rowCount, segmentCount }: TokenMatrix): LaneModel {
  return {
    weights: kernel.allocate(weightCount * FOLD_LANES),
    scores: kernel.allocate(rowCount * segmentCount * FOLD_LANES),
  };
}

function scoreLeaveOneOut(matrix: TokenMatrix, model: LaneModel, duals: Pointer, costs: Pointer): LaneModel {
  const { kernel, entries, starts, segmentCount, rowCount, weightCount } = matrix;
  const [curvatures, totals] = [kernel.allocate(weightCount * FOLD_LANES), kernel.allocate(weightCount)];
  const { scores, weights } = model;
  kernel.call.scoreLeaveOneOut(
    scores,
    weights,
    duals,
    costs,
    entries,
    starts,
    segmentCount,
    rowCount,
    curvatures,
    totals,
  );
  return model;
}
