import type { NumberColumn } from '../../columns/column.ts';
import { UNLABELED } from '../../labels/label-counts.ts';
import { TUNED } from '../tuned-parameters.ts';
import { BURSTS } from './parameters.ts';
import { hashInteger } from './tokenize.ts';
import { type ClassFit, type ColumnFit, FOLD_LANES, type TokenTargets } from './types.ts';

/** The consecutive periods of one length that the known rows outside `fold` span. */
interface PeriodRange {
  fold: number;
  /** Each row's period, counted from 1970. */
  rowPeriods: Float64Array;
  firstPeriod: number;
  periodCount: number;
  firstTokenIndex: number;
}

/**
 * Weights the periods in which the rate of known rows exceeds the rates both before and after. A step or a trend gets
 * no weight, so labels that lag or start late do not leak. `column` and `periodLengths` are in milliseconds.
 */
export function fitBursts(periodLengths: number[], column: NumberColumn, targets: TokenTargets): ColumnFit {
  const times = Float64Array.from(column.values);
  const spans = Array.from({ length: targets.foldCount }, (_, fold) => {
    const trainingLabels = targets.labels.map((label, row) => (targets.folds[row] === fold ? UNLABELED : label));
    return computeKnownTimeSpan(times, trainingLabels);
  });
  const endpoints = spans.flat().filter(Number.isFinite);
  const tokens: number[] = [];
  const ranges = periodLengths.flatMap((length, salt) => {
    const toPeriod = (time: number): number => Math.floor(time / length);
    const rowPeriods = times.map(toPeriod);
    const earliest = toPeriod(Math.min(...endpoints));
    const latest = Math.min(toPeriod(Math.max(...endpoints)), earliest + BURSTS.maxPeriodCount);
    const tokenOffset = tokens.length - earliest;
    for (let period = earliest; period <= latest; period++) tokens.push(hashInteger(period, salt));
    return spans.map(([start, end], fold): PeriodRange => {
      const firstPeriod = toPeriod(start);
      const periodCount = Math.max(0, Math.min(toPeriod(end), latest) - firstPeriod + 1) || 0;
      return { fold, rowPeriods, firstPeriod, periodCount, firstTokenIndex: tokenOffset + firstPeriod };
    });
  });
  const classFits = Array.from({ length: targets.classCount }, (_, k): ClassFit => {
    const [weights, scores] = [tokens, times].map(({ length }) => new Float32Array(length * FOLD_LANES));
    for (const range of ranges)
      fitPeriods({ weights, scores }, range, targets, k + 1, 1 / Math.sqrt(periodLengths.length));
    return { weights, scores };
  });
  return { tokens: Int32Array.from(tokens), classFits, unseenFraction: 1 };
}

/** Returns the earliest and latest of the known rows' `times`, after trimming outliers. */
export function computeKnownTimeSpan(times: Float64Array, labels: Int16Array): [number, number] {
  const knownTimes = times.filter((time, row) => labels[row] > 0 && time > BURSTS.maxPlaceholderTime).sort();
  const trimCount = Math.floor(knownTimes.length / BURSTS.trimDivisor);
  return [knownTimes[trimCount] ?? Number.NaN, knownTimes.at(-1 - trimCount) ?? Number.NaN];
}

function fitPeriods(fit: ClassFit, range: PeriodRange, targets: TokenTargets, target: number, scale: number): void {
  const { fold, periodCount, firstTokenIndex } = range;
  const { labels, rowWeights, folds } = targets;
  const { windowRadius: radius, varianceSmoothing } = BURSTS;
  const [known, unlabeled] = [new Float64Array(periodCount), new Float64Array(periodCount)];
  const indices = range.rowPeriods.map((period) => period - range.firstPeriod);
  const isInRange = (row: number): boolean => indices[row] >= 0 && indices[row] < periodCount;
  for (let row = 0; row < labels.length; row++) {
    if (!isInRange(row) || folds[row] === fold) continue;
    if (labels[row] === target) known[indices[row]]++;
    else if (labels[row] === UNLABELED) unlabeled[indices[row]] += rowWeights[row];
  }
  const sumRange = (values: Float64Array, start: number, end: number): number =>
    values.subarray(Math.max(0, start), end).reduce((sum, value) => sum + value, 0);
  const computeRate = (start: number, end: number): number =>
    sumRange(known, start, end) / (sumRange(unlabeled, start, end) || Infinity);
  const overallRate = computeRate(0, periodCount);
  const expected = known.map((_, index) => {
    const [start, end] = [index - radius, index + 1 + radius];
    const baselineRate = Math.max(overallRate, computeRate(start, index), computeRate(index + 1, end));
    return baselineRate * Math.max(unlabeled[index], sumRange(unlabeled, start, end) / (end - start));
  });
  const computeLogLift = (count: number, mean: number): number =>
    Math.log1p(Math.max(0, count - mean - TUNED.burstZScore * Math.sqrt(mean + varianceSmoothing)) / (mean + 1));
  const weights = fit.weights.subarray(firstTokenIndex * FOLD_LANES + fold);
  for (let index = 0; index < periodCount; index++)
    weights[index * FOLD_LANES] = computeLogLift(known[index], expected[index]);
  for (let row = 0; row < labels.length; row++) {
    if (!isInRange(row)) continue;
    const index = indices[row];
    const isCounted = labels[row] === target && folds[row] !== fold;
    const weight = isCounted ? computeLogLift(known[index] - 1, expected[index]) : weights[index * FOLD_LANES];
    fit.scores[row * FOLD_LANES + fold] += scale * weight;
  }
}
