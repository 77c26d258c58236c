// Latent semantic analysis (Deerwester and others, 1990). A topic is a linear function of a row's tokens, so a model
// of the topics reduces to token weights.
import { orthonormalize } from '../../math/linear-algebra.ts';
import type { Random } from '../../math/random.ts';
import { addScaled, createIndexRange, dot, rescale, takeRows } from '../../math/vectors.ts';
import { allocateModel, type LaneModel, readLaneScores } from './lane-models.ts';
import { TOPICS } from './parameters.ts';
import type { TokenColumn } from './token-column.ts';
import type { TokenMatrix } from './token-matrix.ts';
import { FOLD_LANES } from './types.ts';

export interface Topics {
  /** The indices of the weights that have a part in the topics. */
  indices: Int32Array;
  /** For each topic, its unit vector over `indices`, and the coordinate of each row and of each segment. */
  components: Record<'loadings' | 'rows' | 'segments', Float32Array>[];
}

/** Finds the leading components of the rows by subspace iteration. `ignoredRows` are copies, which would become topics. */
export function findTopics(
  matrix: TokenMatrix,
  columns: TokenColumn[],
  ignoredRows: Int32Array,
  random: Random,
): Topics {
  const { kernel, rowCount, segmentCount } = matrix;
  const isUsed = markFrequentTokens(matrix, columns);
  const indices = createIndexRange(isUsed.length).filter((index) => isUsed[index]);
  if (indices.length === 0) return { indices, components: [] };
  const allRows = createIndexRange(rowCount);
  using _scope = kernel.openScope();
  const models = Array.from({ length: TOPICS.laneSets }, () => allocateModel(matrix));
  const lanes = models.flatMap((model) => Array.from({ length: FOLD_LANES }, (_, lane) => ({ model, lane })));
  // Vector 0 becomes each row's product with the mean row. Topics that are orthogonal to it have a mean of 0.
  let vectors = lanes.map((_, index) => new Float64Array(rowCount).map(() => (index === 0 ? 1 : random() - 0.5)));
  for (let pass = 0; pass < TOPICS.passes; pass++) {
    for (const vector of vectors) for (const row of ignoredRows) vector[row] = 0;
    const basis = orthonormalize(vectors);
    for (const [i, model] of models.entries())
      multiplyByGram(matrix, model, basis.slice(i * FOLD_LANES, (i + 1) * FOLD_LANES), isUsed);
    vectors = lanes.map(({ model, lane }, index) =>
      index === 0 && pass > 0 ? vectors[0] : new Float64Array(readLaneScores(matrix, model, lane, allRows)),
    );
  }
  const [weightOffsets, segmentOffsets] = [indices, createIndexRange(rowCount * segmentCount)].map((values) =>
    values.map((index) => index * FOLD_LANES),
  );
  const components = lanes.slice(1).map(({ model, lane }, topic) => {
    const loadings = takeRows(kernel.f32.subarray(model.weights / 4 + lane), weightOffsets);
    const segments = takeRows(kernel.f32.subarray(model.scores / 4 + lane), segmentOffsets);
    const rows = new Float32Array(vectors[topic + 1]);
    const scale = 1 / (Math.sqrt(dot(loadings, loadings)) || Infinity);
    for (const values of [loadings, rows, segments]) rescale(values, 0, scale);
    return { loadings, rows, segments };
  });
  return { indices, components };
}

/** As `fitCentroids`, in the space of the `topics`. */
export function fitTopicCentroids(matrix: TokenMatrix, topics: Topics, coefficients: Float32Array): LaneModel {
  const { kernel, rowCount, segmentCount } = matrix;
  const { indices, components } = topics;
  const model = allocateModel(matrix);
  const { f32 } = kernel;
  for (let lane = 0; lane < FOLD_LANES; lane++) {
    const members = createIndexRange(rowCount).filter((row) => coefficients[row * FOLD_LANES + lane] !== 0);
    const [weights, scores] = [new Float32Array(indices.length), new Float32Array(rowCount * segmentCount)];
    for (const { loadings, rows, segments } of components) {
      let centroid = 0;
      for (const row of members) {
        const term = coefficients[row * FOLD_LANES + lane] * rows[row];
        centroid += term;
        for (let i = row * segmentCount; i < (row + 1) * segmentCount; i++) scores[i] -= term * segments[i];
      }
      addScaled(weights, loadings, centroid);
      addScaled(scores, segments, centroid);
    }
    for (let i = 0; i < weights.length; i++) f32[model.weights / 4 + indices[i] * FOLD_LANES + lane] = weights[i];
    for (let i = 0; i < scores.length; i++) f32[model.scores / 4 + i * FOLD_LANES + lane] = scores[i];
  }
  return model;
}

function markFrequentTokens({ terms, weightCount }: TokenMatrix, columns: TokenColumn[]): Uint8Array {
  const isUsed = new Uint8Array(weightCount);
  for (const [index, { style, rowCounts }] of columns.entries()) {
    if (!TOPICS.styles.includes(style)) continue;
    // The last term is the shared one, if there is any.
    const { indices } = terms[index][terms[index].length - 1];
    for (let id = 0; id < rowCounts.length; id++) if (rowCounts[id] >= TOPICS.minRows) isUsed[indices[id]] = 1;
  }
  return isUsed;
}

/** For the matrix X of the `isUsed` weights, sets the weights of `model` to X' times `vectors`, and its scores to X times those. */
function multiplyByGram(matrix: TokenMatrix, model: LaneModel, vectors: Float64Array[], isUsed: Uint8Array): void {
  const { kernel, entries, starts, segmentCount, rowCount, weightCount } = matrix;
  using _scope = kernel.openScope();
  const coefficients = kernel.allocate(rowCount * FOLD_LANES);
  const { f32 } = kernel;
  for (const [lane, vector] of vectors.entries())
    for (let row = 0; row < rowCount; row++) f32[coefficients / 4 + row * FOLD_LANES + lane] = vector[row];
  const weights = kernel.viewFloats(model.weights, weightCount * FOLD_LANES).fill(0);
  kernel.call.accumulateRows(model.weights, coefficients, entries, starts, segmentCount, rowCount);
  for (let i = 0; i < weights.length; i++) weights[i] *= isUsed[i >> 3];
  kernel.call.multiplyRuns(model.scores, model.weights, entries, starts, rowCount * segmentCount);
}
