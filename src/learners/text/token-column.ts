import type { Column } from '../../columns/column.ts';
import { concatRows } from '../../math/vectors.ts';
import { borrowKernel, type Kernel, type Pointer } from '../kernel.ts';
import { TUNED } from '../tuned-parameters.ts';
import { LINEAR } from './parameters.ts';
import { allocateHashTable } from './predict.ts';
import { tokenizeColumn } from './tokenize.ts';
import type { TextStyle, TokenSpec } from './types.ts';

/** A tokenized column. It is independent of the labels. */
export interface TokenColumn {
  style: TextStyle;
  codes: Int32Array;
  /** The value with code c has the `tokenIds` from `starts[c]` to `starts[c + 1]`. */
  starts: Int32Array;
  tokenIds: Int32Array;
  /** By token id: the hash, the document frequency, and the inverse document frequency scaled to a mean square of 1. */
  vocabulary: Int32Array;
  rowCounts: Int32Array;
  idf: Float32Array;
}

const INITIAL_VOCABULARY_CAPACITY = 60_000;

export function buildTokenColumn(spec: TokenSpec, column: Column): TokenColumn {
  using scratch = borrowKernel();
  const { kernel } = scratch;
  const { codes, valueCount, forEachBatch } = tokenizeColumn(kernel, spec, column);
  const starts = new Int32Array(valueCount + 1);
  const batches: Int32Array[] = [];
  forEachBatch(({ tokens, ends, firstCode, count }) => {
    for (let i = 0; i < count; i++) starts[firstCode + i + 1] = starts[firstCode] + kernel.i32[ends / 4 + i];
    batches.push(copyIntegers(kernel, tokens, starts[firstCode + count] - starts[firstCode]));
  });
  const [tokenIds, vocabulary] = buildVocabulary(kernel, concatRows(batches));
  const rowCounts = countRows(codes, starts, tokenIds, vocabulary.length);
  const style = spec.kind === 'tokens' ? spec.style : 'id';
  return {
    style,
    codes,
    starts,
    tokenIds,
    vocabulary,
    rowCounts,
    idf: computeIdf(vocabulary, rowCounts, codes.length),
  };
}

function copyIntegers(kernel: Kernel, pointer: Pointer, length: number): Int32Array {
  return kernel.i32.slice(pointer / 4, pointer / 4 + length);
}

export function buildVocabulary(kernel: Kernel, tokens: Int32Array): [tokenIds: Int32Array, vocabulary: Int32Array] {
  for (let capacity = Math.min(tokens.length, INITIAL_VOCABULARY_CAPACITY); ; capacity *= 4) {
    using _scope = kernel.openScope();
    const [table, mask] = allocateHashTable(kernel, capacity);
    const [tokenIds, vocabulary] = [kernel.store(tokens), kernel.allocate(mask)];
    const size = kernel.call.assignTokenIds(tokenIds, tokens.length, table, mask, vocabulary);
    if (size >= 0) return [copyIntegers(kernel, tokenIds, tokens.length), copyIntegers(kernel, vocabulary, size)];
  }
}

function countRows(codes: Int32Array, starts: Int32Array, tokenIds: Int32Array, vocabularySize: number): Int32Array {
  const counts = new Int32Array(vocabularySize);
  for (const code of codes) if (code >= 0) for (let i = starts[code]; i < starts[code + 1]; i++) counts[tokenIds[i]]++;
  return counts;
}

export function computeIdf(vocabulary: Int32Array, rowCounts: Int32Array, rowCount: number): Float32Array {
  const { idfSmoothing } = LINEAR;
  // A long text has enough words, and their pieces and pairs would mostly add noise.
  const meanLength = rowCounts.reduce((sum, count) => sum + count, 0) / rowCount;
  const secondaryWeight = TUNED.secondaryTokenWeight * Math.min(1, Math.sqrt(TUNED.shortTextLength / meanLength));
  const idf = new Float32Array(vocabulary.length);
  let [sumOfSquares, totalCount] = [0, 0];
  for (let id = 0; id < idf.length; id++) {
    const weight = vocabulary[id] & 1 ? secondaryWeight : 1;
    const value = weight * (1 + Math.log((rowCount + idfSmoothing) / (rowCounts[id] + idfSmoothing)));
    idf[id] = value;
    sumOfSquares += rowCounts[id] * value * value;
    totalCount += rowCounts[id];
  }
  const scale = Math.sqrt(totalCount / sumOfSquares);
  for (let id = 0; id < idf.length; id++) idf[id] *= scale;
  return idf;
}
