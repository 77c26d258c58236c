// Compares the texts of cells, of which one may have been through a spreadsheet or another file format.
import { clamp } from '../../estimation/statistics.ts';
import { formatFloat32 } from '../../table/data/format-number.ts';

/** A spreadsheet keeps 15 digits, and some CSV readers are inexact in the last few bits. */
const MAX_RELATIVE_ERROR = 1e-14;

/** Drops what a spreadsheet changes in any cell: case, spaces, escaping apostrophes and a number's notation. */
export function normalizeCell(text: string): string {
  const folded = text.replace(/['\s]/g, '').toLowerCase();
  const number = folded ? Number(folded.replace(',', '.')) : Number.NaN;
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? String(number) : folded;
}

/** False if the texts are numbers that differ by more than the rounding of a file format. */
export function mayBeSameNumber(firstText: string, secondText: string): boolean {
  const [first, second] = [Number(firstText), Number(secondText)];
  if (!(Math.abs(first - second) > MAX_RELATIVE_ERROR * Math.abs(first))) return true;
  const single = Math.fround(first);
  const isSingle = (value: number): boolean => value === single || value === Number(formatFloat32(single));
  return single === Math.fround(second) && (isSingle(first) || isSingle(second));
}

/** As `mayBeSameNumber`, but also true if a spreadsheet could show the number `text` as `cell`. */
export function mayBeRoundedTo(text: string, cell: string): boolean {
  const digitCount = cell.replace(/e.*|\D/gi, '').replace(/^0+/, '').length;
  return mayBeSameNumber(text, cell) || Number(Number(text).toPrecision(clamp(digitCount, 1, 100))) === Number(cell);
}
