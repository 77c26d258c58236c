import { UNLABELED } from '../../labels/label-counts.ts';
import { createRandom } from '../../math/random.ts';
import { createIndexRange } from '../../math/vectors.ts';
import { Kernel } from '../kernel.ts';
import { fitClass } from './fit-class.ts';
import { LINEAR } from './parameters.ts';
import type { TokenColumn } from './token-column.ts';
import { storeTokenMatrix, type Term } from './token-matrix.ts';
import { findTopics, type Topics } from './topics.ts';
import { type ClassFit, type ColumnFit, FOLD_LANES, type TokenTargets } from './types.ts';

/** For each class, fits one linear model over the tokens of all `columns`. Returns each column's terms. */
export function fitLinear(columns: TokenColumn[], targets: TokenTargets, seed: number): ColumnFit[] {
  const random = createRandom(seed);
  // WebAssembly memory never shrinks, so the matrix gets a kernel that is garbage-collected with it.
  const kernel = new Kernel();
  const matrix = storeTokenMatrix(kernel, columns);
  const ignoredRows = createIndexRange(matrix.rowCount).filter((row) => targets.labels[row] < UNLABELED);
  let topics: Topics | undefined;
  const getTopics = (): Topics => (topics ??= findTopics(matrix, columns, ignoredRows, createRandom(seed + 1)));
  const selected = selectFrequentTokens(columns, LINEAR.maxWeightCount / targets.classCount);
  const fitsByClass = Array.from({ length: targets.classCount }, (_, k): ClassFit[] => {
    using _scope = kernel.openScope();
    const { weights, scores } = fitClass(matrix, targets, k + 1, getTopics, random);
    return matrix.terms.map((terms, index) => ({
      weights: sumTermWeights(kernel.f32.subarray(weights / 4), terms, selected[index]),
      scores: gatherLanes(kernel.f32.subarray(scores / 4 + index * FOLD_LANES), matrix.rowCount, matrix.segmentCount),
    }));
  });
  return columns.map((column, index) => ({
    tokens: selected[index].map((tokenId) => column.vocabulary[tokenId]),
    classFits: fitsByClass.map((fits) => fits[index]),
    unseenFraction: computeUnseenFraction(column),
  }));
}

/** Returns each column's token ids, doubling the minimum document frequency until at most `maxCount` remain in all. */
function selectFrequentTokens(columns: TokenColumn[], maxCount: number): Int32Array[] {
  let selected = columns.map(({ rowCounts }) => createIndexRange(rowCounts.length));
  for (let minRows = 2; selected.reduce((sum, { length }) => sum + length, 0) > maxCount; minRows *= 2) {
    selected = selected.map((ids, index) => ids.filter((tokenId) => columns[index].rowCounts[tokenId] >= minRows));
  }
  return selected;
}

/** Returns a matrix [tokenIds x FOLD_LANES] of each token's `weights` times its values, summed over `terms`. */
function sumTermWeights(weights: Float32Array, terms: Term[], tokenIds: Int32Array): Float32Array {
  const sums = new Float32Array(tokenIds.length * FOLD_LANES);
  for (const { indices, values } of terms) {
    for (let i = 0; i < tokenIds.length; i++) {
      const [offset, value] = [indices[tokenIds[i]] * FOLD_LANES, values[tokenIds[i]]];
      for (let lane = 0; lane < FOLD_LANES; lane++) sums[i * FOLD_LANES + lane] += value * weights[offset + lane];
    }
  }
  return sums;
}

/** Copies `count` rows of a matrix of width `FOLD_LANES`, at intervals of `stride` rows. */
function gatherLanes(matrix: Float32Array, count: number, stride: number): Float32Array {
  const result = new Float32Array(count * FOLD_LANES);
  for (let i = 0; i < count; i++)
    for (let lane = 0; lane < FOLD_LANES; lane++)
      result[i * FOLD_LANES + lane] = matrix[i * stride * FOLD_LANES + lane];
  return result;
}

function computeUnseenFraction({ codes, starts, tokenIds, rowCounts }: TokenColumn): number {
  let unseenCount = 0;
  for (const code of codes) {
    if (code < 0 || starts[code] === starts[code + 1]) continue;
    let index = starts[code];
    while (index < starts[code + 1] && rowCounts[tokenIds[index]] === 1) index++;
    if (index === starts[code + 1]) unseenCount++;
  }
  return unseenCount / codes.length;
}
