import { copyFileSync, existsSync, readFileSync, watch } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { label, review } from '../dist/index.js';
import { runCli, runExpectingError, runForSummary, spawnCli } from './helpers/cli.ts';
import { fillOpenVerdicts } from './helpers/review.ts';
import { generateProblem } from './helpers/tables.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords, writeRecords } from './helpers/verdicts.ts';

const { directory, path } = createTemporaryDirectory();
const FLAGS = ['--label', 'label', '--id', 'id', '--workers', '1'];

/** The rows of `generateProblem` with ids, and whether each id is positive. */
function generateCases(options) {
  const { rows, truth } = generateProblem(options);
  return {
    rows: rows.map((row, index) => ({ id: `case-${index}`, ...row })),
    truthById: new Map(truth.map((isPositive, index) => [`case-${index}`, isPositive])),
  };
}

/** Runs the CLI, and sends it SIGKILL at the `eventCount`-th change of a file that matches `pattern`. */
async function runUntilKilled(args, pattern, eventCount) {
  const { child, done } = spawnCli(args);
  let seenCount = 0;
  const watcher = watch(
    directory,
    (_, name) => pattern.test(name) && ++seenCount === eventCount && child.kill('SIGKILL'),
  );
  const { signal } = await done;
  watcher.close();
  return signal;
}

test('one review lasts through three exports, two reviewers and kills, and loses nothing', async () => {
  const { rows, truthById } = generateCases({ rows: 1_500, known: 75, share: 0.1 });
  const [input, files] = [path('export.csv'), [path('day.csv'), path('night.csv')]];
  const args = ['review', input, ...FLAGS, '--verdicts', ...files, '--next', '20'];
  const typed = files.map(() => new Map());
  const typeVerdicts = () => {
    for (const [index, file] of files.entries()) {
      if (!existsSync(file)) continue;
      const lines = readRecords(file).map((line) => ({
        ...line,
        verdict: line.verdict || (truthById.get(line.id) ? 'yes' : 'no'),
      }));
      for (const { id, verdict } of readRecords(writeRecords(file, lines))) typed[index].set(id, verdict);
    }
  };
  // In a transaction of either store, and between a store and its sheet.
  const killPoints = [
    [/^day.*journal$/, 2],
    [/\.tmp$/, 1],
    [/^night.*journal$/, 2],
  ];
  const signals = [];
  for (const [month, [pattern, eventCount]] of killPoints.entries()) {
    // A rolling window, in which every tenth row has a corrected cell.
    const exported = rows
      .slice(300 * month, 300 * month + 900)
      .map((row, index) => (index % 10 ? row : { ...row, noise: month }));
    writeRecords(input, exported);
    signals.push(await runUntilKilled(args, pattern, eventCount));
    await runForSummary(args);
    copyFileSync(files[0], path('older-copy'));
    const openCount = readRecords(files[0]).filter(({ verdict }) => !verdict).length;
    typeVerdicts();
    signals.push(await runUntilKilled(args, ...killPoints[(month + 1) % 3]));
    await runForSummary(args);
    copyFileSync(path('older-copy'), files[0]);
    const { review: progress, warnings } = await runForSummary(args);
    expect(warnings.join()).toContain(`day.csv had lost 20 lines and ${openCount} verdicts`);

    const judgedIds = new Set(typed.flatMap((verdicts) => [...verdicts.keys()]));
    const present = exported.filter(({ id }) => judgedIds.has(id));
    const hitCount = present.filter(({ id }) => truthById.get(id)).length;
    expect(progress).toMatchObject({
      verdicts: present.length,
      hits: hitCount,
      departed: judgedIds.size - present.length,
      disagreements: [],
      audit: { population: exported.filter((row) => !row.label).length },
    });
    expect(progress.departed > 0).toBe(month > 0);
    const hiddenCount = exported.filter(({ id, label }) => !label && truthById.get(id)).length - hitCount;
    expect(progress.hidden.estimate).toBeGreaterThan(0.5 * hiddenCount);
    expect(progress.hidden.estimate).toBeLessThan(2 * hiddenCount);
    for (const [index, file] of files.entries()) {
      const lines = readRecords(file);
      expect(new Set(lines.map(({ id }) => id)).size).toBe(lines.length);
      expect(new Map(lines.filter(({ verdict }) => verdict).map(({ id, verdict }) => [id, verdict]))).toEqual(
        typed[index],
      );
      expect(lines.filter(({ verdict, pu_row }) => !verdict && pu_row)).toHaveLength(20);
      expect(lines.filter(({ id, pu_row }) => pu_row && exported[pu_row - 1].id !== id)).toEqual([]);
    }
  }
  expect(signals).toContain('SIGKILL');
  using database = new DatabaseSync(`${files[1]}.sqlite`);
  expect(database.prepare('PRAGMA integrity_check').get().integrity_check).toBe('ok');
  expect(
    database.prepare('SELECT reviewer, count(*) AS count, count(DISTINCT export) AS exports FROM verdicts').get(),
  ).toEqual({ reviewer: 'night', count: typed[1].size, exports: 3 });
}, 400_000);

test('reviewers get different rows with an overlap, and a disagreement waits for a decision', async () => {
  const { rows, truthById } = generateCases({ rows: 600, known: 30, share: 0.2 });
  const [input, files] = [writeRecords(path('team.csv'), rows), [path('first.csv'), path('second.csv')]];
  const args = [input, ...FLAGS, '--verdicts', files[0], '--verdicts', files[1]];
  const options = { label: 'label', id: 'id', verdicts: files, workers: 1 };
  expect((await review(input, { ...options, next: 30, goal: 'count' })).questions).toHaveLength(54);
  const [first, second] = files.map((file) =>
    fillOpenVerdicts(file, (row) => (truthById.get(rows[row].id) ? 'yes' : 'no')),
  );
  const shared = second.filter(({ id }) => first.some((line) => line.id === id));
  expect([first.length, second.length, shared.length]).toEqual([30, 30, 6]);

  const flipped = { ...shared[0], verdict: shared[0].verdict === 'yes' ? 'no' : 'yes' };
  writeRecords(files[1], second.with(second.indexOf(shared[0]), flipped));
  const { stderr } = await runCli(['review', ...args, '--next', '0']);
  expect(stderr).toMatch(/53 rows reviewed.*1 row left unsure.*on 5 of 6 rows that two reviewers judged/s);
  expect(stderr).toMatch(
    new RegExp(`To decide +${flipped.id}: .*first.csv.*second.csv.*--verdicts .*--verdicts `, 's'),
  );
  expect((await label(input, options)).summary.warnings).toEqual([
    expect.stringContaining(`disagree on 1 row: ${flipped.id}`),
  ]);

  writeRecords(
    files[1],
    readRecords(files[1]).map((line) => (line.id === flipped.id ? { ...line, verdict: shared[0].verdict } : line)),
  );
  expect((await review(input, { ...options, next: 0 })).summary.review).toMatchObject({
    ...{ verdicts: 54, disagreements: [], agreement: { rows: 6, agreed: 5 } },
    audit: { draws: 54, voided: 0 },
  });
  const store = readFileSync(`${files[0]}.sqlite`);
  expect(await runExpectingError(['label', ...args, '--save-model', `${files[0]}.sqlite`, '--force'])).toContain(
    'first.csv.sqlite',
  );
  expect(readFileSync(`${files[0]}.sqlite`)).toEqual(store);
  expect(await runExpectingError(['label', '--verdicts', files[0], ...args])).toContain('twice');
});

test('an audit of one export is no sample of the next, though both have as many rows', async () => {
  const { rows, truthById } = generateCases({ rows: 600, known: 30, share: 0.1 });
  const options = { label: 'label', id: 'id', verdicts: path('audit.csv'), goal: 'count', next: 80, workers: 1 };
  const { questions } = await review(rows, options);
  fillOpenVerdicts(options.verdicts, (row) => (truthById.get(rows[row].id) ? 'yes' : 'no'));
  // Positives replace 200 negatives that were not asked about, so no line of the sheet shows a change.
  const isReplaceable = ({ id }, index) => !truthById.get(id) && !questions.some(({ row }) => row === index);
  const replaced = new Set(rows.filter(isReplaceable).slice(0, 200));
  const next = rows.map((row) =>
    replaced.has(row) ? { ...row, id: `new ${row.id}`, x: row.x + 3, y: row.y - 3 } : row,
  );
  const { review: progress, warnings } = (await review(next, options)).summary;
  expect(progress.audit).toMatchObject({ draws: 0, voided: 80, met: false });
  expect(warnings.join()).toContain('gained or lost rows');
  fillOpenVerdicts(options.verdicts, (row) => (truthById.get(next[row].id) === false ? 'no' : 'yes'));
  const { total, audit } = (await review(next, { ...options, next: 0 })).summary.review;
  const expected = next.filter(({ id, label }) => !label && truthById.get(id) !== false).length;
  expect([audit.draws, total.low <= expected, expected <= total.high]).toEqual([80, true, true]);
});

test.each([600, 7_000])('verdicts on departed rows teach what the known rows lack, among %i rows', async (rowCount) => {
  const random = seedrandom('departed');
  // One kind of positive has no known row. It differs in a category and in the hour of a time.
  const generateExport = (month) =>
    generateProblem({ rows: rowCount, known: 30, share: 0.05, seed: month }).rows.map((row, index) => {
      const isOtherKind = !row.label && index % 15 === 0;
      const time = new Date(Date.UTC(2026, 0, 1 + (index % 28), isOtherKind ? 3 : 8 + 12 * random()));
      return { ...row, time: time.toISOString(), channel: isOtherKind ? 'fax' : random() < 0.5 ? 'web' : 'shop' };
    });
  const [earlier, present] = [1, 2].map((month) => writeRecords(path(`month-${month}.csv`), generateExport(month)));
  const options = { label: 'label', verdicts: path(`departed-${rowCount}.csv`), workers: 1 };
  const listOtherKind = (input) => readRecords(input).flatMap(({ channel }, row) => (channel === 'fax' ? row : []));
  writeRecords(
    options.verdicts,
    listOtherKind(earlier)
      .slice(0, 30)
      .map((row) => ({ pu_row: row + 1, verdict: 'yes' })),
  );
  await review(earlier, { ...options, next: 0 });
  const measureRank = ({ scores }) => {
    const medianScore = listOtherKind(present)
      .map((row) => scores.score[row])
      .sort((a, b) => a - b)[rowCount / 40];
    return scores.score.filter((score) => score > medianScore).length / rowCount;
  };
  const taught = await label(present, options);
  expect(taught.summary.labels).toMatchObject({ known: 30, unlabeled: rowCount - 30, reviewed: undefined });
  expect(measureRank(taught)).toBeLessThan(0.17);
  expect(measureRank(await label(present, { ...options, verdicts: undefined }))).toBeGreaterThan(0.25);
});

describe('copies', () => {
  const { rows, truth } = generateProblem({ rows: 300, known: 20, share: 0.15 });

  const detailed = rows.map((row, index) => ({ ...row, weight: Math.sin(index + 1) }));
  const doubled = [...detailed, ...detailed.map((row) => ({ ...row, label: 0 }))].map((row, id) => ({ id, ...row }));

  test('leave the rounds of an audit samples of the table', async () => {
    const options = {
      label: 'label',
      id: 'id',
      verdicts: path('copies-audit.csv'),
      goal: 'count',
      next: 50,
      workers: 1,
    };
    for (let round = 0; round < 3; round++) {
      await review(doubled, options);
      fillOpenVerdicts(options.verdicts, (row) => (truth[row % 300] ? 'yes' : 'no'));
    }
    const { total, audit, copies } = (await review(doubled, { ...options, next: 0 })).summary.review;
    const expected = 2 * truth.filter(Boolean).length - 20;
    expect([audit.voided, copies > 50, total.low <= expected, expected <= total.high]).toEqual([0, true, true, true]);
  });

  test('are judged once, and those of known rows are not asked first', async () => {
    const options = { label: 'label', id: 'id', verdicts: path('copies.csv'), next: 15, workers: 1 };
    const getVerdict = (row) => (truth[row % 300] ? 'yes' : 'no');
    await review(doubled, options);
    expect((await review(doubled, options)).summary.review).toMatchObject({ open: 15, added: 0 });
    fillOpenVerdicts(options.verdicts, getVerdict);
    const { summary } = await review(doubled, options);
    expect(summary.review).toMatchObject({ round: 2, verdicts: 30, copies: 15, open: 15, audit: { voided: 0 } });
    const originals = readRecords(options.verdicts).map(({ pu_row }) => (pu_row - 1) % 300);
    expect([new Set(originals).size, originals.filter((row) => rows[row].label)]).toEqual([30, []]);
    const { scores } = await label(doubled, {
      label: 'label',
      id: 'id',
      verdicts: options.verdicts,
      low: 0,
      high: 1,
      workers: 1,
    });
    for (const row of originals.slice(0, 15))
      expect([scores.guess[row], scores.guess[row + 300]]).toEqual(Array(2).fill(truth[row] ? 'positive' : 'negative'));
  });

  test('are not rows that are equal in a few coarse values', async () => {
    const coarse = rows.map(({ x, city, label }) => ({ x: Math.round(x), city, label }));
    const options = { label: 'label', verdicts: path('coarse.csv'), next: 15, workers: 1 };
    await review(coarse, options);
    fillOpenVerdicts(options.verdicts, (row) => (truth[row] ? 'yes' : 'no'));
    expect((await review(coarse, options)).summary.review).toMatchObject({ verdicts: 15, copies: 0 });
  });
});

test('a saved model does not list a rare category of a departed hit', async () => {
  const generateExport = (seed) =>
    generateProblem({ seed, gap: 0.7, rows: 1_000, share: 0.1 }).rows.map((row, index) => ({
      ...row,
      city: index < 2 ? 'Rarewick' : row.city,
      label: index < 2 ? 0 : row.label,
    }));
  const options = { label: 'label', verdicts: path('rare.csv'), workers: 1 };
  writeRecords(
    options.verdicts,
    [1, 2].map((row) => ({ pu_row: row, verdict: 'yes' })),
  );
  await review(generateExport(1), { ...options, next: 0 });
  const readModel = async (keepRareValues) => {
    await label(generateExport(2), { ...options, keepRareValues, saveModel: path('rare.halflit'), force: true });
    return readFileSync(path('rare.halflit'), 'utf8');
  };
  expect(await readModel(true)).toContain('Rarewick');
  expect(await readModel(false)).not.toContain('Rarewick');
});
