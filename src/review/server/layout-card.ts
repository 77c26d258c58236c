import type { Card, Cell } from './protocol.ts';
import { findHighlights, parseReasons } from './reasons.ts';

const MAX_COLUMNS = 200;
const MAX_VALUE_LENGTH = 20_000;
/** A longer value gets the full width of the page. */
const MAX_TABLE_VALUE_LENGTH = 60;
/** A longer value would cover the text that scrolls below it. */
const MAX_TITLE_LENGTH = 300;
const TITLE_COLUMN = /(?:^|[\s_.-])(?:title|subject|headline)$/i;

export type RowValue = Pick<Cell, 'column' | 'value' | 'known'>;
type CardLayout = Pick<Card, 'reasons' | 'title' | 'longTexts' | 'cells' | 'omittedColumnCount'>;

/** Divides a row's `values` into a title, long texts and table cells, and marks what `reasonsCell` names. */
export function layOutCard(values: RowValue[], reasonsCell: string): CardLayout {
  const reasons = parseReasons(
    reasonsCell,
    values.map(({ column }) => column),
  );
  const allCells = values.map(({ column, value, known }): Cell => {
    const reason = reasons.find((other) => other.column === column);
    const text = truncateText(value, MAX_VALUE_LENGTH);
    return {
      column,
      value: text,
      known: known && truncateText(known, MAX_VALUE_LENGTH),
      isReason: reason !== undefined,
      highlights: findHighlights(text, reason?.phrases ?? []),
    };
  });
  const title = findTitle(allCells);
  const others = allCells.filter((cell) => cell !== title);
  const visibleCells = new Set(
    others.toSorted((a, b) => Number(b.isReason) - Number(a.isReason)).slice(0, MAX_COLUMNS),
  );
  const isLong = ({ value, known = '' }: Cell): boolean =>
    Math.max(value.length, known.length) > MAX_TABLE_VALUE_LENGTH;
  return {
    reasons: reasons.map(({ text }) => text),
    title,
    longTexts: others.filter((cell) => visibleCells.has(cell) && isLong(cell)),
    cells: [...visibleCells].filter((cell) => !isLong(cell)),
    omittedColumnCount: others.length - visibleCells.size,
  };
}

/** The value of a column that is named like a title, or else the first phrase that precedes a much longer text. */
export function findTitle<Value extends RowValue>(values: Value[]): Value | undefined {
  const fits = ({ value }: Value): boolean => value !== '' && value.length <= MAX_TITLE_LENGTH;
  const bodyIndex = values.findIndex(({ value }) => value.length > MAX_TITLE_LENGTH);
  return (
    values.find((cell) => TITLE_COLUMN.test(cell.column) && fits(cell)) ??
    values.find((cell, index) => index < bodyIndex && fits(cell) && /\p{L} \S+ \p{L}/u.test(cell.value))
  );
}

export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
}
