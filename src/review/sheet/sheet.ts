/** The cells of a verdict file. It is edited in place, which preserves any other content. */
export interface Sheet {
  /** Every line from the first, with each cell's text as it stands. Lines may differ in length. */
  readonly rows: string[][];
  /** The sheet grows as needed. The text never becomes a formula. */
  set(row: number, column: number, text: string): void;
  /** What a cell holds after `set` with `text`. */
  toCellText(text: string): string;
  /** What the text of a cell may mean, if the file does not name its code page. */
  listDecodings?(text: string): string[];
  serialize(): Promise<Uint8Array>;
}

/** Recognizes the header line, which selects the delimiter or the sheet of a workbook. */
export type HeaderTest = (cells: string[]) => boolean;

export function setCell(rows: string[][], row: number, column: number, text: string): void {
  while (rows.length <= row) rows.push([]);
  while (rows[row].length < column) rows[row].push('');
  rows[row][column] = text;
}

/** A spreadsheet that expects another delimiter starts a cell after each of these, whatever the quotes say. */
const FORMULA = /(^|[,;\t\r\n])(?=[ "]*[=@＝＠]|"*[+\-＋－](?![\d.]+(?:e[+-]?\d+)?(?:$|[,;\t\r\n])))/gi;

/** Prefixes an apostrophe to anything that a spreadsheet could evaluate as a formula. */
export function escapeFormulas(text: string): string {
  return text.trim().replace(FORMULA, "$1'");
}

/** The inverse of `escapeFormulas`, unless the text had such an apostrophe already. */
export function unescapeFormulas(text: string): string {
  return text.replace(/(^|[,;\t\r\n])'(?=[ "]*[=@＝＠+\-＋－])/g, '$1');
}
