import type { TextColumn } from '../columns/column.ts';
import { UNSPACED_SCRIPTS } from '../learners/text/tokenize.ts';
import type { TextStyle } from '../learners/text/types.ts';
import { takeEvenlySpaced } from '../math/statistics.ts';
import { TEXT_STYLE } from './parameters.ts';
import { inferVectorLength } from './vector.ts';

const IP = /^(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{0,4}(?::[\da-f.]{0,15}){2,7})(?:[:/]\d+)?$/i;
/** An e-mail address, a URL, a host or file name, or a path. */
const ADDRESS =
  /^(?:\S+@\S+|[a-z][\w+.-]*:\/\/.*|\S+\.[a-z]{2,}(?:[:/?#]\S*)?|(?:[a-z]:|~|\.*)[/\\].+|\S*[a-z]{2}\/[a-z]\S*)$/i;
const TAGS = /^(?:\[["'\]].*|\[[\d, ]+\]|[^\s,;|]+(?:[,;|] ?[^\s,;|]+)+[,;| ]*)$/s;
/** A word without digits. Non-ASCII characters count as letters. */
const WORD = new RegExp(
  String.raw`[${UNSPACED_SCRIPTS}]{2}|(?<!\S)[("']?[a-z\u00c0-\uffff'-]{2,}[.,:;!?)"]*(?!\S)`,
  'gi',
);

/** True for the styles that have no words. */
export function isIdentifierStyle(style: TextStyle): boolean {
  return style === 'id' || style === 'ip';
}

/** Infers the tokenization style of a column from the form of its values, without the labels. */
export function inferTextStyle(column: TextColumn): TextStyle {
  const { dictionary } = column;
  // A vector differs in every row, but is no id.
  if (inferVectorLength(column) > 0) return 'tags';
  const { sampleSize, prefixLength, minFraction, maxCodeLengths, minProseWords } = TEXT_STYLE;
  const texts = takeEvenlySpaced(dictionary, sampleSize).map((text) => text.slice(0, prefixLength));
  const computeFraction = (test: (text: string) => boolean): number => texts.filter(test).length / texts.length;
  const countWords = (text: string): number => text.match(WORD)?.length ?? 0;
  if (computeFraction((text) => IP.test(text)) > minFraction.ip) return 'ip';
  if (computeFraction((text) => TAGS.test(text)) > minFraction.tags) return 'tags';
  if (computeFraction((text) => ADDRESS.test(text)) > minFraction.address) return 'address';
  if (computeFraction((text) => countWords(text) >= minProseWords) > minFraction.prose) return 'prose';
  if (computeFraction((text) => countWords(text) > 1) > minFraction.words) return 'words';
  // Alphabetic codes have a fixed length, and names do not.
  const hasNames = computeFraction((text) => countWords(text) === 1 && !/\d/.test(text)) > minFraction.names;
  return hasNames && new Set(texts.map(({ length }) => length)).size > maxCodeLengths ? 'words' : 'id';
}
