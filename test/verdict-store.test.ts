import { chmodSync, copyFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import seedrandom from 'seedrandom';
import { afterAll, describe, expect, test } from 'vitest';
import { Pool } from '../src/pool/pool.ts';
import { mergeAnswers } from '../src/review/merge-answers.ts';
import { listVerdicts, readRowValues, saveVerdict, syncVerdicts } from '../src/review/verdicts.ts';
import { createVerdictFixtures, editRecords, fillVerdicts, getVerdicts, ROWS } from './helpers/reviewed-file.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords, writeRecords } from './helpers/verdicts.ts';

const { path, write } = createTemporaryDirectory();
const pool = new Pool(1);
afterAll(() => pool.close());
const { openFile, createReviewedFile } = createVerdictFixtures(pool, path);
const readColumn = (file, heading) => readRecords(file).map((line) => line[heading]);

/** As `createReviewedFile`, after a round has stored the verdicts. */
async function createStoredFile(rows = ROWS, options = {}) {
  const { input, file } = await createReviewedFile(rows, options);
  const opened = await openFile(input, file, { ...options, query: [] });
  return { input, file, opened, ids: (await listVerdicts(opened)).map(({ id }) => id) };
}

describe('an older copy of the sheet', () => {
  test('loses no verdict, note or line, and keeps what was typed into it', async () => {
    const { input, file } = await createReviewedFile();
    const olderLines = readRecords(file).map((line) => ({ ...line, verdict: '' }));
    editRecords(file, (lines) => lines.with(0, { ...lines[0], note: '=same card' }));
    await openFile(input, file, { query: [3, 4] });
    fillVerdicts(file, 'yes', 'no', 'unsure', '', 'yes');
    const expected = readRecords(await openFile(input, file, { query: [] }).then(() => file));
    writeRecords(file, olderLines.with(3, { ...olderLines[3], verdict: 'no' }));

    const before = readFileSync(file);
    expect(getVerdicts(await openFile(input, file))).toEqual({ 7: 1, 2: 0, 11: 0, 3: 1 });
    expect(readFileSync(file)).toEqual(before);
    expect((await openFile(input, file, { query: [] })).warnings).toEqual([
      expect.stringContaining('had lost 2 lines and 4 verdicts'),
    ]);
    expected[0].note = "'=same card";
    expect(readRecords(file)).toEqual(expected.with(3, { ...expected[3], verdict: 'no', pu_revision: '1' }));
    expect((await openFile(input, file)).warnings).toEqual([]);
  });

  test('does not undo a later change or withdrawal', async () => {
    const { input, file } = await createReviewedFile();
    const copies = [readFileSync(file)];
    await openFile(input, file, { query: [] });
    copies.push(readFileSync(file));
    const changed = await openFile(input, fillVerdicts(file, 'no', '', 'unsure'), { query: [] });
    expect([getVerdicts(changed), changed.warnings]).toEqual([{ 7: 0 }, []]);
    for (const copy of copies) {
      writeFileSync(file, copy);
      await openFile(input, file, { query: [] });
      expect(readColumn(file, 'verdict')).toEqual(['no', '', 'unsure', '']);
    }
  });

  test('never changes a verdict, in any order of edits, saves, syncs and overwrites', async () => {
    const { file, opened, ids } = await createStoredFile();
    const random = seedrandom('overwrites');
    const pickItem = (items) => items[Math.floor(random() * items.length)];
    const [expected, copies] = [readColumn(file, 'verdict'), [readFileSync(file)]];
    for (let step = 0; step < 60; step++) {
      const [index, verdict] = [pickItem([0, 1, 2, 3]), pickItem(['yes', 'no', 'unsure', ''])];
      const action = pickItem(['edit', 'save', 'overwrite']);
      if (action === 'edit') editRecords(file, (lines) => lines.with(index, { ...lines[index], verdict }));
      if (action === 'save') await saveVerdict(opened, { id: ids[index], from: expected[index], to: verdict });
      if (action !== 'overwrite') expected[index] = verdict;
      if (action === 'overwrite' || (action === 'save' && random() < 0.5)) writeFileSync(file, pickItem(copies));
      await syncVerdicts(opened);
      expect(readColumn(file, 'verdict')).toEqual(expected);
      copies.push(readFileSync(file));
    }
  });
});

describe('a verdict that is saved without the sheet', () => {
  test('counts at once, and is reported as restored only if the sheet has had it', async () => {
    const { input, file, opened, ids } = await createStoredFile(ROWS, { id: 'account' });
    const olderCopy = readFileSync(file);
    await saveVerdict(opened, { id: ids[3], from: '', to: 'Y', note: ' called ', reviewer: 'night shift' });
    expect(getVerdicts(await openFile(input, file))).toEqual({ 7: 1, 2: 0, 11: 1 });
    expect((await listVerdicts(opened))[3]).toMatchObject({
      ...{ name: ROWS[11].account, row: 11, verdict: 'yes', note: 'called', reviewer: 'night shift' },
      time: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect((await readRowValues(opened, ids)).get(ids[3]).get('town')).toBe(ROWS[11].town);
    expect(await syncVerdicts(opened)).toEqual({ restoredCount: 0, warnings: [] });
    writeFileSync(file, olderCopy);
    expect((await syncVerdicts(opened)).restoredCount).toBe(1);
    expect(readRecords(file)[3]).toMatchObject({ verdict: 'yes', note: 'called' });
  });

  test("can overrule another reviewer's, but not one that comes later", async () => {
    const { input, file, opened, ids } = await createStoredFile();
    const otherFile = path('other-reviewer.csv');
    await openFile(input, otherFile, { query: [7] });
    fillVerdicts(otherFile, 'no');
    const mergeFiles = async (files = [file, otherFile]) =>
      mergeAnswers(await Promise.all(files.map((each) => openFile(input, each))));
    const disputed = { ...opened, disagreements: (await mergeFiles()).disagreements };
    expect((await listVerdicts(disputed))[0].conflicts).toEqual([{ reviewer: 'other-reviewer', verdict: 'no' }]);
    await saveVerdict(disputed, { id: ids[0], from: 'yes', to: 'yes', isDecision: true });
    expect((await listVerdicts(disputed))[0].conflicts).toEqual([]);
    const decided = await mergeFiles();
    expect([getVerdicts(decided), decided.disagreements]).toEqual([{ 7: 1, 2: 0 }, []]);
    const thirdFile = write('third-reviewer.csv', 'pu_row,verdict\n8,no\n');
    expect((await mergeFiles([file, otherFile, thirdFile])).disagreements).toHaveLength(1);
  });

  test('is refused if the stored verdict is another than expected', async () => {
    const { opened, ids } = await createStoredFile();
    await expect(saveVerdict(opened, { id: ids[0], from: '', to: 'no' })).rejects.toThrow(/answered "yes"/);
    expect((await listVerdicts(opened))[0].verdict).toBe('yes');
  });
});

describe('a deleted sheet', () => {
  test.each([
    ['the same table', ROWS],
    ['another table', ROWS.map(({ size, label }) => ({ weight: size, label }))],
  ])('starts a new review of %s, and the old one can be restored', async (_, rows) => {
    const { input, file } = await createStoredFile();
    const expected = readRecords(file);
    rmSync(file);
    const fresh = await openFile(writeRecords(input, rows), file, { query: [7, 2, 20, 11] });
    expect(fresh.warnings).toEqual([expect.stringMatching(/keeps 3 verdicts of an earlier one.*--restore/)]);
    expect((await openFile(input, file)).state).toMatchObject({ verdicts: [], unsure: [] });
    rmSync(file);
    await openFile(writeRecords(input, ROWS), file, { query: [], restore: true });
    expect(readRecords(file)).toEqual(expected);
  });

  test("can't be restored without a store", async () => {
    const { input } = await createReviewedFile();
    await expect(openFile(input, path('typo.csv'), { query: [], restore: true })).rejects.toThrow(/found no verdict/);
    expect(existsSync(path('typo.csv'))).toBe(false);
  });
});

describe('the store', () => {
  test('refuses updates and deletions', async () => {
    using database = new DatabaseSync(`${(await createStoredFile()).file}.sqlite`);
    for (const statement of ['DELETE FROM verdicts', "UPDATE queries SET name = 'x'"])
      expect(() => database.exec(statement)).toThrow(/append-only/);
  });

  test('is never open to other users, or to a group that the sheet is closed to', async () => {
    const { input, file } = await createStoredFile();
    expect(statSync(`${file}.sqlite`).mode & 0o007).toBe(0);
    chmodSync(file, 0o600);
    await openFile(input, file, { query: [] });
    expect(statSync(`${file}.sqlite`).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['PRAGMA user_version = 2', /format 2, from a later halflit/],
    ['PRAGMA application_id = 0', /is no verdict store/],
    [undefined, /can't use the verdict store .* not a database/],
  ])('is refused and left as it is after %s', async (statement, message) => {
    const { input, file } = await createStoredFile();
    const store = `${file}.sqlite`;
    if (statement) {
      using database = new DatabaseSync(store);
      database.exec(statement);
    } else writeFileSync(store, 'text '.repeat(100));
    const before = [readFileSync(store), readFileSync(file)];
    await expect(openFile(input, file, { query: [3] })).rejects.toThrow(message);
    expect([readFileSync(store), readFileSync(file)]).toEqual(before);
  });

  test('in format 1 keeps its meaning', async () => {
    // The sheet is the copy from before any verdict, and the input has lost a row and changed another.
    const file = path('stored.csv');
    for (const suffix of ['', '.sqlite']) copyFileSync(`fixtures/verdicts/stored.csv${suffix}`, file + suffix);
    const [, ...rows] = readRecords('fixtures/verdicts/input.csv');
    const input = writeRecords(path('stored-input.csv'), rows.with(2, { ...rows[2], amount: '5' }));
    const opened = await openFile(input, file, { id: 'account', query: [] });
    expect(opened.state).toMatchObject({
      verdicts: [{ row: 2, label: 1, round: 1, chance: 1 }],
      unsure: [{ row: 0, round: 2, chance: 0.25, draw: { rank: 1, population: 2, maxWeight: 4 } }],
      open: [],
      departed: [{ label: 0 }],
    });
    expect(opened.state.departed[0].values.texts.get('town')).toBe('Köln');
    expect(await listVerdicts(opened)).toMatchObject([
      { verdict: 'yes', note: 'confirmed', reviewer: 'stored' },
      { verdict: 'no', row: undefined },
      { verdict: 'unsure', reviewer: 'night shift' },
    ]);
  });
});

describe.each([true, false])('with a store: %s', (hasStore) => {
  const createFile = async (rows, options = {}) => {
    const created = await createStoredFile(rows, options);
    if (!hasStore) rmSync(`${created.file}.sqlite`);
    return created;
  };
  const WIDE_ROWS = ROWS.map((row, index) => ({ ...row, age: String(20 + index) }));

  test('a verdict follows its id to a changed row, and only once', async () => {
    const { input, file } = await createFile(WIDE_ROWS, { id: 'account' });
    writeRecords(input, WIDE_ROWS.with(7, { ...WIDE_ROWS[7], size: '99' }).toReversed());
    const opened = await openFile(input, file, { id: 'account', query: [] });
    expect([getVerdicts(opened), opened.state.departed]).toEqual([{ 32: 1, 37: 0 }, undefined]);
    expect(opened.warnings).toEqual([expect.stringMatching(/other values now for 1 reviewed row, on line 2/)]);
  });

  test('rows that trade values in the input are not taken for a sort of the sheet', async () => {
    const { input, file } = await createFile(WIDE_ROWS, { id: 'account' });
    writeRecords(input, WIDE_ROWS.with(7, { ...WIDE_ROWS[7], age: '22' }).with(2, { ...WIDE_ROWS[2], age: '27' }));
    await openFile(input, file, { id: 'account', query: [] });
    expect(getVerdicts(await openFile(input, file, { id: 'account' }))).toEqual({ 7: 1, 2: 0 });
  });

  test('an id that several rows have takes no verdict to another row', async () => {
    const rows = WIDE_ROWS.map((row, index) => ({ ...row, account: `a${index >> 1}` }));
    const { input, file } = await createFile(rows, { id: 'account' });
    const opened = await openFile(writeRecords(input, rows.toSpliced(7, 1)), file, { id: 'account' });
    expect([getVerdicts(opened), opened.state.departed.length]).toEqual([{ 2: 0 }, 1]);
  });

  test('rows that differ past the seventh digit keep their own verdicts', async () => {
    const rows = ROWS.map(({ label }, index) => ({ time: (1.7e9 + 0.001 + index / 8).toFixed(3), label }));
    const { input, file } = await createFile(rows);
    expect(getVerdicts(await openFile(writeRecords(input, rows.toReversed()), file))).toEqual({ 32: 1, 37: 0 });
    const opened = await openFile(writeRecords(input, rows.toSpliced(7, 1)), file);
    expect([getVerdicts(opened), opened.state.departed.length]).toEqual([{ 2: 0 }, 1]);
  });

  test.each([[['account', 'verdict']], [['verdict', 'size', 'town']]])(
    'a sort of only %j is refused',
    async (headings) => {
      const { input, file } = await createFile(ROWS, { id: 'account' });
      const rotateCells = (line, index, lines) => ({
        ...line,
        ...Object.fromEntries(headings.map((heading) => [heading, lines[(index + 1) % 4][heading]])),
      });
      editRecords(file, (lines) => lines.map(rotateCells));
      await expect(openFile(input, file, { query: [] })).rejects.toThrow(/of other lines.*Undo the sort/);
    },
  );

  test('the draws of an export count only as themselves in a window of the same size', async () => {
    const [input, file] = [writeRecords(path(`window-${hasStore}.csv`), ROWS), path(`window-review-${hasStore}.csv`)];
    const design = { chance: 0.1, knownCount: 6, draw: { rank: 0, population: 34, maxWeight: 10 } };
    await openFile(input, file, { query: [0, 20].map((row) => ({ row, ...design })) });
    if (!hasStore) rmSync(`${file}.sqlite`);
    expect((await openFile(writeRecords(input, ROWS.toReversed()), file)).state.open[1].draw).toEqual(design.draw);
    writeRecords(
      input,
      ROWS.map((row, index) => (index < 5 ? { ...row, account: `${index}` } : row)),
    );
    await openFile(input, file, { query: [] });
    expect((await openFile(input, file)).state.open[0].draw.addedCount).toBe(hasStore ? 5 : Infinity);
  });
});

test('with an id and a store, a review outlives a lost column, but not another label', async () => {
  const { input, file } = await createStoredFile(ROWS, { id: 'account' });
  await expect(openFile(input, file, { id: 'account', label: 'town', positive: ['Oslo'] })).rejects.toThrow(
    /another --label/,
  );
  writeRecords(input, ROWS.map(({ town, ...row }) => row).toReversed());
  await openFile(input, file, { id: 'account', query: [10] });
  const opened = await openFile(input, file, { id: 'account' });
  expect([getVerdicts(opened), opened.state.open.length]).toEqual([{ 32: 1, 37: 0 }, 2]);
});

test('a sort of the verdict column alone is refused once the verdicts are stored', async () => {
  const { input, file } = await createReviewedFile();
  await openFile(input, file, { query: [3, 4, 5, 6, 8, 9, 10, 12] });
  const verdicts = Array.from({ length: 12 }, (_, index) => (index % 2 ? 'no' : 'yes'));
  await openFile(input, fillVerdicts(file, ...verdicts), { query: [] });
  await expect(openFile(input, fillVerdicts(file, ...verdicts.toSorted()))).rejects.toThrow(/swapped verdicts/);
});

test('copies of a line that disagree leave the row unsure, and stay as they are', async () => {
  const { input, file } = await createStoredFile();
  editRecords(file, (lines) => [...lines, { ...lines[0], verdict: 'no' }]);
  const opened = await openFile(input, file, { query: [] });
  expect(opened.state.unsure.map(({ row }) => row)).toEqual([7, 20]);
  expect(opened.disagreements).toMatchObject([{ row: 7, verdicts: [{ line: 2 }, { line: 6, verdict: 'no' }] }]);
  expect(readColumn(file, 'verdict')).toEqual(['yes', 'no', 'unsure', '', 'no']);
});

test.each([
  ['кот', 'пёс', [0xea, 0xee, 0xf2]],
  ['łoś', 'żubr', [0xb3, 0x6f, 0x9c]],
  ['詐欺', '正当', [0x8d, 0xbc, 0x8b, 0x5c]],
])('the class %s is read in its own code page', async (name, otherName, bytes) => {
  const rows = ROWS.map(({ size, label }, index) => ({
    size: `${size}${index}`,
    label: label && (index % 2 ? name : otherName),
  }));
  const [input, file] = [writeRecords(path(`${name}.csv`), rows), path(`${name}-review.csv`)];
  writeFileSync(file, Buffer.concat([Buffer.from('pu_row,verdict\n1,'), Buffer.from(bytes)]));
  const { state, table } = await openFile(input, file);
  expect(table.classes[state.verdicts[0].label - 1]).toBe(name);
});

test("an input's own note column is not taken for the reviewer's notes", async () => {
  const { file, opened, ids } = await createStoredFile(ROWS.map((row) => ({ ...row, note: 'from the input' })));
  await saveVerdict(opened, { id: ids[3], from: '', to: '', note: 'ask the bank' });
  await syncVerdicts(opened);
  expect(readRecords(file)[3]).toMatchObject({ verdict: '', note: 'from the input', pu_note: 'ask the bank' });
});
