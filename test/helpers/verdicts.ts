import { readFileSync, writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { countLabels } from '../../src/labels/count-labels.ts';
import { buildLabelMapping } from '../../src/labels/label-mapping.ts';
import { findLabelOrigin } from '../../src/labels/label-origin.ts';
import { appendQueries } from '../../src/review/sheet/append-queries.ts';
import { openVerdictFile } from '../../src/review/sheet/verdict-file.ts';
import { openInput } from '../../src/table/open-input.ts';

/** The records of a CSV file, with every cell as text. */
export function readRecords(path) {
  return Papa.parse(readFileSync(path, 'utf8'), { header: true, skipEmptyLines: true }).data;
}

export function writeRecords(path, records, options = {}) {
  writeFileSync(path, `${Papa.unparse(records, { newline: '\n', ...options })}\n`);
  return path;
}

/** Opens a verdict file against `input`, and appends queries for the zero-based rows in `query`, without training. */
export async function openTestVerdictFile(pool, input, path, { query, beforeAppend, restore, ...overrides } = {}) {
  const options = { label: 'label', ...overrides };
  const context = { pool };
  await using source = await openInput(input, { pool });
  const origin = await findLabelOrigin(source, undefined, options, context);
  const table = await countLabels(origin, (counts) => buildLabelMapping(origin.name, counts, options), context);
  const file = await openVerdictFile(path, { ...table, origin }, context, { mayBeNew: Boolean(query), restore });
  await beforeAppend?.();
  const defaults = { round: 1, chance: 1, class: table.classes[0], reasons: 'size = 1' };
  const queries = query?.map((row) => ({ ...defaults, ...(typeof row === 'number' ? { row } : row) }));
  return queries ? await appendQueries(file, queries, context) : file;
}
