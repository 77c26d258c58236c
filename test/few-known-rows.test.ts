import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { buildDecisionRule } from '../src/calibration/calibrate.ts';
import { applyDecisionRule } from '../src/calibration/decision-rule.ts';
import { GUESS_UNDECIDED } from '../src/calibration/scores.ts';
import { estimateClass } from '../src/estimation/estimate-class.ts';
import { computeRankSumZScore } from '../src/estimation/signal.ts';
import type { EstimatorInput } from '../src/estimation/types.ts';
import { DEFAULT_OPTIONS } from '../src/schemas/options.ts';
import { mapScores, reviewTopRows, simulateScores } from './helpers/estimator-input.ts';
import { labelSimulatedTable, simulateTable } from './helpers/simulate.ts';

function calibrate(input: EstimatorInput) {
  const result = estimateClass(input);
  const rule = buildDecisionRule([result], (scores) => scores, DEFAULT_OPTIONS);
  const { probability, guess } = applyDecisionRule([input.ranking.average], rule);
  return { ...result, probabilities: [...probability[0]], guesses: new Set(guess) };
}

/** Sets the score of every known row. */
const setKnownScores = (input: EstimatorInput, score: number): EstimatorInput =>
  mapScores(input, (scores) => scores.slice().fill(score, 0, input.knownTotal));

const listNumbers = (value: unknown): number[] =>
  typeof value === 'number' ? [value] : Object.values(Object(value) === value ? value : {}).flatMap(listNumbers);

describe('without verdicts', () => {
  test.each([1, 2, 3, 4, 5])('%i known rows give no count, no guess and no probability over 0.5', (knownCount) => {
    for (const separation of [0, 2, 12])
      for (const hiddenCount of [0, 30, 1_200]) {
        const { estimate, curve, probabilities, guesses } = calibrate(
          simulateScores({ knownCount, separation, hiddenCount }),
        );
        const share = { low: 0, high: 1 };
        expect(estimate).toMatchObject({ signal: false, tooFewKnown: true, certainty: 'unknown', share, atMost: 1 });
        expect(guesses).toEqual(new Set([GUESS_UNDECIDED]));
        expect(listNumbers([estimate, curve]).filter((value) => !Number.isFinite(value))).toEqual([]);
        expect(probabilities.filter((value) => !(value >= 0 && value <= 0.5 + 1e-6))).toEqual([]);
      }
  });

  test('6 known rows can show a signal, unless they come from 5 groups', () => {
    const input = simulateScores({ knownCount: 6, separation: 12, hiddenCount: 30 });
    expect(estimateClass(input).estimate.signal).toBe(true);
    expect(estimateClass(input).estimate.tooFewKnown).toBeUndefined();
    const groups = Int32Array.from(input.labels, (_, row) => Math.max(1, row));
    expect(estimateClass({ ...input, groups }).estimate).toMatchObject({ signal: false, tooFewKnown: true });
  });
});

test.each([0, 100])('the score of a single known row changes nothing, with %i verdicts', (verdictCount) => {
  const input = reviewTopRows(simulateScores({ knownCount: 1 }), 300, verdictCount);
  expect(estimateClass(setKnownScores(input, 4))).toEqual(estimateClass(setKnownScores(input, -1)));
});

describe('verdicts', () => {
  test('the rank-sum z-score of two separated samples of 3 is 4.5 / √5.25', () => {
    const [first, second] = [Float64Array.of(2, 1, 0), Float64Array.of(0, 0, 3)];
    expect(computeRankSumZScore(first, second)).toBeCloseTo(4.5 / Math.sqrt(5.25), 10);
    expect(computeRankSumZScore(first, first)).toBe(0);
  });

  test.each([1, 5, 20])('show a signal that %i known rows with low scores do not', (knownCount) => {
    const input = setKnownScores(simulateScores({ knownCount, separation: 2.5, hiddenCount: 100 }), -3);
    expect(estimateClass(input).estimate.signal).toBe(false);
    // The hits outrank the misses, and are the minority.
    expect(estimateClass(reviewTopRows(input, 100, 300)).estimate.signal).toBe(true);
  });

  test('show a signal if all 60 of them are hits', () => {
    const input = reviewTopRows(simulateScores({ knownCount: 5, separation: 6 }), 300, 60);
    expect(input.verdicts.filter(({ label }) => label === 1)).toHaveLength(60);
    expect(estimateClass(input).estimate.signal).toBe(true);
    expect(estimateClass(input).estimate.tooFewKnown).toBeUndefined();
  });

  test('show no signal in uninformative scores, however many hits there are', () => {
    for (let seed = 0; seed < 20; seed++) {
      const hiddenCount = Math.round(100 + 800 * seedrandom(`hidden ${seed}`)());
      const input = reviewTopRows(
        simulateScores({ knownCount: 5, separation: 0, hiddenCount, seed }),
        hiddenCount,
        300,
      );
      expect(estimateClass(input).estimate.signal).toBe(false);
    }
  });

  test('give no count and lift no cap while they are few', () => {
    const { estimate, probabilities } = calibrate(
      reviewTopRows(simulateScores({ knownCount: 2, separation: 6 }), 300, 3),
    );
    expect(estimate).toMatchObject({ certainty: 'unknown', tooFewKnown: true });
    expect(Math.max(...probabilities)).toBeLessThanOrEqual(0.5 + 1e-6);
  });
});

test.each([2, 5])('%i known rows still give an untied ranking', async (knownCount) => {
  const { scores, open, of, summary } = await labelSimulatedTable(
    simulateTable({ known: [knownCount], gap: 7, unlabeled: 500 }),
  );
  const top = open.toSorted((a, b) => scores.score[b] - scores.score[a]).slice(0, 50);
  expect(new Set(top.map((row) => scores.score[row])).size).toBe(50);
  expect(new Set(top).intersection(new Set(of('positive'))).size).toBeGreaterThanOrEqual(45);
  expect(summary.guesses).toEqual({ positive: 0, negative: 0, undecided: 500 });
});
