// Splits text into tokens, each a 32-bit hash. Saved models hold these hashes, so no rule here may change.

/** The character classes in `kinds`. */
const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const SYMBOL: u8 = 3;
/** A character of a script without spaces between words. */
const UNSPACED: u8 = 4;

/** The bits of `rules`. The whole text is always a token. */
const WORDS = 1;
const PREFIXES = 2;
const SUFFIXES = 4;
const ITEMS = 8;
const PAIRS = 16;

/** Subword tokens are emitted only within this many bytes from the start of a text. */
const SUBWORD_LIMIT_BYTES: usize = 1024;
const SEEN_SLOTS: u32 = 4096;
/** A word of up to this many bytes has two subwords: its first four characters and its last four. */
const LONG_WORD_BYTES: usize = 12;

let outputPointer: usize = 0;
let seenTable: usize = 0;
let stamp: u64 = 0;
/** The hash of the word that `emitWord` read last. */
let lastWord: u64 = 0;

/**
 * Reads `count` zero-terminated UTF-16 texts. Writes each text's distinct tokens to `tokens`, at most five per
 * character, and the cumulative token count to ends[count]. Subwords and word pairs are odd. kinds[65536] holds bytes, and
 * seen[8192] is zeroed scratch space.
 */
export function tokenize(
  tokens: usize,
  ends: usize,
  text: usize,
  count: u32,
  kinds: usize,
  seen: usize,
  rules: i32,
): void {
  outputPointer = tokens;
  seenTable = seen;
  for (let entry: u32 = 0; entry < count; entry++) {
    stamp = u64(entry + 1) << 32;
    let end = text;
    let textHash: u64 = 1;
    for (let unit = load<u16>(end); unit !== 0; unit = load<u16>(end)) {
      if (rules & PREFIXES && end > text && isSeparator(kinds, unit)) emitToken(mixHash(textHash, 0), 0);
      textHash = mixHash(textHash, unit);
      end += 2;
    }
    if (end > text) emitToken(textHash, 0);
    if (rules & WORDS) emitWords(text, end, kinds, (rules & PAIRS) !== 0);
    if (rules & SUFFIXES) emitSuffixes(text, end, kinds);
    if (rules & ITEMS) emitItems(text, end);
    store<u32>(ends + (entry << 2), u32((outputPointer - tokens) >> 2));
    text = end + 2;
  }
}

/**
 * Emits words, subwords, the digit patterns of words with digits, and symbols. With `emitsPairs`, it also emits each
 * pair of words that only spaces or hyphens separate.
 */
function emitWords(start: usize, end: usize, kinds: usize, emitsPairs: bool): void {
  let previousWord: u64 = 0;
  for (let pointer = start; pointer < end;) {
    const kind = load<u8>(kinds + load<u16>(pointer));
    const emitsSubwords = pointer - start < SUBWORD_LIMIT_BYTES;
    if (kind === UNSPACED || (kind === SYMBOL && load<u16>(pointer) !== 0x2d)) previousWord = 0;
    if (kind === LETTER || kind === DIGIT) {
      pointer = emitWord(pointer, kinds, emitsSubwords);
      if (emitsPairs && previousWord !== 0) emitToken(mixHash(mixHash(previousWord, 0x20) ^ lastWord, 0), 1);
      previousWord = lastWord;
    } else if (kind === UNSPACED) pointer = emitUnspaced(pointer, kinds, emitsSubwords);
    else {
      if (kind === SYMBOL) emitToken(mixHash(2, load<u16>(pointer)), 0);
      pointer += 2;
    }
  }
}

function emitWord(start: usize, kinds: usize, emitsSubwords: bool): usize {
  let word: u64 = 2;
  let seenKinds: u8 = 0;
  let end = start;
  for (; ; end += 2) {
    const kind = load<u8>(kinds + load<u16>(end));
    if (kind !== LETTER && kind !== DIGIT) break;
    seenKinds |= kind;
    word = mixHash(word, load<u16>(end));
  }
  emitToken(word, 0);
  lastWord = word;
  if (seenKinds & DIGIT) {
    let shape: u64 = 3;
    for (let pointer = start; pointer < end; pointer += 2)
      shape = mixHash(shape, load<u8>(kinds + load<u16>(pointer)) === DIGIT ? 0x30 : load<u16>(pointer));
    emitToken(shape, 0);
  }
  if (!emitsSubwords || end - start < 8) return end;
  // A long word may be a compound, so each character 4-gram is a subword.
  const step: usize = end - start > LONG_WORD_BYTES ? 2 : max<usize>(2, end - start - 8);
  for (let pointer = start; pointer + 8 <= end; pointer += step) emitToken(mixHash(load<u64>(pointer), 0), 1);
  return end;
}

/** Emits character bigrams as words, and unigrams and trigrams as subwords. */
function emitUnspaced(start: usize, kinds: usize, emitsSubwords: bool): usize {
  let window: u64 = 0;
  let pointer = start;
  for (; load<u8>(kinds + load<u16>(pointer)) === UNSPACED; pointer += 2) {
    window = ((window << 16) | load<u16>(pointer)) & 0xffffffffffff;
    emitToken(mixHash(window & 0xffff, 0), 1);
    if (pointer - start >= 2) emitToken(mixHash(window & 0xffffffff, 0), 0);
    if (emitsSubwords && pointer - start >= 4) emitToken(mixHash(window, 0), 1);
  }
  return pointer;
}

function emitSuffixes(start: usize, end: usize, kinds: usize): void {
  let suffix: u64 = 4;
  for (let pointer = end - 2; pointer > start; pointer -= 2) {
    suffix = mixHash(suffix, load<u16>(pointer));
    if (isSeparator(kinds, load<u16>(pointer))) emitToken(suffix, 0);
  }
}

/** Emits the items delimited by commas, semicolons or bars, ignoring spaces, quotes and square brackets. */
function emitItems(start: usize, end: usize): void {
  let item: u64 = 5;
  for (let pointer = start; pointer <= end; pointer += 2) {
    const unit = load<u16>(pointer);
    if (unit === 0 || unit === 0x2c || unit === 0x3b || unit === 0x7c) {
      if (item !== 5) emitToken(item, 0);
      item = 5;
    } else if (unit > 0x20 && unit !== 0x22 && unit !== 0x27 && unit !== 0x5b && unit !== 0x5d)
      item = mixHash(item, unit);
  }
}

function isSeparator(kinds: usize, unit: u16): bool {
  const kind = load<u8>(kinds + unit);
  return kind === 0 || kind === SYMBOL;
}

function mixHash(hash: u64, unit: u16): u64 {
  return (hash ^ (hash >> 29) ^ (u64(unit) << 8)) * ((u64(0x9e3779b9) << 32) | 0x7f4a7c15);
}

/** Appends a token, unless `seenTable` holds it for the current text. */
function emitToken(hash: u64, subwordBit: u32): void {
  const token = (u32(hash >> 32) & ~1) | subwordBit;
  const slot = seenTable + ((token >> 20) % SEEN_SLOTS) * 8;
  const isNew = load<u64>(slot) !== (stamp | token);
  store<u64>(slot, stamp | token);
  store<u32>(outputPointer, token);
  outputPointer += usize(isNew) << 2;
}
