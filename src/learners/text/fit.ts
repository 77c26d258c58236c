import type { Column, NumberColumn } from '../../columns/column.ts';
import { allocateSharedFloats, copyToSharedMemory } from '../../math/shared-array.ts';
import { fitBursts } from './fit-bursts.ts';
import { fitLinear } from './fit-linear.ts';
import { SCORE_RANGE } from './parameters.ts';
import { buildTokenColumn } from './token-column.ts';
import type { ColumnFit, TokenSpec, TokenTargets, TokenWeights } from './types.ts';
import { FOLD_LANES } from './types.ts';

export interface TokenFitTask extends TokenTargets {
  /** One for each of `columns`. */
  specs: TokenSpec[];
  columns: Column[];
  seed: number;
}

export interface TokenFitResult {
  model: TokenWeights;
  /** Leave-one-out features, as a matrix [folds + 1 x classes x rows]. The last slice is the mean over the folds. */
  features: Float32Array;
  /** For each class, the width of the score range that maps to [0, 1]. */
  scoreRanges: number[];
}

/** Cross-fits the token weights of each column: one joint linear model for text and ids, and bursts for each time. */
export function fitTokenWeights({ specs, columns, seed, ...targets }: TokenFitTask): TokenFitResult[] {
  const tokenColumns = specs.flatMap((spec, i) => (spec.kind === 'time' ? [] : buildTokenColumn(spec, columns[i])));
  const linearFits = tokenColumns.length > 0 ? fitLinear(tokenColumns, targets, seed) : [];
  return specs.map((spec, i) => {
    const fit =
      spec.kind === 'time' ? fitBursts(spec.periods, columns[i] as NumberColumn, targets) : linearFits.shift();
    return normalizeFit(fit as ColumnFit, targets);
  });
}

/** Scales each class's scores into [0, 1], and its weights by the same factor. */
function normalizeFit(fit: ColumnFit, { labels, foldCount, classCount }: TokenTargets): TokenFitResult {
  const tokens = copyToSharedMemory(fit.tokens);
  const bounds = fit.classFits.map(({ scores }) => computeScoreBounds(scores));
  const scoreRanges = bounds.map(([low, high]) => high - low);
  const biases = bounds.map(([low], k) => -low / scoreRanges[k]);
  const features = new Float32Array((foldCount + 1) * classCount * labels.length);
  const foldWeights = Array.from({ length: foldCount + 1 }, (_, slice) => {
    const lanes = slice < foldCount ? [slice, slice + 1] : [0, foldCount];
    const weights = allocateSharedFloats(tokens.length * classCount);
    for (const [k, classFit] of fit.classFits.entries()) {
      const [scale, offset] = [1 / scoreRanges[k], (slice * classCount + k) * labels.length];
      averageLanes(weights.subarray(k), classCount, classFit.weights, lanes, 0, scale);
      averageLanes(features.subarray(offset), 1, classFit.scores, lanes, biases[k], scale);
    }
    return weights;
  });
  const meanWeights = foldWeights.pop() as Float32Array;
  const model: TokenWeights = { tokens, weights: meanWeights, biases, unseenFraction: fit.unseenFraction, foldWeights };
  return { model, features, scoreRanges };
}

function computeScoreBounds(scores: Float32Array): [number, number] {
  let [low, high] = [-SCORE_RANGE.minMagnitude, SCORE_RANGE.minMagnitude];
  for (let index = 0; index < scores.length; index++) {
    low = Math.min(low, scores[index]);
    high = Math.max(high, scores[index]);
  }
  return [SCORE_RANGE.lowerFactor * low, SCORE_RANGE.upperFactor * high];
}

/** Writes `bias + scale * mean` of lanes `start` to `end` of each row of `matrix` to `output[row * stride]`. */
function averageLanes(
  output: Float32Array,
  stride: number,
  matrix: Float32Array,
  [start, end]: number[],
  bias: number,
  scale: number,
): void {
  for (let row = 0; row < matrix.length / FOLD_LANES; row++) {
    let sum = 0;
    for (let lane = start; lane < end; lane++) sum += matrix[row * FOLD_LANES + lane];
    output[row * stride] = bias + (scale * sum) / (end - start);
  }
}
