import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { label } from '../dist/index.js';
import { runForSummary } from './helpers/cli.ts';
import { fillOpenVerdicts } from './helpers/review.ts';
import { createRowRunner } from './helpers/run-on-rows.ts';
import { measureAuc } from './helpers/simulate.ts';
import { type CellGenerator, generateTable } from './helpers/synthetic-cells.ts';
import { formatCsv } from './helpers/tables.ts';
import { generateDocument } from './helpers/text-corpus.ts';

const { path, write, runOnRows } = createRowRunner();

const readScores = (output): number[] => output.map((row) => Number(row.pu_score));

const GENERATORS: Record<string, (isPositive: boolean, generator: CellGenerator) => object> = {
  numbers: (isPositive, { normal }) => ({ a: normal() + 4 * +isPositive, b: normal() - 4 * +isPositive, c: normal() }),
  categories: (isPositive, { oneOf }) => ({
    color: isPositive ? 'red' : oneOf(['blue', 'green', 'grey']),
    shape: isPositive ? 'round' : oneOf(['flat', 'long', 'round']),
    size: oneOf(['small', 'large']),
  }),
  text: (isPositive, generator) => generateDocument(isPositive ? 0 : 1 + generator.below(9), generator),
  addresses: (isPositive, { below }) => ({
    address: `10.${isPositive ? '9.77' : `${below(8)}.${below(200)}`}.${below(256)}`,
  }),
};

describe('one known row', () => {
  test.each(Object.keys(GENERATORS))('ranks %s, and so does the saved model, but neither guesses', async (kind) => {
    const table = generateTable(GENERATORS[kind], { rows: 800, known: 1 });
    const { summary, output } = await runOnRows('label', table.rows, '--save-model', path('model'));
    expect(measureAuc(readScores(output), table)).toBeGreaterThan(0.9);
    expect(summary.classes[0].signal).toBe(false);
    expect(new Set(table.open.map((row) => output[row].pu_guess))).toEqual(new Set(['undecided']));
    expect(summary.warnings.join()).not.toMatch(/--keep-rare-values/);

    const fresh = generateTable(GENERATORS[kind], { rows: 400, known: 0, seed: 2 });
    const predicted = await runOnRows('predict', fresh.rows, '--model', path('model'));
    expect(measureAuc(readScores(predicted.output), fresh)).toBeGreaterThan(0.8);
    expect(new Set(predicted.output.map((row) => row.pu_guess))).toEqual(new Set(['undecided']));
  });

  test('ranks a table that is larger than the sample', async () => {
    const table = generateTable(GENERATORS.addresses, { rows: 12_000, share: 0.02, known: 1 });
    const { scores } = await label(table.rows, { label: 'label', workers: 1 });
    expect(measureAuc(scores.score, table)).toBeGreaterThan(0.95);
  });

  test('can be given as one id, and be explained and reported', async () => {
    const table = generateTable(
      (isPositive, generator, row) => ({ id: `r${row}`, ...GENERATORS.numbers(isPositive, generator) }),
      { rows: 300, known: 1 },
    );
    const input = write('ids.csv', formatCsv(table.rows.map(({ label: _, ...row }) => row)));
    const known = write('known.csv', `id\nr${table.rows.findIndex((row) => row.label)}\n`);
    const options = [
      '--known',
      known,
      '--id',
      'id',
      '-o',
      path('explained.csv'),
      '--explain',
      '--report',
      path('report.html'),
    ];
    const summary = await runForSummary(['label', input, ...options]);
    expect(summary.labels.known).toBe(1);
    expect(summary.classes[0].tooFewKnown).toBe(true);
    expect(readFileSync(path('explained.csv'), 'utf8')).toMatch(/,"?[ab] = /);
    expect(readFileSync(path('report.html'), 'utf8')).not.toMatch(/NaN%|>NaN/);
  });

  test('gets a warning if the saved model has to omit the id that it ranks by', async () => {
    const { rows } = generateTable((isPositive, { below }) => ({ device: isPositive ? 'd7777' : `d${below(250)}` }), {
      rows: 5_000,
      share: 0.004,
      known: 1,
    });
    const getWarnings = async (...options) =>
      (await runOnRows('label', rows, '--save-model', path('model'), ...options)).summary.warnings.join();
    expect(await getWarnings()).toMatch(/ranks unlike this run.*--keep-rare-values/);
    expect(await getWarnings('--keep-rare-values')).not.toMatch(/ranks unlike/);
  });
});

test('a review recovers from a known row that is unlike its class', async () => {
  const table = generateTable(
    (isPositive, generator) => generateDocument(isPositive ? 0 : 1 + generator.below(9), generator),
    { rows: 600, share: 0.25, known: 0 },
  );
  table.rows[table.truth.indexOf(false)].label = 1;
  const input = write('papers.csv', formatCsv(table.rows));
  const hitCounts: number[] = [];
  let hasSignal = false;
  for (let round = 0; round < 7; round++) {
    const { classes } = await runForSummary([
      'review',
      input,
      '--label',
      'label',
      '--verdicts',
      path('review.csv'),
      '--next',
      '40',
    ]);
    hasSignal = classes[0].signal;
    let hitCount = 0;
    fillOpenVerdicts(path('review.csv'), (row) => {
      const isHit = table.truth[row];
      hitCount += +isHit;
      return isHit ? 'yes' : 'no';
    });
    hitCounts.push(hitCount);
  }
  const first = hitCounts.findIndex(Boolean);
  expect(first, String(hitCounts)).toBeLessThan(3);
  expect(hitCounts[first + 2], String(hitCounts)).toBeGreaterThanOrEqual(32);
  expect(hasSignal).toBe(true);
});
