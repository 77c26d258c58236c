import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { label } from '../dist/index.js';
import { formatCountRange, formatEstimate, formatPercentRange } from '../src/format-text.ts';
import {
  addToHistograms,
  createHistograms,
  listRankedGroups,
  mergeHistograms,
  sumRowGroups,
} from '../src/scoring/histograms.ts';
import { takeFirstRows } from '../src/summary/expectation.ts';
import { runCli, runForSummary } from './helpers/cli.ts';
import { formatCsv, generateProblem } from './helpers/tables.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords, writeRecords } from './helpers/verdicts.ts';

const { path, write } = createTemporaryDirectory();

describe('the score histogram', () => {
  // Rare positives: nine rows in ten have a probability under 0.005.
  const random = seedrandom('tally');
  const probability = Float32Array.from({ length: 200_000 }, () => 10 ** (-7 * random() ** 0.5));
  const buildRankedGroups = (size) => {
    const total = createHistograms(1);
    for (let first = 0; first < probability.length; first += size) {
      const block = probability.subarray(first, first + size);
      const part = createHistograms(1, [total[0].top.threshold]);
      addToHistograms(part, {
        score: [block],
        probability: [block],
        guess: Int16Array.from(block, (p) => (p < 0.15 ? 0 : -1)),
      });
      mergeHistograms(total, part, first);
    }
    return listRankedGroups(total[0]);
  };

  test('does not depend on the block size', () => {
    expect(buildRankedGroups(777)).toEqual(buildRankedGroups(probability.length));
  });

  test('gives the hits of any number of top rows, and those left below them', () => {
    const [groups, sorted] = [buildRankedGroups(50_000), probability.toSorted().reverse()];
    const sum = (values) => values.reduce((a, b) => a + b, 0);
    for (const count of [1, 697, 1_001, 5_000, 40_000, 100_000]) {
      const { rows, expected } = sumRowGroups(takeFirstRows(groups, count));
      expect(rows).toBe(count);
      expect(expected / sum(sorted.subarray(0, count))).toBeCloseTo(1, 2);
      expect((sumRowGroups(groups).expected - expected) / sum(sorted.subarray(count))).toBeCloseTo(1, 1);
    }
  });
});

describe('a printed range', () => {
  test.each([
    [3051, { low: 1466, high: 5493 }, '3,100', '1,400 to 5,500'],
    [367, { low: 352, high: 381 }, '367', '352 to 381'],
    [0, { low: 0, high: 0 }, '0', '0'],
  ])('rounds %d to the precision of %j', (estimate, range, expectedEstimate, parseEndpoints) => {
    expect([formatEstimate(estimate, range), formatCountRange(range)]).toEqual([expectedEstimate, parseEndpoints]);
  });

  test('contains the exact range, and never exceeds the row count', () => {
    const random = seedrandom('ranges');
    const parseEndpoints = (text) => text.match(/[\d.,]+/g).map((end) => Number(end.replaceAll(',', '')));
    for (let trial = 0; trial < 2_000; trial++) {
      const [low, high] = [random(), random()].map((part) => part ** 8).sort((a, b) => a - b);
      const percents = parseEndpoints(formatPercentRange({ low, high }));
      expect(percents[0] <= 100 * low && 100 * high <= percents.at(-1) && percents.at(-1) <= 100).toBe(true);
      const [minCount, maxCount] = [low, high].map((part) => Math.round(15_900 * part));
      const counts = parseEndpoints(formatCountRange({ low: minCount, high: maxCount }, 15_900));
      expect(counts[0] <= minCount && maxCount <= counts.at(-1) && counts.at(-1) <= 15_900).toBe(true);
    }
  });
});

test('the intervals of AUC, precision and recall cover the true values', async () => {
  const coverageCounts = { auc: 0, precision: 0, recall: 0 };
  const trialCount = 12;
  let width = 0;
  for (let seed = 0; seed < trialCount; seed++) {
    const { rows, truth } = generateProblem({
      rows: 600,
      known: 60,
      share: [0.1, 0.3][seed % 2],
      gap: 1.2 + 0.4 * (seed % 3),
      seed,
    });
    const { summary, scores } = await label(rows, { label: 'label', workers: 1 });
    const [{ aucRange, top, hidden, atMost }] = summary.classes;
    const order = [...rows.keys()].filter((row) => !rows[row].label).sort((a, b) => scores.score[b] - scores.score[a]);
    const ranks = order.flatMap((row, rank) => (truth[row] ? rank : []));
    const hits = ranks.filter((rank) => rank < 100).length;
    const inversions = ranks.reduce((sum, rank, index) => sum + rank - index, 0);
    const countCovered = ({ low, high }, value) => Number(low <= value && value <= high);
    coverageCounts.auc += countCovered(aucRange, 1 - inversions / ranks.length / (order.length - ranks.length));
    coverageCounts.precision += countCovered(top[1].ranges.precision, hits / 100);
    coverageCounts.recall += countCovered(top[1].ranges.recall, hits / ranks.length);
    width += (aucRange.high - aucRange.low) / trialCount;
    expect(atMost).toBeGreaterThanOrEqual(hidden.high);
    expect(summary.classes[0]).not.toHaveProperty('bands');
  }
  for (const [name, count] of Object.entries(coverageCounts)) expect(count, name).toBeGreaterThanOrEqual(9);
  expect(width).toBeLessThan(0.2);
});

test.each([
  ['is_fraud', [1, 0], 'fraud'],
  ['isChurned', ['Y', 'N'], 'Churned'],
  ['status', ['chargeback', null], 'chargeback'],
  ['attack', ['confirmed', null], 'attack'],
  ['Label', [true, false], undefined],
  ['y', ['yes', null], undefined],
  ['diagnosis', [7, null], undefined],
])('a column %j with the values %j gives the class noun %j', async (name, [yes, no], word) => {
  const rows = generateProblem({ rows: 60, known: 10 }).rows.map(({ x, label }) => ({ x, [name]: label ? yes : no }));
  const { summary } = await label(rows, { label: name, workers: 1, iterations: 2 });
  expect(summary.classes[0].word).toBe(word);
});

test('for an uncertain count, the review command is printed on one line with shell quoting', async () => {
  const column = `it's "$HOME" or not, in a name so long that any other line would be wrapped`;
  const { rows } = generateProblem({ rows: 3000, share: 0.05, gap: 1 });
  const input = write(
    'my rows.jsonl',
    rows.map(({ label, ...row }) => JSON.stringify({ ...row, [column]: label })).join('\n'),
  );
  const { stderr } = await runCli(['label', input, '-l', column, '--exclude', 'noise', '--top', '1']);
  const [, words] = /^ +halflit (.*)$/m.exec(stderr);
  expect(
    String(execFileSync('sh', ['-c', `printf '%s\\n' ${words}`]))
      .trimEnd()
      .split('\n'),
  ).toEqual(['review', input, '--label', column, '--exclude', 'noise', '--verdicts', 'review.csv']);
});

test('the summary and the report list the column readings and the groups of the known rows', async () => {
  const random = seedrandom('notes');
  const words = ['paid', 'late', 'card', 'call', 'sent', 'note', 'back', 'shop', 'week', 'home'];
  const { rows, truth } = generateProblem();
  const rowsWithText = rows.map(({ x, city, label }, index) => ({
    x,
    memo: [
      ...Array.from({ length: 6 }, () => words[Math.floor(10 * random())]),
      truth[index] ? 'voucher' : 'rent',
    ].join(' '),
    city,
    owner: label ? `k${index % 8}` : `u${index % 90}`,
    label,
  }));
  const args = ['label', write('noted.csv', formatCsv(rowsWithText)), '-l', 'label', '--group', 'owner'];
  const { columns, labels } = await runForSummary(args);
  expect(columns.read.map(({ name, as }) => [name, as])).toEqual([
    ['x', 'number'],
    ['memo', 'text'],
    ['city', 'category'],
  ]);
  expect(labels.group).toEqual({ name: 'owner', from: 'group', known: 8 });
  const { stderr } = await runCli([...args, '--report', path('noted.html')]);
  expect(stderr).toMatch(/^Read as +memo: text, by its words and word pairs$/m);
  expect(stderr).toContain('come from 8 values of "owner"');
  const page = readFileSync(path('noted.html'), 'utf8');
  expect(page).toContain('come from 8 values of “owner”');
  expect(page).toMatch(/memo<\/bdi> <b><bdi>voucher/);
});

test('reviewed rows are counted separately from the known and the unlabeled ones', async () => {
  const { rows, truth } = generateProblem();
  const args = [write('reviewed.csv', formatCsv(rows)), '-l', 'label', '--verdicts', path('verdicts.csv')];
  await runForSummary(['review', ...args, '--next', '150']);
  const answers = readRecords(path('verdicts.csv')).map((line) => ({
    ...line,
    verdict: truth[line.pu_row - 1] ? 'yes' : 'no',
  }));
  writeRecords(path('verdicts.csv'), answers);
  const hits = answers.filter(({ verdict }) => verdict === 'yes').length;
  const { labels, classes } = await runForSummary(['label', ...args, '--report', path('reviewed.html')]);
  expect(labels).toMatchObject({ known: 40, unlabeled: 210, reviewed: { rows: 150, hits } });
  const histogramTotals = Object.values(classes[0].histogram).map((bins) => bins.reduce((sum, count) => sum + count));
  expect([classes[0].hits, ...histogramTotals]).toEqual([hits, 40, 210]);
  const page = readFileSync(path('reviewed.html'), 'utf8');
  expect(page).toContain(`150 rows reviewed, with ${hits} hits`);
  expect(page).toContain('among the 210 unchecked rows');
});
