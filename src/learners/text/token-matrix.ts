import { selectTop } from '../../math/statistics.ts';
import { concatRows, createIndexRange, rescale, takeRows } from '../../math/vectors.ts';
import type { Kernel, Pointer } from '../kernel.ts';
import { TUNED } from '../tuned-parameters.ts';
import { buildVocabulary, computeIdf, type TokenColumn } from './token-column.ts';

/** Maps each token id of a column to the index of a weight, and to the token's value for that weight. */
export interface Term {
  indices: Int32Array;
  values: Float32Array;
}

/** The sparse matrix of workers/kernels/learn/sparse.ts. A row has a segment for each column, then one for the bias. */
export interface TokenMatrix {
  kernel: Kernel;
  entries: Pointer;
  starts: Pointer;
  rowCount: number;
  segmentCount: number;
  /** The last weight is the bias. */
  weightCount: number;
  /** For each column, its own weights and, in a table with prose, those that the columns of words share. */
  terms: Term[][];
}

export function storeTokenMatrix(kernel: Kernel, columns: TokenColumn[]): TokenMatrix {
  const rowCount = columns[0].codes.length;
  const hasProse = columns.some(({ style }) => style === 'prose');
  const wordColumns = columns.filter(({ style }) => hasProse && ['prose', 'words'].includes(style));
  const shared = wordColumns.length > 1 ? buildSharedTerms(kernel, wordColumns) : undefined;
  let biasIndex = shared?.weightCount ?? 0;
  const terms = columns.map((column): Term[] => {
    const sharedTerm = shared?.terms.get(column);
    // The other columns' own weights already let them differ from the longest.
    if (sharedTerm && column === shared?.longest) return [sharedTerm];
    const indices = createIndexRange(column.idf.length).map(() => biasIndex++);
    if (!sharedTerm) return [{ indices, values: column.idf }];
    return [{ indices, values: rescale(column.idf.slice(), 0, TUNED.ownTokenWeight) }, sharedTerm];
  });
  const entryCount = columns.reduce((sum, column, index) => sum + terms[index].length * countTokens(column), rowCount);
  const segmentCount = columns.length + 1;
  const [entries, starts] = [2 * entryCount, rowCount * segmentCount + 1].map((size) => kernel.allocate(size));
  const { i32, f32 } = kernel;
  for (let row = 0, offset = entries / 4, segment = starts / 4; row < rowCount; row++) {
    for (let index = 0; index < columns.length; index++) {
      for (const term of terms[index]) offset = writeEntries(kernel, offset, columns[index], row, term);
      i32[++segment] = (offset - entries / 4) / 2;
    }
    i32[offset++] = biasIndex;
    f32[offset++] = 1;
    i32[++segment] = (offset - entries / 4) / 2;
  }
  return { kernel, entries, starts, rowCount, segmentCount, weightCount: biasIndex + 1, terms };
}

function countTokens({ rowCounts }: TokenColumn): number {
  return rowCounts.reduce((sum, count) => sum + count, 0);
}

/** Gives a token one weight in all `columns`, so that a word of a title is learnt from the bodies too. */
function buildSharedTerms(
  kernel: Kernel,
  columns: TokenColumn[],
): { terms: Map<TokenColumn, Term>; longest: TokenColumn; weightCount: number } {
  const [sharedIds, vocabulary] = buildVocabulary(kernel, concatRows(columns.map((column) => column.vocabulary)));
  const counts = new Int32Array(vocabulary.length);
  const columnCounts = concatRows(columns.map(({ rowCounts }) => rowCounts));
  for (let i = 0; i < sharedIds.length; i++) counts[sharedIds[i]] += columnCounts[i];
  const rowCount = columns[0].codes.length;
  const idf = computeIdf(
    vocabulary,
    counts.map((count) => Math.min(count, rowCount)),
    rowCount,
  );
  const [longest] = selectTop(columns, 1, countTokens);
  const terms = new Map<TokenColumn, Term>();
  let start = 0;
  for (const column of columns) {
    const indices = sharedIds.subarray(start, start + column.vocabulary.length);
    const scale = (countTokens(column) / countTokens(longest)) ** TUNED.lengthExponent;
    terms.set(column, { indices, values: rescale(takeRows(idf, indices), 0, scale) });
    start += indices.length;
  }
  return { terms, longest, weightCount: vocabulary.length };
}

/** Writes the (weight index, value) pairs of `row` from `offset`, and returns the offset after them. */
function writeEntries({ i32, f32 }: Kernel, offset: number, column: TokenColumn, row: number, term: Term): number {
  const { codes, starts, tokenIds } = column;
  const { indices, values } = term;
  if (codes[row] < 0) return offset;
  const end = starts[codes[row] + 1];
  const scale = 1 / Math.sqrt(end - starts[codes[row]]);
  let nextOffset = offset;
  for (let index = starts[codes[row]]; index < end; index++) {
    i32[nextOffset++] = indices[tokenIds[index]];
    f32[nextOffset++] = scale * values[tokenIds[index]];
  }
  return nextOffset;
}
