import { extname } from 'node:path';
import { HalflitError } from '../../errors.ts';
import { formatList, quoteValue } from '../../format-text.ts';
import { type Answer, type Classes, createAnswerParser } from './answers.ts';
import { type LineDesign, parseDesign } from './design.ts';
import { FORMAT_VERSION, getKeyId, parseInclusionProbability, parseKey, parseVersion, type RowKey } from './key.ts';
import type { Sheet } from './sheet.ts';

/** The reserved columns that `readLines` parses. The others are only for the reviewer. */
const PARSED_COLUMNS = ['pu_row', 'verdict', 'pu_round', 'pu_chance', 'pu_key', 'pu_design', 'pu_revision'] as const;
const RESERVED_COLUMNS = [...PARSED_COLUMNS, 'pu_class', 'pu_reasons', 'pu_resembles', 'pu_note'] as const;

type ReservedColumn = (typeof RESERVED_COLUMNS)[number];

/** A line of the file that refers to an input row. */
export interface Line {
  /** Zero-based index into `Sheet.rows`. */
  lineIndex: number;
  /** The zero-based input row, or -1 for none. */
  row: number;
  answer: Answer;
  round: number;
  inclusionProbability: number;
  design: LineDesign;
  /** The stored revision of the verdict that halflit last wrote to this line, or 0. */
  revision: number;
  /** A line that the user added has none. */
  key?: RowKey;
}

export interface SheetContents {
  path: string;
  sheet: Sheet;
  headerIndex: number;
  lines: Line[];
  /** The index of the column `heading`, or -1. An exact match takes precedence over a case-insensitive one. */
  findColumn(heading: string): number;
  getCell(lineIndex: number, heading: string): string;
  /** Appends the column `heading` if the user has removed it. */
  setCell(lineIndex: number, heading: ReservedColumn | 'note', text: string): void;
}

/** An id that is stable when the line is answered, sorted or copied, and when its row moves. */
export function getLineId({ key, row }: Pick<Line, 'key' | 'row'>): string {
  return key ? getKeyId(key) : String(row);
}

export function sortByQueryOrder<Item extends Pick<Line, 'key' | 'row'>>(lines: Item[]): Item[] {
  return lines.toSorted((a, b) => (a.key?.serial ?? Infinity) - (b.key?.serial ?? Infinity) || a.row - b.row);
}

export function formatLineNumbers(lines: Line[]): string {
  const numbers = lines.map(({ lineIndex }) => lineIndex + 1).sort((a, b) => a - b);
  return `${lines.length > 1 ? 'lines' : 'line'} ${formatList(numbers.map(String), 8)}`;
}

/** The heading of the reviewer's notes: `note`, unless that is a column of the input. */
export function getNoteHeading(contents: SheetContents, fields: { name: string }[]): 'note' | 'pu_note' {
  const isTaken = fields.some(({ name }) => normalizeHeading(name) === 'note');
  return isTaken || contents.findColumn('pu_note') >= 0 ? 'pu_note' : 'note';
}

function normalizeHeading(heading: string): string {
  return heading.trim().replaceAll("'", '').toLowerCase();
}

function isHeader(cells: string[]): boolean {
  return cells.some((cell) => normalizeHeading(cell) === 'pu_row');
}

/** The heading for the input column `name`. One that collides with a reserved column gets the prefix `input_`. */
export function toHeading(name: string): string {
  const baseName = normalizeHeading(name).replace(/^(input_)+/, '');
  return RESERVED_COLUMNS.some((reserved) => reserved === baseName) ? `input_${name}` : name;
}

/** Parses a verdict file, and throws if any line is ambiguous. Without `bytes`, the sheet is empty. */
export async function readContents(path: string, bytes: Buffer | undefined, classes: Classes): Promise<SheetContents> {
  const sheet = await readSheet(path, bytes);
  const headerIndex = Math.max(0, sheet.rows.findIndex(isHeader));
  const findColumn = (heading: string): number => {
    const headings = sheet.rows[headerIndex] ?? [];
    const exact = headings.indexOf(heading);
    return exact >= 0 ? exact : headings.findIndex((other) => normalizeHeading(other) === normalizeHeading(heading));
  };
  const getCell: SheetContents['getCell'] = (index, heading) => sheet.rows[index][findColumn(heading)]?.trim() ?? '';
  const setCell: SheetContents['setCell'] = (index, heading, text) => {
    const getWidth = (): number => sheet.rows.reduce((max, { length }) => Math.max(max, length), 0);
    if (findColumn(heading) < 0) sheet.set(headerIndex, getWidth(), heading);
    sheet.set(index, findColumn(heading), text);
  };
  const contents: SheetContents = { path, sheet, headerIndex, lines: [], findColumn, getCell, setCell };
  if (sheet.rows.every((cells) => cells.every((cell) => !cell.trim()))) return contents;
  for (const heading of RESERVED_COLUMNS) {
    const count = sheet.rows[contents.headerIndex].filter((other) => normalizeHeading(other) === heading).length;
    if (count > 1) throw new HalflitError(`${path} has ${count} columns called ${heading}. Rename all but one`);
    if (count === 0 && (heading === 'pu_row' || heading === 'verdict')) {
      throw new HalflitError(`${path} has no column ${heading}. Put it back, or name another file with --verdicts`);
    }
  }
  return { ...contents, lines: readLines(contents, classes) };
}

export function readLines(contents: SheetContents, mapping: Classes): Line[] {
  const parseAnswer = createCellParser(contents.sheet, mapping);
  const columns = PARSED_COLUMNS.map(contents.findColumn);
  return contents.sheet.rows.flatMap((cells, lineIndex): Line | [] => {
    const [row, verdict, round, probabilityCell, keyCell, design, revision] = columns.map(
      (column) => cells[column]?.trim() ?? '',
    );
    const answer = parseAnswer(verdict);
    // Skips lines that the user added as titles, notes or totals.
    const isAnnotation = !keyCell && !/\d/.test(row) && (answer === undefined || answer === 'open');
    if (lineIndex <= contents.headerIndex || isAnnotation) return [];
    const throwError = (message: string): never => {
      throw new HalflitError(`line ${lineIndex + 1} of ${contents.path} ${message}`);
    };
    const version = parseVersion(keyCell);
    if (version > FORMAT_VERSION) throwError(`is in format ${version}, from a later halflit. Upgrade`);
    if (answer === undefined) return throwError(`has the verdict ${quoteValue(verdict)}. ${describeAnswers(mapping)}`);
    if (!keyCell && !round && !probabilityCell) {
      const number =
        parseInteger(row) || throwError(`has ${quoteValue(row)} for pu_row. Give the input's row, counted from 1`);
      return { lineIndex, row: number - 1, answer, round: 0, inclusionProbability: 1, design: {}, revision: 0 };
    }
    const throwCellError = (heading: ReservedColumn, text: string): never =>
      throwError(`has ${text ? quoteValue(text) : 'nothing'} for ${heading}. Restore that cell from an earlier copy`);
    const key = parseKey(keyCell) ?? throwCellError('pu_key', keyCell);
    if (parseInteger(row) !== key.row && Number(row) !== key.row) {
      const advice = 'Undo that edit, or a sort of only some columns';
      throwError(`has ${quoteValue(row)} for pu_row, but the pu_key of row ${key.row}. ${advice}`);
    }
    return {
      lineIndex,
      row: key.row - 1,
      answer,
      round: (round ? parseInteger(round) : undefined) ?? throwCellError('pu_round', round),
      inclusionProbability: parseInclusionProbability(probabilityCell) ?? throwCellError('pu_chance', probabilityCell),
      design: parseDesign(design) ?? throwCellError('pu_design', design),
      revision: parseInteger(revision) ?? throwCellError('pu_revision', revision),
      key,
    };
  });
}

/** Also reads a class name in any code page, if all that give a class agree. */
function createCellParser(sheet: Sheet, mapping: Classes): (text: string) => Answer | undefined {
  const parseAnswer = createAnswerParser(mapping);
  const parseInAnyCodePage = (text: string): Answer | undefined => {
    const [answer, otherAnswer] = new Set(sheet.listDecodings?.(text).flatMap((each) => parseAnswer(each) ?? []));
    return otherAnswer === undefined ? answer : undefined;
  };
  const cache = new Map<string, Answer | undefined>();
  return (text) => cache.getOrInsertComputed(text, () => parseAnswer(text) ?? parseInAnyCodePage(text));
}

function describeAnswers({ classes }: Classes): string {
  const words = classes.length > 1 ? `a class (${formatList(classes.map(quoteValue))})` : 'yes';
  return `Write ${words}, no or unsure, or leave it blank. Remarks can go in the note column`;
}

/** Accepts the thousands separators and zero decimals that a spreadsheet adds. Empty text is 0. */
function parseInteger(text: string): number | undefined {
  const digits = text.replace(/[.,]00?$/, '').replace(/[.,'’\s](?=\d{3}\b)/g, '');
  return /^\d*$/.test(digits) ? Number(digits) : undefined;
}

async function readSheet(path: string, bytes: Buffer | undefined): Promise<Sheet> {
  const kind = extname(path).toLowerCase();
  if (kind === '.xlsx') return (await import('./xlsx-sheet.ts')).openXlsxSheet(path, bytes, isHeader);
  if (kind === '.csv' || kind === '.tsv') return (await import('./text-sheet.ts')).openTextSheet(path, bytes, isHeader);
  throw new HalflitError(`${path} can't be a verdict file. End its name with .csv, .tsv or .xlsx`);
}
