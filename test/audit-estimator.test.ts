import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { buildAuditSample } from '../src/estimation/audit/lines.ts';
import { estimateTotal, projectVerdictCount } from '../src/estimation/audit/total.ts';
import { allocateAudit } from '../src/review/samplers/audit.ts';
import { sampleByRank } from '../src/review/samplers/systematic.ts';

const ROW_COUNT = 2_000;
const computeMean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
const contains = ({ low, high }, count) => low <= count && count <= high;
const computeSteepRate = (rank) => 0.01 + 0.9 / (1 + Math.exp((rank - 200) / 40));

/** Ranked rows that are positive at `getTrueRate(rank)`, while the model believes `computeSteepRate`. */
function createAudit(seed, getTrueRate = computeSteepRate) {
  const random = seedrandom(`audit ${seed}`);
  const truth = Array.from({ length: ROW_COUNT }, (_, rank) => random() < getTrueRate(rank));
  let candidates = truth.map((_, row) => ({ row, index: row, probability: computeSteepRate(row), weight: 1 }));
  const [verdicts, unsure] = [[], []];
  let round = 0;
  const record = (queries, isUnsure = (_query) => false) => {
    round++;
    for (const { row, chance, draw } of queries) {
      const query = { row, chance, draw, round };
      if (isUnsure(query)) unsure.push(query);
      else verdicts.push({ ...query, label: Number(truth[row]) });
    }
    const queried = new Set(queries.map(({ row }) => row));
    candidates = candidates.filter(({ row }) => !queried.has(row));
  };
  return {
    truth,
    total: truth.filter(Boolean).length,
    chooseTop: (count) => record(candidates.slice(0, count).map(({ row }) => ({ row, chance: 1 }))),
    draw(count, isUnsure) {
      const earlier = { verdictCount: verdicts.length, hitCount: verdicts.filter(({ label }) => label).length };
      record(sampleByRank(candidates, allocateAudit(candidates, count, earlier), random()), isUnsure);
    },
    getSample: (unlabeledCount = ROW_COUNT) =>
      buildAuditSample(verdicts, { open: [], unsure, unlabeledCount }, (label) => label === 1),
  };
}

const repeat = (count, run) => Array.from({ length: count }, (_, seed) => run(seed));

describe.each([
  ['right', computeSteepRate],
  ['wrong about a third of the class', (rank) => (rank > 1_500 ? 0.2 : computeSteepRate(rank))],
  ['useless', () => 0.15],
])('with a model that is %s', (_, getTrueRate) => {
  test('the interval covers the total when the audit stops as soon as its margin is met', () => {
    const results = repeat(120, (seed) => {
      const audit = createAudit(seed, getTrueRate);
      do audit.draw(50);
      while (projectVerdictCount(audit.getSample(), 0.25) !== 0);
      const interval = estimateTotal(audit.getSample());
      expect(interval.high).toBeLessThanOrEqual(1.25 * interval.estimate);
      expect(interval.low).toBeGreaterThanOrEqual(0.75 * interval.estimate);
      return contains(interval, audit.total);
    });
    // 0.86 is 1.5 standard errors below 0.9.
    expect(computeMean(results)).toBeGreaterThanOrEqual(0.86);
  });

  test('rounds of chosen and of drawn rows give an unbiased total', () => {
    const results = repeat(150, (seed) => {
      const audit = createAudit(seed, getTrueRate);
      audit.chooseTop(60);
      audit.draw(80);
      audit.chooseTop(40);
      audit.draw(120);
      const interval = estimateTotal(audit.getSample());
      return { ratio: interval.estimate / audit.total, isCovered: contains(interval, audit.total) };
    });
    expect(Math.abs(computeMean(results.map(({ ratio }) => ratio)) - 1)).toBeLessThan(0.04);
    expect(computeMean(results.map(({ isCovered }) => isCovered))).toBeGreaterThanOrEqual(0.86);
  });
});

test('the quartiles of the projected verdicts are within a factor of 1.7 of those that the margin takes', () => {
  const ratios = repeat(20, (seed) => {
    const audit = createAudit(seed);
    audit.draw(100);
    const projected = projectVerdictCount(audit.getSample(), 0.15);
    let count = 0;
    for (; projectVerdictCount(audit.getSample(), 0.15) !== 0; count += 25) audit.draw(25);
    return (100 + projected) / (100 + count);
  }).sort((a, b) => a - b);
  expect(ratios[5]).toBeGreaterThan(1 / 1.7);
  expect(ratios[14]).toBeLessThan(1.7);
});

test.each([true, false])('the interval covers the total if the unsure verdicts are all %s', (outcome) => {
  const results = repeat(100, (seed) => {
    const audit = createAudit(seed);
    audit.draw(300, ({ row }) => audit.truth[row] === outcome && row % 3 === 0);
    return contains(estimateTotal(audit.getSample()), audit.total);
  });
  expect(computeMean(results)).toBeGreaterThanOrEqual(0.9);
});

test('chosen rows prove only their own hits', () => {
  const audit = createAudit(1);
  audit.chooseTop(100);
  const hitCount = audit.truth.slice(0, 100).filter(Boolean).length;
  expect(estimateTotal(audit.getSample())).toMatchObject({ low: hitCount, high: hitCount + ROW_COUNT - 100 });
});

test('a verdict on every row gives the exact total', () => {
  const audit = createAudit(1);
  audit.draw(500);
  audit.draw(ROW_COUNT - 500);
  expect(estimateTotal(audit.getSample())).toEqual({ estimate: audit.total, low: audit.total, high: audit.total });
});

test('a sample says nothing about rows that the table gained later', () => {
  const audit = createAudit(1);
  audit.draw(300);
  const { low, high } = estimateTotal(audit.getSample());
  expect(estimateTotal(audit.getSample(ROW_COUNT + 1))).toMatchObject({ low, high: high + 1 });
  expect(estimateTotal(audit.getSample(ROW_COUNT + 500)).high).toBeGreaterThan(high + 500);
  expect(estimateTotal(audit.getSample(ROW_COUNT - 40))).toMatchObject({ low: low - 40, high });
});

test.each([1, 10])('%i hits that were drawn from the top rows say nothing about the rows below them', (drawCount) => {
  const [population, topCount] = [2_400, 23 * drawCount];
  const verdicts = Array.from({ length: drawCount }, (_, index) => ({
    row: index,
    label: 1,
    round: 1,
    chance: drawCount / topCount,
    draw: { rank: 23 * index + 11, population, maxWeight: 20_000 },
  }));
  const sample = buildAuditSample(verdicts, { open: [], unsure: [], unlabeledCount: population }, () => true);
  const { low, high } = estimateTotal(sample);
  expect(low).toBeLessThanOrEqual(topCount);
  expect(high).toBeGreaterThan(topCount);
});
