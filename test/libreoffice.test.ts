import { execFile, spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, describe, expect, test } from 'vitest';
import { Pool } from '../src/pool/pool.ts';
import { readContents } from '../src/review/sheet/lines.ts';
import { listVerdicts } from '../src/review/verdicts.ts';
import { createVerdictFixtures, getVerdicts, ROWS } from './helpers/reviewed-file.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { writeRecords } from './helpers/verdicts.ts';

const { path } = createTemporaryDirectory();
const pool = new Pool(1);
afterAll(() => pool.close());
const { openFile } = createVerdictFixtures(pool, path);

/** Opens `file` in LibreOffice Calc, and saves it in place with the export `filter`. */
async function resaveFile(file, filter) {
  const profile = `-env:UserInstallation=${pathToFileURL(path('profile'))}`;
  // Comma, double quote, UTF-8, from line 1, in English, with dates and other special numbers detected.
  const importFilter = extname(file) === '.csv' ? ['--infilter=CSV:44,34,76,1,,1033,false,true'] : [];
  const args = [profile, '--headless', ...importFilter, '--convert-to', filter, '--outdir', path('saved'), file];
  await promisify(execFile)('soffice', args);
  copyFileSync(path(`saved/${basename(file)}`), file);
}

const rows = ROWS.map((row, index) => ({
  ...row,
  code: `00${index}`,
  opened: `2026-03-${10 + (index % 19)}T08:30:00`,
  time: (1.7e9 + 0.000_001 + index / 8).toFixed(6),
  remark: index % 2 ? `=1+${index}` : `two "quoted"\nlines, ${index}`,
}));

describe.skipIf(spawnSync('soffice', ['--version']).error)('a round trip through LibreOffice', () => {
  test.each([
    ['UTF-8.csv', 'csv:Text - txt - csv (StarCalc):44,34,76'],
    ['Windows-1252 with semicolons.csv', 'csv:Text - txt - csv (StarCalc):59,34,1'],
    ['workbook.xlsx', 'xlsx:Calc MS Excel 2007 XML'],
  ])('as %s keeps every verdict, note and design', async (name, filter) => {
    const [input, file] = [writeRecords(path('input.csv'), rows), path(name)];
    const draw = { rank: 3, population: 34, maxWeight: 12.5 };
    const { table } = await openFile(input, file, {
      id: 'account',
      query: [7, { row: 2, chance: 0.08, draw, knownCount: 6 }, 20],
    });
    const contents = await readContents(file, readFileSync(file), table);
    for (const [index, verdict] of ['yes', 'no'].entries()) contents.setCell(index + 1, 'verdict', verdict);
    contents.setCell(1, 'note', '=café, "twice"');
    writeFileSync(file, await contents.sheet.serialize());
    await openFile(input, file, { id: 'account', query: [] });
    const before = readFileSync(file);
    await resaveFile(file, filter);
    expect(readFileSync(file)).not.toEqual(before);

    const opened = await openFile(writeRecords(input, rows.toReversed()), file, { id: 'account', query: [10] });
    expect([getVerdicts(opened), opened.warnings]).toEqual([{ 32: 1, 37: 0 }, []]);
    expect(opened.state).toMatchObject({
      verdicts: [{ chance: 1 }, { chance: 0.08, draw }],
      open: [{ row: 19 }, { row: 10 }],
    });
    expect((await listVerdicts(opened)).map(({ note }) => note)).toEqual(['=café, "twice"', '', '', '']);
    expect(opened.sheetLines.map(({ revision }) => revision)).toEqual([1, 1, 0, 0]);
    const { getCell } = await readContents(file, readFileSync(file), table);
    expect(getCell(1, 'remark')).toMatch(/=1\+7$/);
  });
});
