import { expect, test } from 'vitest';
import {
  evaluateEstimator,
  type Metrics,
  type PreparedProblem,
  prepareProblem,
} from '../scripts/fit-calibration/evaluate-estimator.ts';
import { fitSignalThreshold, searchParameters } from '../scripts/fit-calibration/tune-parameters.ts';
import { simulateScores } from './helpers/estimator-input.ts';

test('the metrics follow the truth', () => {
  const input = simulateScores({ separation: 12, hiddenCount: 300 });
  const evaluate = (hiddenCount: number): Metrics => {
    const truth = Uint8Array.from(input.labels, (_, row) => Number(row < input.knownTotal + hiddenCount));
    return evaluateEstimator([prepareProblem({ input, truth, hiddenCount, unlabeledCount: 2_000 })], {});
  };
  const [pure, mixed] = [evaluate(300), evaluate(30)];
  expect(pure).toMatchObject({ intervalCoverage: 1, topOversold: 0, badGuesses: 0, guessPrecision: 1 });
  expect(Math.min(pure.found, pure.f1, pure.cleared)).toBeGreaterThan(0.95);
  expect(mixed).toMatchObject({ intervalCoverage: 0, topOversold: 1, badGuesses: 1 });
  expect(mixed.f1).toBeCloseTo((2 * 30) / 330, 1);
  expect(mixed.shareError).toBeCloseTo(270 / 2_000, 1);
});

test('one null problem in 100 exceeds the signal threshold', () => {
  const problems = Array.from({ length: 300 }, (_, i) => ({ evidence: { excessLogRatio: i } }) as PreparedProblem);
  expect(fitSignalThreshold(problems)).toBe(296);
});

test('the search trades two parameters against each other along a limit', () => {
  // The start is at the limit, so that neither step improves on it alone.
  const parameters = searchParameters(5, ({ centralLevel, conservativeLevel }) => {
    const [central, conservative] = [centralLevel - 0.6, (conservativeLevel - 0.25) / 2];
    return { found: 2 * central + conservative, topOversold: 0.11 + central + conservative } as Metrics;
  });
  expect(parameters).toMatchObject({ minLogRatio: 5, centralLevel: 0.7, conservativeLevel: 0.05 });
});
