import type { Column, NumberColumn, TextColumn } from '../../columns/column.ts';
import { createIndexRange } from '../../math/vectors.ts';
import type { Kernel, Pointer } from '../kernel.ts';
import { foldText } from './fold-text.ts';
import type { TextStyle, TokenSpec } from './types.ts';

/** The tokens of `count` values from `firstCode`. `ends` has the cumulative token count after each value. */
type TokenBatch = { tokens: Pointer; ends: Pointer; firstCode: number; count: number };

/** Each distinct value of a column is tokenized once. */
interface TokenizedColumn {
  /** The index of each row's value, or -1 if it is missing. */
  codes: Int32Array;
  valueCount: number;
  /** A batch, and whatever `visit` allocates in the kernel, is freed when `visit` returns. */
  forEachBatch(visit: (batch: TokenBatch) => void): void;
}

/** A cell is truncated to this many characters. */
export const MAX_TOKENIZED_LENGTH = 8_000;
/** The scripts with no spaces between words, as the body of a character class. The model format depends on them. */
export const UNSPACED_SCRIPTS = String.raw`\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff`;
/** Small enough that the tokens of a batch stay in the CPU cache. */
const BATCH_CHARACTERS = 32_000;
/** The flags and the character classes of workers/kernels/learn/tokenize.ts. */
const STYLE_FLAGS: Record<TextStyle, number> = {
  words: 1,
  id: 2,
  ip: 2,
  address: 1 | 2 | 4,
  tags: 1 | 8,
  prose: 1 | 16,
};
const [SPACE, LETTER, DIGIT, SYMBOL, UNSPACED_LETTER] = [0, 1, 2, 3, 4];

let characterClasses: Int32Array | undefined;

/** Returns one byte for each UTF-16 code unit. Surrogate pairs, such as emoji, are classed as an unspaced script. */
function buildCharacterClasses(): Int32Array {
  // Defaulting to LETTER avoids loading the Unicode property tables in each thread.
  const classes = new Uint8Array(0x10000).fill(LETTER).fill(SYMBOL, 0, 0xc0).fill(SYMBOL, 0x2000, 0x3040);
  const ranges: [string, number][] = [
    ['a-z', LETTER],
    ['0-9', DIGIT],
    [String.raw`\0- \u2000-\u200f\u2028-\u202f`, SPACE],
    [String.raw`\u060c\u061b\u061f\u06d4\u0964\u0965`, SYMBOL],
    [String.raw`${UNSPACED_SCRIPTS}\ud800-\udfff`, UNSPACED_LETTER],
  ];
  const codeUnits = Buffer.from(Uint16Array.from(createIndexRange(0x10000)).buffer).toString('utf16le');
  for (const [range, characterClass] of ranges) {
    for (const { index, 0: match } of codeUnits.matchAll(new RegExp(`[${range}]+`, 'g')))
      classes.fill(characterClass, index, index + match.length);
  }
  return new Int32Array(classes.buffer);
}

export function tokenizeColumn(kernel: Kernel, spec: TokenSpec, column: Column): TokenizedColumn {
  if (spec.kind === 'tokens') return tokenizeText(kernel, STYLE_FLAGS[spec.style], column as TextColumn);
  return tokenizeNumbers(kernel, spec.kind === 'time' ? spec.periods : [1], column as NumberColumn);
}

/** Returns the token of each row's whole value, or NaN if it has none. */
export function hashTexts(kernel: Kernel, column: TextColumn): Float64Array {
  const { codes, valueCount, forEachBatch } = tokenizeText(kernel, 0, column);
  const hashes = new Float64Array(valueCount + 1).fill(Number.NaN);
  forEachBatch(({ tokens, ends, firstCode, count }) => {
    for (let i = 0, position = 0; i < count; i++)
      if (kernel.i32[ends / 4 + i] > position) hashes[firstCode + i + 1] = kernel.i32[tokens / 4 + position++];
  });
  return new Float64Array(codes).map((code) => hashes[code + 1]);
}

function tokenizeText(kernel: Kernel, flags: number, column: TextColumn): TokenizedColumn {
  const { codes, dictionary } = compactDictionary(column);
  const forEachBatch: TokenizedColumn['forEachBatch'] = (visit) => {
    characterClasses ??= buildCharacterClasses();
    for (let firstCode = 0; firstCode < dictionary.length;) {
      using _scope = kernel.openScope();
      const texts = sliceBatch(dictionary, firstCode);
      const text = `${foldText(texts.join('\0'))}\0`;
      const sizes = [(text.length + 1) >> 1, texts.length, 8_192, 5 * text.length];
      const [codeUnits, ends, seenTokens, tokens] = sizes.map((size) => kernel.allocate(size));
      Buffer.from(kernel.u8.buffer, codeUnits, 2 * text.length).write(text, 'utf16le');
      kernel.call.tokenize(tokens, ends, codeUnits, texts.length, kernel.store(characterClasses), seenTokens, flags);
      visit({ tokens, ends, firstCode, count: texts.length });
      firstCode += texts.length;
    }
  };
  return { codes, valueCount: dictionary.length, forEachBatch };
}

/** Drops the unused entries of a dictionary that is longer than the column, as after selecting a few rows. */
function compactDictionary({ codes, dictionary }: TextColumn): Omit<TextColumn, 'kind'> {
  if (dictionary.length <= codes.length) return { codes, dictionary };
  const newCodes = new Map<number, number>();
  return {
    codes: codes.map((code) => (code < 0 ? -1 : newCodes.getOrInsert(code, newCodes.size))),
    dictionary: Array.from(newCodes.keys(), (code) => dictionary[code]),
  };
}

function sliceBatch(dictionary: string[], firstCode: number): string[] {
  const texts: string[] = [];
  for (let code = firstCode, size = 0; code < dictionary.length && size < BATCH_CHARACTERS; code++) {
    const text =
      dictionary[code].length > MAX_TOKENIZED_LENGTH
        ? dictionary[code].slice(0, MAX_TOKENIZED_LENGTH)
        : dictionary[code];
    texts.push(text.includes('\0') ? text.replaceAll('\0', ' ') : text);
    size += text.length + 1;
  }
  return texts;
}

/** Returns the token of an integer. `salt` separates different units. The lowest bit, which flags a subword, is 0. */
export function hashInteger(value: number, salt: number): number {
  let hash = Math.imul((value | 0) ^ Math.imul((value / 2 ** 32 + salt) | 0, 0x9e3779b1), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) & ~1;
}

/** Each finite value gets the token of `floor(value / period)` for each of `periods`. */
function tokenizeNumbers(kernel: Kernel, periods: number[], { values }: NumberColumn): TokenizedColumn {
  const count = values.length;
  const forEachBatch: TokenizedColumn['forEachBatch'] = (visit) => {
    using _scope = kernel.openScope();
    const [tokens, ends] = [count * periods.length, count].map((size) => kernel.allocate(size));
    const { i32 } = kernel;
    for (let row = 0, tokenCount = 0; row < count; row++) {
      for (let salt = 0; salt < periods.length && Number.isFinite(values[row]); salt++) {
        i32[tokens / 4 + tokenCount++] = hashInteger(Math.floor(values[row] / periods[salt]), salt);
      }
      i32[ends / 4 + row] = tokenCount;
    }
    visit({ tokens, ends, firstCode: 0, count });
  };
  return { codes: createIndexRange(count), valueCount: count, forEachBatch };
}
