import type { Column, NumberColumn } from '../columns/column.ts';
import { borrowKernel } from '../learners/kernel.ts';
import { hashInteger, hashTexts } from '../learners/text/tokenize.ts';
import type { TokenSpec, TokenWeights } from '../learners/text/types.ts';
import type { FieldEncoding, InteractionKey } from './encoding.ts';
import { toMilliseconds } from './time.ts';

/** A column as the text learner reads it. */
export interface TokenInput {
  spec: TokenSpec;
  model: TokenWeights;
  /** `columns` are in the order of the encoding. */
  read(columns: Column[]): Column;
}

/** The inputs of `encoding[index]` that have token weights, by slot: the field itself, then its interactions. */
export function listTokenInputs(encoding: FieldEncoding[], index: number): TokenInput[] {
  const field = encoding[index];
  if (!field.tokenWeights) return [];
  return [
    { spec: field as TokenSpec, model: field.tokenWeights, read: (columns) => readTokenColumn(field, columns[index]) },
    ...(field.interactions ?? []).map(
      ({ keys, tokenWeights }): TokenInput => ({
        spec: { kind: 'number' },
        model: tokenWeights,
        read: (columns) => ({
          kind: 'number',
          values: keys.map((key) => hashKey(encoding, columns, key)).reduce(combineHashes),
        }),
      }),
    ),
  ];
}

function readTokenColumn(field: FieldEncoding, column: Column): Column {
  if (field.kind !== 'time') return column;
  return { kind: 'number', values: toMilliseconds((column as NumberColumn).values, field.unit) };
}

/** Returns a hash of each row's value of `key`, or NaN if it is missing. Saved models depend on it. */
export function hashKey(
  encoding: FieldEncoding[],
  columns: Column[],
  { fieldIndex, period = 1 }: InteractionKey,
): Float64Array {
  const column = readTokenColumn(encoding[fieldIndex], columns[fieldIndex]);
  if (column.kind === 'number') {
    return new Float64Array(column.values).map((value) =>
      Number.isFinite(value) ? hashInteger(Math.floor(value / period), 0) : Number.NaN,
    );
  }
  using scratch = borrowKernel();
  return hashTexts(scratch.kernel, column);
}

export function combineHashes(first: Float64Array, second: Float64Array): Float64Array {
  return first.map((hash, row) => (Number.isNaN(hash + second[row]) ? Number.NaN : hashInteger(hash, second[row])));
}
