import { existsSync, readFileSync, statSync } from 'node:fs';
import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { label, loadModel, review } from '../dist/index.js';
import { runCli, runExpectingError, runForSummary } from './helpers/cli.ts';
import { fillOpenVerdicts } from './helpers/review.ts';
import { simulateTable } from './helpers/simulate.ts';
import { formatCsv, generateProblem, parseCsv } from './helpers/tables.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords } from './helpers/verdicts.ts';

const { path, write } = createTemporaryDirectory();
const { rows, truth } = generateProblem({ rows: 800, known: 30, share: 0.08 });
const input = write('table.csv', formatCsv(rows));
const hiddenCount = rows.filter((row, index) => truth[index] && !row.label).length;
const getTrueVerdict = (row) => (truth[row] ? 'yes' : 'no');
const buildReviewArgs = (name, ...extraArgs) => [
  'review',
  input,
  '--label',
  'label',
  '--verdicts',
  path(name),
  ...extraArgs,
];
const readRowIndices = (name) => readRecords(path(name)).map(({ pu_row }) => pu_row - 1);

describe('the command', () => {
  test('creates the verdict file, is idempotent, and appends queries up to --next', async () => {
    const first = await runForSummary(buildReviewArgs('a.csv', '--next', '20'));
    expect(first.review).toMatchObject({ round: 1, verdicts: 0, open: 20, added: 20, hidden: first.classes[0].hidden });
    const [bytes, { mtimeMs }] = [readFileSync(path('a.csv')), statSync(path('a.csv'))];
    const second = await runForSummary(buildReviewArgs('a.csv', '--next', '20'));
    const reviewers = [{ ...first.review.reviewers[0], added: 0 }];
    expect(second).toEqual({ ...first, review: { ...first.review, added: 0, reviewers } });
    expect([readFileSync(path('a.csv')), statSync(path('a.csv')).mtimeMs]).toEqual([bytes, mtimeMs]);

    const queriedRows = readRowIndices('a.csv');
    fillOpenVerdicts(path('a.csv'), (row) =>
      row === queriedRows[0] ? 'unsure' : queriedRows.indexOf(row) < 8 ? getTrueVerdict(row) : undefined,
    );
    const { review, labels } = await runForSummary(buildReviewArgs('a.csv', '--next', '20'));
    expect(review).toMatchObject({ round: 2, verdicts: 7, unsure: 1, open: 20, added: 8 });
    expect(labels.unlabeled).toBe(770 - 7);
    expect(readRowIndices('a.csv').slice(0, 20)).toEqual(queriedRows);
    expect(new Set(readRowIndices('a.csv').filter((row) => !rows[row].label)).size).toBe(28);
    expect(readRecords(path('a.csv'))[0]).toMatchObject({
      pu_reasons: expect.stringMatching(/^(x|y|city) = /),
      pu_resembles: expect.stringMatching(/^row \d+$/),
    });
  });

  test('finds the hidden rows, and reports the recall target as reached only when true recall meets it', async () => {
    const reached = [];
    for (let round = 0; round < 6; round++) {
      const { review } = await runForSummary(buildReviewArgs('b.csv', '--next', '30', '--recall', '0.8'));
      if (review.recall.reached) expect(review.hits).toBeGreaterThanOrEqual(0.8 * hiddenCount);
      reached.push(review.recall.reached);
      const hits = fillOpenVerdicts(path('b.csv'), getTrueVerdict).filter(({ verdict }) => verdict === 'yes').length;
      if (round === 0) expect(hits).toBeGreaterThanOrEqual(Math.floor(review.expected.low));
      if (round === 2) expect(hits).toBeGreaterThanOrEqual(0.95 * hiddenCount);
    }
    // After round 2 recall is nearly 1, but the hit rate is still too high to stop.
    expect([reached[1], reached[2], reached[5]]).toEqual([false, false, true]);
    const { stderr } = await runCli(buildReviewArgs('b.csv', '--next', '0', '--recall', '0.8'));
    expect(stderr).toMatch(/180 rows reviewed.*The target of 80% is\s+reached.*halflit label .*--verdicts/s);
    // New rows are unreviewed, so the model's prior for them must still include positives.
    const { model } = await label(input, { label: 'label', verdicts: path('b.csv'), workers: 1 });
    expect(model.score({ x: 3, y: -3, noise: 0, city: 'Oslo' }).probability).toBeGreaterThan(0.8);
  });

  test('queries the same rows on any number of workers, and for any format of input', async () => {
    await runForSummary(buildReviewArgs('one.csv', '--workers', '1'));
    await review(rows, { label: 'label', verdicts: path('three.csv'), workers: 3 });
    expect(readRowIndices('three.csv')).toEqual(readRowIndices('one.csv'));
  });

  test('can query every row of a small table', async () => {
    const small = generateProblem({ rows: 60, known: 15 });
    const options = { label: 'label', verdicts: path('small.csv'), next: 100, workers: 1 };
    expect((await review(small.rows, options)).questions).toHaveLength(45);
    fillOpenVerdicts(options.verdicts, (row) => (small.truth[row] ? 'yes' : 'no'));
    const { summary } = await review(small.rows, options);
    expect(summary.review).toMatchObject({ open: 0, hidden: { high: 0 }, recall: { low: 1, reached: true } });
    const { scores } = await label(small.rows, { label: 'label', verdicts: options.verdicts, workers: 1 });
    expect(scores.guess).toEqual(small.truth.map((hit) => (hit ? 'positive' : 'negative')));
  });

  test.each([
    [['--next', '1.5'], '--next must be a whole number from 0 to 1,000'],
    [['--recall', '90'], '--recall must be above 0 and at most 1, such as 0.9'],
    [['--verdicts', input], 'is both the verdict file and an input'],
  ])('rejects %j', async (flags, message) => {
    expect(await runExpectingError(buildReviewArgs('never.csv', ...flags))).toContain(message);
    expect(existsSync(path('never.csv'))).toBe(false);
  });
});

describe('label --verdicts', () => {
  const buildLabelArgs = (name, ...extraArgs) => [
    'label',
    input,
    '--label',
    'label',
    '--verdicts',
    path(name),
    ...extraArgs,
  ];

  test('keeps each verdict as the guess, even against the scores, and counts as review does', async () => {
    await runForSummary(buildReviewArgs('c.csv'));
    const [top] = readRowIndices('c.csv');
    const records = fillOpenVerdicts(path('c.csv'), (row) => (row === top ? 'no' : getTrueVerdict(row)));
    const summary = await runForSummary(buildLabelArgs('c.csv', '-o', path('scored.csv')));
    const scored = parseCsv(readFileSync(path('scored.csv')));
    expect(records.map(({ pu_row }) => scored[pu_row - 1].pu_guess)).toEqual(
      records.map(({ verdict }) => (verdict === 'yes' ? 'positive' : 'negative')),
    );
    expect(summary.classes).toEqual((await runForSummary(buildReviewArgs('c.csv', '--next', '0'))).classes);
  });

  test('subtracts the hits from the count that --share implies', async () => {
    await runForSummary(buildReviewArgs('share.csv'));
    const hits = fillOpenVerdicts(path('share.csv'), getTrueVerdict).filter(({ verdict }) => verdict === 'yes').length;
    const estimateHiddenCount = async (share) =>
      (await runForSummary(buildLabelArgs('share.csv', '--share', share))).classes[0].hidden.estimate;
    expect([await estimateHiddenCount('0.1'), await estimateHiddenCount('0.01')]).toEqual([77 - hits, 0]);
  });

  test('never overwrites the verdict file, and requires it to exist', async () => {
    await runForSummary(buildReviewArgs('d.csv'));
    for (const flag of ['-o', '--report', '--save-model']) {
      expect(await runExpectingError(buildLabelArgs('d.csv', flag, path('d.csv'), '--force'))).toContain(
        'would overwrite',
      );
    }
    expect(await runExpectingError(buildLabelArgs('missing.csv', '--json'))).toContain('there is no verdict file');
  });

  test('trains the saved model on the verdicts', async () => {
    // The simulated reviewer rejects positives whose `noise` exceeds 0.3.
    const base = generateProblem({ rows: 900, known: 30, share: 0.2, seed: 3 });
    const isDecoy = (row) => base.truth[row] && !base.rows[row].label && base.rows[row].noise > 0.3;
    const table = write('decoys.csv', formatCsv(base.rows));
    const options = { label: 'label', workers: 1, verdicts: path('decoys-review.csv') };
    await review(table, { ...options, next: 120 });
    fillOpenVerdicts(options.verdicts, (row) => (base.truth[row] && !isDecoy(row) ? 'yes' : 'no'));
    const computeScoreGap = async (verdicts, name) => {
      await label(table, { ...options, verdicts, saveModel: path(name), scores: false });
      const model = await loadModel(path(name));
      const [hit, decoy] = [-0.3, 0.9].map((noise) => model.score({ x: 3, y: -3, city: 'Oslo', noise }).score);
      return hit - decoy;
    };
    expect(await computeScoreGap(options.verdicts, 'after.halflit')).toBeGreaterThan(
      (await computeScoreGap(undefined, 'before.halflit')) + 0.05,
    );
  });
});

describe('review finds hits', () => {
  test('with several classes', async () => {
    const multiclass = simulateTable({ unlabeled: 700, known: [20, 20], shares: [0.05, 0.05], gap: 5 });
    const options = { label: 'label', verdicts: path('classes.csv'), workers: 2 };
    const { questions } = await review(multiclass.rows, options);
    const correctQueries = questions.filter((question) => question.class === multiclass.truth[question.row]);
    for (const name of ['class a', 'class b'])
      expect(correctQueries.filter((query) => query.class === name).length).toBeGreaterThan(8);
    fillOpenVerdicts(options.verdicts, (row) => multiclass.truth[row].replace('negative', 'no'));
    const { summary } = await review(multiclass.rows, options);
    const countHits = (name) => questions.filter(({ row }) => multiclass.truth[row] === name).length;
    expect(summary.classes.map(({ hits }) => hits)).toEqual([countHits('class a'), countHits('class b')]);
    expect(summary.review.hidden.high).toBe(summary.classes[0].hidden.high + summary.classes[1].hidden.high);
  });

  const unlabeled = [...rows.keys()].filter((row) => !rows[row].label);
  const rowsWithIds = rows.map(({ label: _, ...row }, index) => ({ id: `R${index}`, ...row }));
  const known = rowsWithIds.filter((_, row) => rows[row].label);
  const visits = rows.map((row, index) => ({ ...row, patient: `P${index >> 2}` }));
  test.each([
    ['the classic method', rows, { label: 'label', method: 'classic' }, [...rows.keys()]],
    ['a file of known rows', unlabeled.map((row) => rowsWithIds[row]), { known }, unlabeled],
    ['a list of known ids', rowsWithIds, { known: known.map(({ id }) => ({ id })), id: 'id' }, [...rows.keys()]],
    ['groups', visits, { label: 'label', group: 'patient' }, [...rows.keys()]],
  ])('with %s', async (name, table, labelOptions, originalIndices) => {
    const options = { ...labelOptions, verdicts: path(`${name}.csv`), next: 25, workers: 2 };
    for (let round = 0; round < 2; round++) {
      await review(table, options);
      fillOpenVerdicts(options.verdicts, (row) => getTrueVerdict(originalIndices[row]));
    }
    const { review: progress } = (await review(table, { ...options, next: 0 })).summary;
    expect(progress.verdicts).toBe(50);
    expect(progress.hits).toBeGreaterThan(40);
  });

  test('on a table that is larger than the first sample', async () => {
    const large = generateProblem({ rows: 30_000, known: 40, share: 0.002, gap: 4 });
    const options = { label: 'label', verdicts: path('large.csv'), next: 40, workers: 2 };
    const { questions } = await review(large.rows, options);
    expect(questions.filter(({ row }) => large.truth[row]).length).toBeGreaterThan(32);
  });
});

test('near-duplicates of a row do not fill a batch, and are deferred after a negative verdict', async () => {
  const hiddenRows = rows.filter((row, index) => truth[index] && !row.label).slice(0, 25);
  const copies = [1, 2, 3].flatMap((step) => hiddenRows.map((row) => ({ ...row, noise: row.noise + step / 1e3 })));
  const table = [...rows, ...copies];
  const options = { label: 'label', verdicts: path('copies.csv'), next: 15, workers: 2 };
  const selected = [];
  for (let round = 0; round < 2; round++) {
    selected.push(...(await review(table, options)).questions.filter(({ chance }) => chance === 1));
    fillOpenVerdicts(options.verdicts, (row) => (table[row].noise > 0 ? 'no' : 'unsure'));
  }
  expect(new Set(selected.map(({ row }) => `${table[row].x} ${table[row].y}`)).size).toBeGreaterThan(
    selected.length - 3,
  );
});

test('texts count as near-duplicates by their words, not by their scores', async () => {
  const random = seedrandom('texts');
  const sampleWords = (kind, count) =>
    Array.from({ length: count }, () => kind + 'abcdefghijklmnopqrstuvwxyz'[Math.floor(random() * 26)].repeat(2));
  const message = (isPositive, label) => ({
    text: [...sampleWords(isPositive ? 'bad' : 'good', 5), ...sampleWords('any', 4)].join(' '),
    label,
  });
  const messages = Array.from({ length: 600 }, (_, index) => message(index < 80, Number(index < 40)));
  const copies = [1, 2].flatMap((copy) =>
    messages.slice(40, 80).map(({ text }) => ({ text: `${text} ${copy}`, label: 0 })),
  );
  const table = [...messages.map((row) => ({ ...row, text: `${row.text} 0` })), ...copies];
  const { questions } = await review(table, { label: 'label', verdicts: path('texts.csv'), next: 20, workers: 2 });
  const selected = questions.filter(({ chance }) => chance === 1).map(({ row }) => table[row].text.slice(0, -2));
  expect(selected.filter((text) => !text.startsWith('bad'))).toEqual([]);
  expect(new Set(selected).size).toBeGreaterThan(selected.length - 3);
});

test('explores positives that the known rows do not cover, and reports selection bias', async () => {
  // The positives lie along a sine curve, and the known rows are sampled only from x < 0.3.
  const random = seedrandom('band');
  const createPoint = (x, y, label = 0) => ({ x, y, z: random(), label });
  const createBandPoint = (x, label) => createPoint(x, 0.5 + 0.3 * Math.sin(5 * x) + 0.03 * (random() - 0.5), label);
  const backgroundPoints = Array.from({ length: 1_500 }, () => createPoint(random(), random()));
  const table = [
    ...Array.from({ length: 120 }, () => createBandPoint(random())),
    ...Array.from({ length: 30 }, () => createBandPoint(0.3 * random(), 1)),
    ...backgroundPoints.filter(({ x, y }) => Math.abs(y - 0.5 - 0.3 * Math.sin(5 * x)) > 0.08),
  ];
  const options = { label: 'label', verdicts: path('band.csv'), next: 25, workers: 2 };
  const rounds = [];
  for (let round = 0; round < 11; round++) {
    rounds.push((await review(table, options)).summary.review);
    fillOpenVerdicts(options.verdicts, (row) => (row < 120 ? 'yes' : 'no'));
  }
  expect(readRowIndices('band.csv').filter((row) => row < 120 && table[row].x > 0.3).length).toBeGreaterThan(20);
  expect(rounds[10].unfair).toEqual(['positive']);
  for (const { hits, recall } of rounds) if (recall.reached) expect(hits).toBeGreaterThanOrEqual(108);
});
