import { UNSPACED_SCRIPTS } from '../../learners/text/tokenize.ts';
import type { Cell } from './protocol.ts';

export interface ParsedReason {
  text: string;
  column?: string;
  /** The words or phrases that it quotes from a text value. */
  phrases: string[];
}

/** A character that continues a word, in a script that separates words with spaces. */
const WORD_CHARACTER = String.raw`[[\p{L}\p{M}\p{N}]--[${UNSPACED_SCRIPTS}]]`;
const PHRASE_START = `(?:(?<!${WORD_CHARACTER})|(?!${WORD_CHARACTER}))`;
const PHRASE_END = `(?:(?!${WORD_CHARACTER})|(?<!${WORD_CHARACTER}))`;
const WORD_SEPARATOR = String.raw`[^\p{L}\p{M}\p{N}]+`;

/** Splits a `pu_reasons` cell where one of `columns` starts a reason. The sheet may have put an apostrophe there. */
export function parseReasons(cell: string, columns: string[]): ParsedReason[] {
  const startsReason = (text: string, column: string): boolean =>
    text.startsWith(column) && /^ (?:= |is missing|has ")/.test(text.slice(column.length));
  const reasons: ParsedReason[] = [];
  for (const part of cell ? cell.split('; ') : []) {
    const text = columns.some((name) => startsReason(part, name)) ? part : part.replace(/^'/, '');
    const column = columns.find((name) => startsReason(text, name));
    const previous = reasons.at(-1);
    if (column === undefined && previous) previous.text += `; ${text}`;
    else reasons.push({ text, column, phrases: [] });
  }
  return reasons.map(({ text, column }) => {
    const quoted = /^ has "(.*)"$/s.exec(text.slice(column?.length));
    return { text, column, phrases: quoted?.[1].split('", "') ?? [] };
  });
}

/** Finds `phrases` as whole words in `text`, in any letter case and with any punctuation between a phrase's words. */
export function findHighlights(text: string, phrases: string[]): Cell['highlights'] {
  const matches = phrases.filter(Boolean).flatMap((phrase) => {
    const pattern = phrase.split(' ').map(RegExp.escape).join(WORD_SEPARATOR);
    return [...text.matchAll(new RegExp(PHRASE_START + pattern + PHRASE_END, 'giv'))];
  });
  const ranges: Cell['highlights'] = [];
  for (const { index, 0: match } of matches.sort((a, b) => a.index - b.index)) {
    const previous = ranges.at(-1);
    if (previous && index <= previous[1]) previous[1] = Math.max(previous[1], index + match.length);
    else ranges.push([index, index + match.length]);
  }
  return ranges;
}
