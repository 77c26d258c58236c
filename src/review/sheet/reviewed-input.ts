import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import type { NamedColumn, NumberColumn, TextColumn } from '../../columns/column.ts';
import { readRows } from '../../columns/read-rows.ts';
import { isReservedColumn } from '../../columns/reserved-columns.ts';
import type { CountedBlock, CountedTable } from '../../labels/count-labels.ts';
import type { LabelOrigin } from '../../labels/label-origin.ts';
import type { RowValues } from '../../labels/sample.ts';
import { bisectLeft } from '../../math/curve.ts';
import type { Context } from '../../pool/map-blocks.ts';
import type { Field } from '../../table/source.ts';

export type LabelledTable = CountedTable & { origin: LabelOrigin };

/** The view of the input that a verdict file is matched against. */
export interface ReviewedInput {
  name: string;
  rows: number;
  /** Excludes the blocks of a separate table of known rows. */
  blocks: CountedBlock[];
  /** The fields that identify a row. Excludes the label, which may change, and the columns that halflit added. */
  fields: Field[];
  id?: string;
  /** The name of the label column, if the input has it. */
  label?: string;
  /** Changes whenever the input's files, their labels or the id may have. Absent for a table in memory. */
  version?: string;
  /** Likewise, for the keys of a large input. */
  stamp?: string;
}

/** A smaller input gets no stamp: it is fast to check, and its verdict file then depends only on its content. */
const MAX_UNSTAMPED_ROWS = 100_000;

const inputCache = new WeakMap<LabelledTable, ReviewedInput>();

/** The same object for every call with `table`. */
export function getReviewedInput(table: LabelledTable): ReviewedInput {
  return inputCache.getOrInsertComputed(table, describeInput);
}

function describeInput({ origin, blocks: allBlocks }: LabelledTable): ReviewedInput {
  const [{ source, rule }] = origin.tables;
  const blocks = allBlocks.slice(0, source.blocks.length);
  const label = 'field' in rule && !rule.lookup ? rule.field : undefined;
  const fields = source.fields.filter(
    ({ name, column, kind }) => name !== label && kind !== 'unusable' && !isReservedColumn(column),
  );
  const rows = blocks.reduce((sum, { length }) => sum + length, 0);
  const id = fields.find((field) => field === origin.id)?.name;
  const stamp = source.files && computeStamp(source.files, fields, blocks);
  const version = stamp && `${stamp} ${id ?? ''}`.trim();
  return {
    name: source.name,
    rows,
    blocks,
    fields,
    id,
    label,
    version,
    stamp: rows > MAX_UNSTAMPED_ROWS ? stamp : undefined,
  };
}

function computeStamp(files: string[], fields: Field[], blocks: CountedBlock[]): string {
  const { rule, labels } = blocks[0].labelling;
  const lookup = 'field' in rule ? rule.lookup : undefined;
  const versions = files.map((path) => statSync(path)).map((file) => [file.ino, file.size, file.mtimeMs, file.ctimeMs]);
  const counts = blocks.map((block) => block.counts);
  const labelling = ['field' in rule && rule.field, [...labels], lookup?.dictionary, counts];
  const hash = createHash('sha256').update(JSON.stringify([versions, fields, labelling]));
  if (lookup) hash.update(lookup.ids.characters).update(lookup.ids.offsets).update(lookup.codes);
  return hash.digest('hex').slice(0, 12);
}

/** The fields of `input` that have one of `names`. */
export function selectFields({ fields }: ReviewedInput, names: Iterable<string>): Field[] {
  const selected = new Set(names);
  return fields.filter(({ name }) => selected.has(name));
}

export function hashColumnNames(fields: Field[]): string {
  const names = JSON.stringify(fields.map(({ name }) => name).sort());
  return createHash('sha256').update(names).digest('hex').slice(0, 6);
}

interface RowTexts {
  /** Ascending and distinct. */
  rows: number[];
  columns: NamedColumn[];
  /** A row's values in the order of the fields. A missing one is empty. */
  getCells(row: number): string[];
}

export async function readTexts(input: ReviewedInput, requestedRows: number[], context: Context): Promise<RowTexts> {
  const { blocks, fields } = input;
  const rows = [...new Set(requestedRows)].sort((a, b) => a - b);
  const requests = fields.map(({ name }) => ({ name, as: 'text' as const }));
  const columns = rows.length > 0 ? await readRows(blocks, rows, requests, context) : [];
  const getCells = (row: number): string[] => {
    const index = bisectLeft(rows, row);
    return columns.map(({ column }) => (column as TextColumn).dictionary[(column as TextColumn).codes[index]] ?? '');
  };
  return { rows, columns, getCells };
}

/** The values of each of `rows`, as a store keeps them. */
export async function readValues(input: ReviewedInput, rows: number[], context: Context): Promise<RowValues[]> {
  if (rows.length === 0) return [];
  const texts = await readTexts(input, rows, context);
  const requests = input.fields.flatMap(({ name, kind }) => (kind === 'text' ? [] : { name, as: 'number' as const }));
  const numericColumns = await readRows(input.blocks, texts.rows, requests, context);
  return rows.map((row) => {
    const cells = new Map(texts.getCells(row).map((text, index) => [input.fields[index].name, text]));
    const [numbers, index] = [new Map<string, number>(), bisectLeft(texts.rows, row)];
    for (const { name, column } of numericColumns) {
      const [value, parsed] = [(column as NumberColumn).values[index], Number(cells.get(name))];
      if (Number.isFinite(value) && value !== parsed && value !== Math.fround(parsed)) numbers.set(name, value);
    }
    return { texts: cells, numbers };
  });
}
