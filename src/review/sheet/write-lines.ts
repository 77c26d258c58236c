import { EXPLANATION_COLUMNS, type QueryRecord } from '../store/queries.ts';
import type { Classes } from './answers.ts';
import { formatDesign } from './design.ts';
import { formatInclusionProbability, formatKey, type RowKey } from './key.ts';
import { getNoteHeading, type SheetContents, toHeading } from './lines.ts';
import type { ReviewedInput } from './reviewed-input.ts';

/** A spreadsheet has 16,384 columns. */
const MAX_COLUMNS = 16_000;

/** Gives an empty sheet its header. Returns false if it has one. */
export function writeHeader(contents: SheetContents, { id, fields }: ReviewedInput, { classes }: Classes): boolean {
  if (contents.findColumn('pu_row') >= 0) return false;
  const headings = [
    ...['pu_row', ...(id === undefined ? [] : [toHeading(id)]), 'verdict', getNoteHeading(contents, fields)],
    ...EXPLANATION_COLUMNS.filter((heading) => heading !== 'pu_class' || classes.length > 1),
    ...fields.flatMap(({ name }) => (name === id ? [] : toHeading(name))).slice(0, MAX_COLUMNS),
    ...['pu_round', 'pu_chance', 'pu_design', 'pu_revision', 'pu_key'],
  ];
  for (const [column, heading] of headings.entries()) contents.sheet.set(0, column, heading);
  return true;
}

/** Appends an open line for each of `records`. */
export function appendLines(
  contents: SheetContents,
  records: QueryRecord[],
  input: ReviewedInput,
  classes: Classes,
): void {
  if (records.length === 0) return;
  writeHeader(contents, input, classes);
  const { sheet } = contents;
  const columns = input.fields.map(({ name }) => contents.findColumn(toHeading(name)));
  let lineIndex = sheet.rows.findLastIndex((cells) => cells.some(Boolean));
  for (const record of records) {
    lineIndex++;
    for (const column of sheet.rows[contents.headerIndex].keys()) sheet.set(lineIndex, column, '');
    for (const [index, { name }] of input.fields.entries())
      if (columns[index] >= 0) sheet.set(lineIndex, columns[index], record.values.texts.get(name) ?? '');
    for (const heading of EXPLANATION_COLUMNS) {
      const text = record.explanation[heading];
      if (text !== undefined) contents.setCell(lineIndex, heading, text);
    }
    writeMetadata(contents, lineIndex, record);
  }
}

/** Writes the cells that tie a line to the query `record`. */
export function writeMetadata(contents: SheetContents, lineIndex: number, record: QueryRecord): void {
  contents.setCell(lineIndex, 'pu_round', String(record.round));
  contents.setCell(lineIndex, 'pu_chance', formatInclusionProbability(record.inclusionProbability));
  contents.setCell(lineIndex, 'pu_design', formatDesign(record.design));
  writeKey(contents, lineIndex, record.key);
}

/** `previousRow` is the one-based row that the line has. Its cell may be a formula, so it is written only if needed. */
export function writeKey(contents: SheetContents, lineIndex: number, key: RowKey, previousRow?: number): void {
  if (key.row !== previousRow) contents.setCell(lineIndex, 'pu_row', key.row > 0 ? String(key.row) : '');
  contents.setCell(lineIndex, 'pu_key', formatKey(key));
}
