import {
  chmodSync,
  copyFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import Excel from 'exceljs';
import JSZip from 'jszip';
import seedrandom from 'seedrandom';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { Pool } from '../src/pool/pool.ts';
import { createAnswerParser, formatAnswer } from '../src/review/sheet/answers.ts';
import { editFile } from '../src/review/sheet/edit-file.ts';
import { openTextSheet } from '../src/review/sheet/text-sheet.ts';
import { openXlsxSheet } from '../src/review/sheet/xlsx-sheet.ts';
import {
  createVerdictFixtures,
  editRecords,
  fillVerdicts,
  getVerdicts,
  ROWS,
  shuffleItems,
} from './helpers/reviewed-file.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords, writeRecords } from './helpers/verdicts.ts';

const { directory, path, write } = createTemporaryDirectory();
const pool = new Pool(1);
afterAll(() => pool.close());

const { openFile, createReviewedFile } = createVerdictFixtures(pool, path);

describe('the written file', () => {
  test('each line has its row, id, empty verdict, reasons and values, in the order given', async () => {
    const [input, file] = [writeRecords(path('plain.csv'), ROWS), path('plain-review.csv')];
    await openFile(input, file, {
      id: 'account',
      query: [{ row: 6, chance: 0.08, resembles: { row: 35, name: 'x' } }, 1],
    });
    const lines = readRecords(file);
    expect(Object.entries(lines[0])).toEqual([
      ['pu_row', '7'],
      ['account', '9007199254740993006'],
      ['verdict', ''],
      ['note', ''],
      ['pu_reasons', 'size = 1'],
      ['pu_resembles', 'x (row 36)'],
      ['size', '2.25'],
      ['town', 'Köln'],
      ['pu_round', '1'],
      ['pu_chance', '1 in 12.5'],
      ['pu_design', ''],
      ['pu_revision', ''],
      ['pu_key', expect.stringMatching(/^v1-1-7-/)],
    ]);
    expect(lines.map((line) => line.pu_row)).toEqual(['7', '2']);
    expect(readFileSync(file, 'utf8')[0]).toBe('\ufeff');
  });

  test('with nothing to add or to store, the file is not modified', async () => {
    const { input, file } = await createReviewedFile();
    await openFile(input, file, { query: [] });
    const before = statSync(file);
    await openFile(input, file, { query: [] });
    expect(statSync(file)).toMatchObject({ ino: before.ino, mtimeMs: before.mtimeMs });
  });

  test('no text of the input starts a formula, whichever delimiter the spreadsheet expects', async () => {
    const texts = ['=1+1', '+A1', '-A1', '@SUM(A1)', 'a;=1+1', 'a,=1+1', 'a\n=1+1', 'a\t"=1"', '-1+A1', '-2.5'];
    const rows = ROWS.map(({ size, label }, row) => ({ size, '=head': texts[row] ?? 'plain', label }));
    const [input, file] = [writeRecords(path('formulas.csv'), rows), path('formulas-review.csv')];
    await openFile(input, file, { query: texts.map((reasons, row) => ({ row, reasons })) });
    const cells = readFileSync(file, 'utf8').split(/[,;\t\n]/);
    expect(cells.filter((cell) => /^[" ]*[=+@-]/.test(cell))).toEqual(['-2.5', '-2.5']);
    expect(readRecords(file)[0]["'=head"]).toBe("'=1+1");
    expect((await openFile(input, file)).state.open).toHaveLength(texts.length);
  });

  test('columns of the input called verdict or pu_row do not collide with the reserved columns', async () => {
    const rows = ROWS.map((row) => ({ ...row, Verdict: 'no', input_verdict: 'x', pu_row: '1' }));
    const { input, file } = await createReviewedFile(rows);
    expect(readRecords(file)[0]).toMatchObject({ input_Verdict: 'no', input_input_verdict: 'x', input_pu_row: '1' });
    expect(getVerdicts(await openFile(input, file))).toEqual({ 7: 1, 2: 0 });
  });
});

describe('a spreadsheet', () => {
  test('may sort, round, recase, add columns and save with semicolons', async () => {
    const { input, file } = await createReviewedFile(ROWS, { id: 'account' });
    const before = (await openFile(input, file)).state;
    const resaveLine = (line) => ({
      remark: `=B2 "said"; twice\nover ${line.pu_row}`,
      ...line,
      pu_row: `${line.pu_row},00`,
      account: '9,0072E+18',
      size: line.size.replace('.', ','),
      verdict: ` ${line.verdict.toUpperCase()}`,
    });
    editRecords(file, (lines) => lines.reverse().map(resaveLine), { delimiter: ';', newline: '\r\n' });
    const typed = readRecords(write('typed.csv', readFileSync(file, 'utf8').trim()));
    writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').trim()}\r\n;;;\r\n`);
    expect((await openFile(input, file)).state).toEqual(before);
    expect(before.verdicts[1].chance).toBeCloseTo(0.0123456789, 7);
    await openFile(input, file, { query: [3] });
    expect(readRecords(file).slice(0, 4)).toEqual(
      typed.map((line) => ({ ...line, pu_revision: line.verdict.trim() && '1' })),
    );
    expect(readFileSync(file, 'utf8')).toMatch(/^\ufeffremark;pu_row;.*\r\n;4;9007199254740993003;;[^\n]*\r\n$/s);
  });

  test.each([
    ['latin1', 'caf\xe9 \x80\xc6'],
    ['utf16le', 'Жук'],
  ])('may save it as %s, and typed text keeps its bytes', async (encoding, note) => {
    const { input, file } = await createReviewedFile();
    editRecords(file, (lines) => lines.map((line) => ({ ...line, note })), { delimiter: '\t' });
    writeFileSync(file, (encoding === 'utf16le' ? '\ufeff' : '') + readFileSync(file, 'utf8'), encoding);
    const before = readFileSync(file, encoding);
    expect(getVerdicts(await openFile(input, file, { query: [3] }))).toEqual({ 7: 1, 2: 0 });
    const expected = before.replaceAll('\t\tv1-', '\t1\tv1-');
    expect(readFileSync(file, encoding).slice(0, expected.length)).toBe(expected);
  });

  test('text in a Windows code page is read and written as Windows-1252', async () => {
    const sheet = openTextSheet('review.csv', Buffer.from('pu_row,verdict\n1,c\x9cur\n', 'latin1'), () => true);
    expect(sheet.rows[1]).toEqual(['1', 'cœur']);
    sheet.set(2, 0, '€ж');
    expect(Buffer.from(await sheet.serialize()).toString('latin1')).toBe('pu_row,verdict\n1,c\x9cur\n\x80?\n');
  });

  test('a workbook keeps its other sheets, formulas and colours, and the ids their digits', async () => {
    const [input, file] = [writeRecords(path('book.csv'), ROWS), path('book.xlsx')];
    await openFile(input, file, { id: 'account', query: [7, 2] });
    const book = await new Excel.Workbook().xlsx.readFile(file);
    const [sheet] = book.worksheets;
    sheet.getCell('C2').value = { richText: [{ text: 'Y' }, { text: 'es', font: { bold: true } }] };
    sheet.getCell('C3').value = false;
    sheet.getCell('N2').value = { formula: 'A2*2', result: 16 };
    sheet.getCell('A2').font = { italic: true };
    book.addWorksheet('notes').getCell('A1').value = 'mine';
    await book.xlsx.writeFile(file);
    expect(getVerdicts(await openFile(input, file, { query: [3] }))).toEqual({ 7: 1, 2: 0 });
    const [after, notes] = (await new Excel.Workbook().xlsx.readFile(file)).worksheets;
    expect([after.getCell('N2').formula, after.getCell('A2').font.italic, notes.getCell('A1').value]).toEqual([
      'A2*2',
      true,
      'mine',
    ]);
    expect([after.getCell('A4').value, after.getCell('B4').value]).toEqual([4, '9007199254740993003']);
  });

  test('a verdict that is a formula with no saved result is not read as blank', async () => {
    const [input, file] = [writeRecords(path('formula.csv'), ROWS), path('formula.xlsx')];
    await openFile(input, file, { id: 'account', query: [7, 2] });
    const book = await new Excel.Workbook().xlsx.readFile(file);
    book.worksheets[0].getCell('C2').value = { formula: 'IF(A2>1,"yes","no")' };
    await book.xlsx.writeFile(file);
    await expect(openFile(input, file)).rejects.toThrow(/line 2 .* "a formula with no saved result"/);
  });

  test('a workbook with namespace prefixes and no cell addresses is patched in the right cells', async () => {
    const [input, file] = [writeRecords(path('prefixed.csv'), ROWS), path('prefixed.xlsx')];
    await openFile(input, file, { query: [7, 2] });
    const archive = await JSZip.loadAsync(readFileSync(file));
    const part = 'xl/worksheets/sheet1.xml';
    const xml = (await archive.file(part).async('text')).replace(/ r="A?\d+"/g, '');
    archive.file(part, xml.replace(/<(\/?)(?=[a-z])/g, '<$1x:').replace('xmlns=', 'xmlns:x='));
    writeFileSync(file, await archive.generateAsync({ type: 'nodebuffer' }));
    const sheet = await openXlsxSheet(file, readFileSync(file), () => true);
    sheet.set(1, sheet.rows[0].indexOf('verdict'), 'yes');
    writeFileSync(file, await sheet.serialize());
    const patched = await (await JSZip.loadAsync(readFileSync(file))).file(part).async('text');
    expect(patched.match(/<x:row\b/g)).toHaveLength(3);
    await openFile(input, file, { query: [3] });
    expect((await openFile(input, file)).state).toMatchObject({
      verdicts: [{ row: 7 }],
      open: [{ row: 2 }, { row: 3 }],
    });
  });

  test.each([
    [
      'a word that is no verdict',
      (lines) => [{ ...lines[0], verdict: 'yess' }],
      /line 2 .* "yess". Write yes, no or unsure/,
    ],
    [
      'a sort of some columns',
      (lines) => lines.map((line, index) => ({ ...line, pu_key: lines[3 - index].pu_key })),
      /only some columns/,
    ],
    ['a lost key', (lines) => lines.map(({ pu_key, ...line }) => line), /nothing for pu_key/],
    [
      'a lost inclusion probability',
      (lines) => lines.map((line) => ({ ...line, pu_chance: '' })),
      /nothing for pu_chance/,
    ],
    ['a lost verdict column', (lines) => lines.map(({ verdict, ...line }) => line), /no column verdict/],
    [
      'a second verdict column',
      (lines) => lines.map((line) => ({ ...line, Verdict: 'no' })),
      /2 columns called verdict/,
    ],
    ['a later format', (lines) => [{ ...lines[0], pu_key: 'v2-x' }], /format 2, from a later halflit/],
    ['another table', () => ROWS, /no column pu_row/],
  ])('%s is rejected, and the file is unchanged', async (_, change, message) => {
    const { input, file } = await createReviewedFile();
    const before = readFileSync(editRecords(file, change));
    await expect(openFile(input, file, { query: [3] })).rejects.toThrow(message);
    expect(readFileSync(file)).toEqual(before);
  });

  test('a workbook with a chart, a note and a table changes in its one sheet alone', async () => {
    const file = path('dressed.xlsx');
    copyFileSync('fixtures/verdicts/dressed.xlsx', file);
    const rows = readRecords('fixtures/verdicts/input.csv');
    const input = writeRecords(path('dressed.csv'), [{ ...rows[0], account: '1', town: '<a> & \u0001b' }, ...rows]);
    const readParts = async () => {
      const parts = (await JSZip.loadAsync(readFileSync(file))).file(/./);
      return Object.fromEntries(await Promise.all(parts.map(async (part) => [part.name, await part.async('text')])));
    };
    const before = await readParts();
    await openFile(input, file, { query: [0] });
    const after = await readParts();
    const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
    expect(changed.filter((name) => name !== 'xl/workbook.xml')).toEqual(['xl/worksheets/sheet2.xml']);
    expect(after['xl/worksheets/sheet2.xml']).toMatch(
      /&lt;a&gt; &amp; _x0001_b.*sqref="C2:C1048576".*<drawing .*<tableParts/s,
    );
    expect((await openFile(input, file)).state).toMatchObject({
      verdicts: [{ row: 4 }, { row: 1 }],
      open: [{ row: 3 }, { row: 0 }],
    });
  });

  test('without a store, deleted lines are detected, and a copied line counts once', async () => {
    const { input, file } = await createReviewedFile();
    editRecords(file, (lines) => [lines[0], lines[0], lines[3], { ...lines[3], verdict: 'no' }]);
    rmSync(`${file}.sqlite`);
    const opened = await openFile(input, file);
    expect(opened.state).toMatchObject({ verdicts: [{ row: 7 }, { row: 11 }], open: [] });
    expect(opened.warnings).toEqual([expect.stringContaining('has lost 2 lines')]);
  });

  test('a line that the user adds is matched by pu_row, and follows its row from then on', async () => {
    const input = writeRecords(path('added.csv'), ROWS);
    const file = write('added-review.csv', 'pu_row,verdict,town\n5,yes,Lima\n');
    await expect(openFile(input, file)).rejects.toThrow(/gives "Lima" for "town" where .* has "Oslo"/);
    await expect(openFile(input, write('far.csv', 'pu_row,verdict\n41,yes\n'))).rejects.toThrow(/has 40 rows/);
    writeFileSync(file, 'pu_row,verdict,town\n5,yes,Oslo\n');
    expect((await openFile(input, file, { query: [] })).state.verdicts).toEqual([
      { row: 4, label: 1, round: 0, chance: 1 },
    ]);
    expect(getVerdicts(await openFile(writeRecords(input, ROWS.toReversed()), file))).toEqual({ 35: 1 });
  });
});

describe('a changed input', () => {
  test('verdicts follow their rows through any reordering and growth', async () => {
    const { input, file } = await createReviewedFile();
    const random = seedrandom('moves');
    let rows = ROWS;
    for (let step = 0; step < 8; step++) {
      rows = shuffleItems([...rows, { ...ROWS[7], account: `900719925474099400${step}` }], random);
      const opened = await openFile(writeRecords(input, rows), file, step % 2 ? { query: [] } : {});
      expect(getVerdicts(opened)).toEqual({ [rows.indexOf(ROWS[7])]: 1, [rows.indexOf(ROWS[2])]: 0 });
    }
    expect(readRecords(file).map((line) => rows[line.pu_row - 1])).toEqual([7, 2, 20, 11].map((row) => ROWS[row]));
  });

  test('and into another format, with columns added and in another order', async () => {
    const { file } = await createReviewedFile();
    const rows = ROWS.toReversed();
    const table = tableFromArrays({
      extra: Float64Array.from(rows, (_, row) => row),
      label: Float64Array.from(rows, ({ label }) => Number(label || Number.NaN)),
      town: rows.map(({ town }) => town),
      size: Float32Array.from(rows, ({ size }) => Number(size)),
      account: BigInt64Array.from(rows, ({ account }) => BigInt(account)),
    });
    const input = write('other.arrow', tableToIPC(table, 'file'));
    await openFile(input, file, { query: [10] });
    expect((await openFile(input, file)).state).toMatchObject({
      verdicts: [{ row: 32 }, { row: 37 }],
      open: [{ row: 28 }, { row: 10 }],
    });
  });

  test('identical rows each keep one verdict, and none goes to a labelled copy', async () => {
    const rows = ROWS.map(({ town, label }) => ({ town, size: 1, label }));
    const { input, file } = await createReviewedFile(rows);
    const random = seedrandom('copies');
    for (let step = 0; step < 8; step++) {
      const moved = shuffleItems(rows, random);
      const { lines } = await openFile(writeRecords(input, moved), file);
      expect(new Set(lines.map(({ row }) => row)).size).toBe(4);
      expect(lines.map(({ row }) => moved[row])).toEqual([7, 2, 20, 11].map((row) => rows[row]));
    }
  });

  test('a labelled copy that moves to the index of a reviewed row does not take its verdict', async () => {
    const rows = ROWS.with(32, { ...ROWS[7], label: '1' });
    const { input, file } = await createReviewedFile(rows);
    expect(getVerdicts(await openFile(writeRecords(input, rows.toReversed()), file))).toEqual({ 32: 1, 37: 0 });
  });

  test('without an id, a changed row has left the input until it is changed back', async () => {
    const { input, file } = await createReviewedFile();
    writeRecords(input, ROWS.with(7, { ...ROWS[7], size: '0.26' }));
    const opened = await openFile(input, file, { query: [] });
    expect(getVerdicts(opened)).toEqual({ 2: 0 });
    expect(opened.state.departed.map(({ label, values }) => [label, values.texts.get('size')])).toEqual([
      [1, ROWS[7].size],
    ]);
    expect(readRecords(file)[0]).toMatchObject({ pu_row: '', verdict: 'yes', town: 'Oslo' });
    expect(getVerdicts(await openFile(writeRecords(input, ROWS), file))).toEqual({ 7: 1, 2: 0 });
  });

  test('a lost column and another label are rejected', async () => {
    const { input, file } = await createReviewedFile();
    await expect(openFile(input, file, { label: 'town', positive: ['Oslo'] })).rejects.toThrow(/another --label/);
    writeRecords(
      input,
      ROWS.map(({ town, ...row }) => row),
    );
    await expect(openFile(input, file)).rejects.toThrow(/other columns/);
  });

  test('a label added later overrides the verdict', async () => {
    const { input, file } = await createReviewedFile();
    writeRecords(
      input,
      ROWS.map((row, index) => (index === 2 || index === 11 ? { ...row, label: '1' } : row)),
    );
    const opened = await openFile(input, file, { query: [] });
    expect(opened.state).toMatchObject({
      verdicts: [{ row: 7 }, { row: 2, label: 1, isLabeledInInput: true }],
      open: [],
    });
    expect(opened.warnings).toEqual([expect.stringMatching(/label for 1 reviewed row.* differs from it on line 3/)]);
    expect(readRecords(file)[1].verdict).toBe('no');
  });

  test('a large input is not read for the verdicts, unless it or its labels may have changed', async () => {
    const writeLargeInput = (size) => {
      const label = Int8Array.from({ length: 100_001 }, (_, row) =>
        row > 99_990 ? 1 : row === 7 || row === 8 ? 2 : -1,
      );
      return write(
        'large.arrow',
        tableToIPC(tableFromArrays({ size: Float32Array.from(label, (_, row) => size(row)), label }), 'file'),
      );
    };
    const [input, file] = [writeLargeInput((row) => row), path('large-review.csv')];
    await openFile(input, file, { positive: ['1'], query: [7, 2] });
    fillVerdicts(file, 'yes', 'no');
    const run = vi.spyOn(pool, 'run');
    expect(getVerdicts(await openFile(input, file, { positive: ['1'], query: [] }))).toEqual({ 7: 1, 2: 0 });
    expect(new Set(run.mock.calls.map(([task]) => task))).toEqual(new Set(['countBlock']));
    run.mockRestore();
    expect(getVerdicts(await openFile(input, file, { positive: ['1', '2'], oneClass: true }))).toEqual({ 2: 0, 7: 1 });
    const swapped = writeLargeInput((row) => (row === 2 ? 50 : row === 50 ? 2 : row));
    expect(getVerdicts(await openFile(swapped, file, { positive: ['1'] }))).toEqual({ 7: 1, 50: 0 });
  });
});

describe('writing', () => {
  test('verdicts typed during training are kept', async () => {
    const { input, file } = await createReviewedFile();
    await openFile(input, file, { query: [3], beforeAppend: () => fillVerdicts(file, 'no', 'no', 'yes', 'yes') });
    expect(readRecords(file).map(({ verdict }) => verdict)).toEqual(['no', 'no', 'yes', 'yes', '']);
  });

  test('rows that another run added concurrently are not queried twice', async () => {
    const { input, file } = await createReviewedFile();
    await expect(
      openFile(input, file, { query: [3], beforeAppend: () => openFile(input, file, { query: [3] }) }),
    ).rejects.toThrow(/Run again/);
    expect(readRecords(file)).toHaveLength(5);
  });

  test('a concurrent save is never overwritten', async () => {
    const file = path('raced.csv');
    const saves = ['theirs', 'theirs again'];
    await editFile(file, async (bytes) => {
      if (saves.length > 0) writeFileSync(file, saves.shift());
      return Buffer.from(`${bytes} and ours`);
    });
    expect(readFileSync(file, 'utf8')).toBe('theirs again and ours');
    expect(readdirSync(directory).filter((name) => name.startsWith('.'))).toEqual([]);
  });

  test('a write preserves a symbolic link and the file mode', async () => {
    const { input, file } = await createReviewedFile();
    chmodSync(file, 0o600);
    symlinkSync(file, path('link.csv'));
    await openFile(input, path('link.csv'), { query: [3] });
    expect([
      lstatSync(path('link.csv')).isSymbolicLink(),
      statSync(file).mode & 0o777,
      readRecords(file).length,
    ]).toEqual([true, 0o600, 5]);
  });
});

describe('verdicts', () => {
  const createMapping = (classes, labels) => ({ classes, labels: new Map(Object.entries(labels)) });

  test.each([
    [
      ['positive'],
      { fraud: 1, fine: 0, open: -1 },
      { Y: 1, FRAUD: 1, fine: 0, '0.0': 0, open: undefined, unknown: undefined },
    ],
    [['positive'], { 0: 1, 1: -1 }, { 0: 1, 1: undefined, yes: 1, no: 0 }],
    [['1', '2'], { 1: 1, 2: 2 }, { '2,0': 2, 0: 0, yes: undefined, '?': 'unsure' }],
    [['no', 'yes'], { no: 1, yes: 2 }, { yes: 2, no: 0, 'Class No': 1 }],
  ])('are read for the classes %j and the labels %j', (classes, labels, expected) => {
    const parseAnswer = createAnswerParser(createMapping(classes, labels));
    expect(Object.fromEntries(Object.keys(expected).map((text) => [text, parseAnswer(text)]))).toEqual(expected);
  });

  test('round-trip through formatting and parsing', () => {
    const classes = ['no', 'unsure', '=1', '0', 'Ünï'];
    const mapping = createMapping(classes, Object.fromEntries(classes.map((name, index) => [name, index + 1])));
    const answers = ['open', 'unsure', 0, 1, 2, 3, 4, 5];
    expect(answers.map((answer) => createAnswerParser(mapping)(formatAnswer(answer, mapping)))).toEqual(answers);
  });
});

test.each(['csv', 'xlsx'])('a format 1 %s file keeps its meaning, also once its rows have moved', async (kind) => {
  const file = path(`format-1.${kind}`);
  copyFileSync(`fixtures/verdicts/format-1.${kind}`, file);
  const rows = readRecords('fixtures/verdicts/input.csv');
  for (const order of [rows, rows.toReversed()]) {
    const index = (row) => order.indexOf(rows[row]);
    expect((await openFile(writeRecords(path('stored.csv'), order), file)).state).toEqual({
      verdicts: [
        { row: index(3), label: 1, round: 1, chance: 1 },
        { row: index(0), label: 0, round: 1, chance: 0.08 },
      ],
      unsure: [{ row: index(1), round: 2, chance: 1 }],
      open: [{ row: index(2), round: 2, chance: 0.25 }],
    });
  }
});

test('a format 1 file keeps the designs of its draws', async () => {
  const file = path('format-1-design.csv');
  copyFileSync('fixtures/verdicts/format-1-design.csv', file);
  expect((await openFile('fixtures/verdicts/input.csv', file)).state).toMatchObject({
    verdicts: [
      { row: 3, chance: 1, knownCount: 2 },
      { row: 0, chance: 0.08, draw: { rank: 2, population: 3, maxWeight: 12.5 } },
    ],
    open: [{ row: 2, chance: 0.25, draw: { rank: undefined, population: 2, maxWeight: 4 } }],
  });
});
