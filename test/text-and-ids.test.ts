import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { label, predict } from '../dist/index.js';
import { parseModel } from '../src/model/format/parse.ts';
import { computeExactAuc, measureAuc } from './helpers/simulate.ts';
import { DAY_MS, generateTable, START_TIME_MS } from './helpers/synthetic-cells.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { generateDocument, spellWord } from './helpers/text-corpus.ts';

const { path } = createTemporaryDirectory();

const runLabel = ({ rows }, options = {}) => label(rows, { label: 'label', workers: 1, ...options });

test('word order counts, in the table and in new rows', async () => {
  const generateRow = (isPositive, { words }) => ({
    note: [...words(3), isPositive ? 'dog bites man' : 'man bites dog', ...words(3)].join(' '),
  });
  const [table, fresh] = [1, 2].map((seed) => generateTable(generateRow, { rows: 800, known: 30, seed }));
  const { scores, model } = await runLabel(table);
  expect(measureAuc(scores.score, table)).toBeGreaterThan(0.95);
  expect(measureAuc((await predict(fresh.rows, { model, workers: 1 })).scores.score, fresh)).toBeGreaterThan(0.95);
});

test('a word that the known rows have only in their bodies counts in a title', async () => {
  const table = generateTable(
    (_, { below }) => {
      const sampleText = (length) => Array.from({ length }, () => spellWord(below(400))).join(' ');
      return { title: sampleText(6), body: sampleText(20) };
    },
    { rows: 1_000, known: 40 },
  );
  for (const [row, values] of table.rows.entries())
    if (table.truth[row]) values[values.label || row % 2 ? 'body' : 'title'] += ' zyxwv';
  const { scores } = await runLabel(table);
  const open = table.open.filter((row) => !table.rows[row].body.includes('zyxwv'));
  expect(measureAuc(scores.score, { ...table, open })).toBeGreaterThan(0.85);
});

test('rows that share no word with the known rows rank by the words of their topic', async () => {
  const table = generateTable(
    (isPositive, generator) => ({
      body: generateDocument(isPositive ? 0 : 1 + generator.below(9), generator, 1).title,
    }),
    { rows: 1_500, known: 2 },
  );
  const knownWords = new Set(table.rows.flatMap((row) => (row.label ? row.body.split(' ') : [])));
  const open = table.open.filter((row) => !table.rows[row].body.split(' ').some((word) => knownWords.has(word)));
  expect(measureAuc((await runLabel(table)).scores.score, { ...table, open })).toBeGreaterThan(0.97);
});

/** Each day, two of the airports close, and all their flights are positive. No airport and no day is worse than another. */
function generateFlights(seed: number, dayCount = 40) {
  return generateTable(
    (isPositive, { below, normal }) => {
      const day = below(dayCount);
      const airport = (7 * day + (isPositive ? below(2) : 2 + below(98))) % 100;
      return { airport: `A${100 + airport}`, at: new Date(START_TIME_MS + day * DAY_MS), distance: normal() };
    },
    { rows: 5_000, share: 0.08, known: 200, seed },
  );
}

test('an id on one day is learnt, and the saved model keeps it', async () => {
  const [table, fresh] = [1, 2].map((seed) => generateFlights(seed, 100));
  const { scores, summary } = await runLabel(table, { saveModel: path('flights'), keepRareValues: true });
  expect(summary.columns.read.map(({ how }) => how).join()).toMatch(/also combined with/);
  expect(measureAuc(scores.score, table)).toBeGreaterThan(0.75);
  const predicted = await predict(fresh.rows, { model: path('flights'), workers: 1 });
  expect(measureAuc(predicted.scores.score, fresh)).toBeGreaterThan(0.75);

  const content = JSON.parse(readFileSync(path('flights'), 'utf8').split('\n')[1]);
  content.encoding.find((field) => field.interactions).interactions[0].keys[0].field = 3;
  expect(() => parseModel(JSON.stringify(content), 3)).toThrow(/interactions.0.keys/);
});

test('two ids are combined only if the known rows share their pairs', async () => {
  const describeColumns = async (hasPairs: boolean) => {
    const table = generateTable(
      (isPositive, { below }) => {
        const sender = below(150);
        return { sender: `s${sender}`, receiver: `r${isPositive && hasPairs ? (sender * 7) % 150 : below(150)}` };
      },
      { rows: 4_000, known: 200 },
    );
    const { scores, summary } = await runLabel(table);
    return { auc: measureAuc(scores.score, table), how: summary.columns.read.map(({ how }) => how).join() };
  };
  expect((await describeColumns(true)).auc).toBeGreaterThan(0.8);
  expect((await describeColumns(false)).how).not.toMatch(/combined/);
});

test('a combination with a time does not rank down the rows whose labels lag', async () => {
  const table = generateTable(
    (isPositive, { below, normal }) => {
      const day = below(120);
      const region = isPositive ? Math.floor(day / 7) % 2 : below(2);
      return {
        region: ['north', 'south'][region],
        at: new Date(START_TIME_MS + day * DAY_MS),
        x: normal() + 3 * +isPositive,
      };
    },
    { rows: 5_000, share: 0.15, known: 500 },
  );
  const isRecent = (row) => +table.rows[row].at >= START_TIME_MS + 90 * DAY_MS;
  for (const [row, values] of table.rows.entries()) if (isRecent(row)) values.label = 0;
  const { scores } = await runLabel(table);
  const hidden = [...table.rows.keys()].filter((row) => table.truth[row] && !table.rows[row].label);
  expect(
    computeExactAuc(
      scores.score,
      hidden.filter(isRecent),
      hidden.filter((row) => !isRecent(row)),
    ),
  ).toBeGreaterThan(0.35);
});

test('copies of the known rows do not become topics, which would lower the count', async () => {
  const table = generateTable(
    (isPositive, generator) => generateDocument(isPositive ? 0 : 1 + generator.below(9), generator, 0.12),
    { rows: 1_500, known: 30 },
  );
  const copies = table.rows.flatMap((row) =>
    row.label ? ['.', '!'].map((end) => ({ ...row, title: row.title + end, body: row.body + end })) : [],
  );
  const { summary } = await runLabel({ rows: [...table.rows, ...copies] });
  expect(summary.classes[0].hidden.high).toBeGreaterThanOrEqual(table.open.filter((row) => table.truth[row]).length);
});
