import { describe, expect, it } from 'vitest';
import { computeBestPeerAp, formatResults } from '../bench/quality/format-results.ts';
import { checkClaims } from '../bench/quality/measure-ranking.ts';
import { computeMissedArea } from '../bench/quality/measure-review.ts';

function createProblem(kind, apByPeer) {
  return { name: kind, group: 'text', kind, peers: apByPeer && { apByPeer, supervisedAp: 0.9 } };
}

/** 200 rows by descending score. Rows 0 to 19 and 180 to 199 are positive. The first `guessCount` are guessed positive. */
function createRows(guessCount) {
  return Array.from({ length: 200 }, (_, index) => ({
    score: -index,
    truth: Number(index < 20 || index >= 180),
    isGuessedPositive: index < guessCount,
  }));
}

describe('the quality benchmark', () => {
  it.each([
    ['no rounds', [], 0.5],
    ['a random order', [10, 10, 10], 0.5],
    ['every hit in the first round', [100, 0, 0], 0.05],
    ['no hit in the first half', [0, 0, 0, 0, 0], 0.75],
  ])('computes the area above the recall curve for %s', (_, hitCounts, expected) => {
    expect(computeMissedArea(hitCounts, 100, 0.1)).toBeCloseTo(expected, 12);
  });

  it('accepts true claims', () => {
    const summary = { signal: true, hidden: { low: 15, high: 40 }, top: [{ rows: 100, precision: 0.49 }] };
    expect(checkClaims(summary, createRows(26))).toEqual({
      isCovered: true,
      logWidth: Math.log(45 / 20),
      isTopOversold: false,
      hasBadGuesses: false,
      recall: 0.5,
    });
  });

  it('detects false claims', () => {
    const summary = { signal: true, hidden: { low: 15, high: 39 }, top: [{ rows: 100, precision: 0.51 }] };
    const expected = { isCovered: false, isTopOversold: true, hasBadGuesses: true };
    expect(checkClaims(summary, createRows(27))).toMatchObject(expected);
  });

  it('selects the best peer for each kind of table, not for each problem', () => {
    const problems = [
      createProblem('text', { forests: 0.1, logistic: 0.5 }),
      createProblem('text', { forests: 0.4, logistic: 0.3 }),
      createProblem('screening', { forests: 0.7, logistic: 0.2 }),
    ];
    expect(computeBestPeerAp(problems)).toBeCloseTo((0.5 + 0.3 + 0.7) / 3, 12);
  });

  it('keeps a refused problem in the ranking, and omits it from the claims', () => {
    const problem = createProblem('text', { logistic: 0.4 });
    const claims = { isCovered: true, logWidth: Math.log(3), isTopOversold: false, hasBadGuesses: false, recall: 0.5 };
    const rankings = [
      { problem, ap: 0.9, claims },
      { problem, ap: 0.1, claims: null },
    ];
    const markdown = formatResults(rankings, [], false);
    expect(markdown).toContain('| Text | 2 | 1 | 0.500 | 0.400 | 0.900 | 20% |');
    expect(markdown).toContain('| Text | 1 | 100% | 3.0 | 0% | 0% | 50% |');
  });

  it('omits the comparison if a problem of the group has no peer results', () => {
    const rankings = [{ logistic: 0.4 }, null].map((apByPeer) => ({
      problem: createProblem('text', apByPeer),
      ap: 0.5,
      claims: null,
    }));
    expect(formatResults(rankings, [], false)).toContain('| Text | 2 | 2 | 0.500 |  |  |  |');
  });
});
