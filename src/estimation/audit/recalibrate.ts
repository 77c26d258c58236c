import { fitIsotonicValues } from '../../math/isotonic.ts';
import { logistic, logit } from '../histograms.ts';
import { clamp } from '../statistics.ts';
import { RECALIBRATION } from './parameters.ts';

/** A verdict at a fractional index of the score grid. */
export interface WeightedVerdict {
  position: number;
  weight: number;
  isHit: boolean;
}

const { levelStd, stepStd, minProbability, maxProbability, maxIterations, tolerance } = RECALIBRATION;

/**
 * Adds a correction to the logit of each of the `prior` probabilities: the mode of a weighted logistic likelihood under
 * a Gaussian random walk. The result is made non-decreasing, by isotonic regression with the weights `rowCounts`.
 */
export function recalibrateProbabilities(
  prior: Float64Array,
  rowCounts: Float64Array,
  verdicts: WeightedVerdict[],
): Float64Array {
  const offsets = prior.map((probability) => logit(clamp(probability, minProbability, maxProbability)));
  const corrections = new Float64Array(prior.length);
  const [levelPrecision, stepPrecision] = [1 / (levelStd ** 2 * prior.length), 1 / stepStd ** 2];
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    const gradient = corrections.map((correction) => -levelPrecision * correction);
    const [diagonal, offDiagonal] = [levelPrecision, 0].map((value) => new Float64Array(prior.length).fill(value));
    /** Adds a term in `left * corrections[i] + right * corrections[i + 1]` to the Newton system. */
    const addTerm = (i: number, left: number, right: number, residual: number, curvature: number): void => {
      gradient[i] += left * residual;
      gradient[i + 1] += right * residual;
      diagonal[i] += left * left * curvature;
      diagonal[i + 1] += right * right * curvature;
      offDiagonal[i] += left * right * curvature;
    };
    for (let i = 0; i < prior.length - 1; i++)
      addTerm(i, 1, -1, stepPrecision * (corrections[i + 1] - corrections[i]), stepPrecision);
    for (const { position, weight, isHit } of verdicts) {
      const i = Math.min(prior.length - 2, Math.floor(position));
      const [left, right] = [i + 1 - position, position - i];
      const p = logistic(left * (offsets[i] + corrections[i]) + right * (offsets[i + 1] + corrections[i + 1]));
      addTerm(i, left, right, weight * (Number(isHit) - p), weight * p * (1 - p));
    }
    const steps = solveTridiagonal(diagonal, offDiagonal, gradient);
    const maxStep = Math.max(...steps.map(Math.abs));
    for (const [i, step] of steps.entries()) corrections[i] += step / Math.max(1, maxStep);
    if (maxStep < tolerance) break;
  }
  return fitIsotonicValues(
    offsets.map((offset, i) => logistic(offset + corrections[i])),
    rowCounts,
  );
}

/** The Thomas algorithm for a symmetric system. It overwrites `diagonal` and `values`, and returns the solution. */
function solveTridiagonal(diagonal: Float64Array, offDiagonal: Float64Array, values: Float64Array): Float64Array {
  for (let i = 1; i < values.length; i++) {
    const factor = offDiagonal[i - 1] / diagonal[i - 1];
    diagonal[i] -= factor * offDiagonal[i - 1];
    values[i] -= factor * values[i - 1];
  }
  for (let i = values.length - 1; i >= 0; i--)
    values[i] = (values[i] - offDiagonal[i] * (values[i + 1] ?? 0)) / diagonal[i];
  return values;
}
