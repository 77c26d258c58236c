// The cells of `pu_resembles`.
import type { RowName } from '../../schemas/results.ts';
import type { SheetContents } from './lines.ts';

const RESEMBLED_ROW = /(?:^| \()(known )?row (\d+)\)?$/;

/** As in `row 17`, `known row 3` or `c-1042 (row 17)`. */
export function formatResembledRow({ row, name }: RowName, hasId: boolean): string {
  return !hasId || name === `row ${row + 1}` ? name : `${name} (row ${row + 1})`;
}

/** The zero-based row in a cell. Rows of a separate known table follow the `inputRowCount` rows. */
export function parseResembledRow(cell: string, inputRowCount: number): number | undefined {
  const match = RESEMBLED_ROW.exec(cell);
  return match ? Number(match[2]) - 1 + (match[1] ? inputRowCount : 0) : undefined;
}

/** Known rows have no fingerprint, so after rows move only the id in a cell is still valid. */
export function clearResembledRow(contents: SheetContents, lineIndex: number): void {
  const text = contents.getCell(lineIndex, 'pu_resembles');
  if (RESEMBLED_ROW.test(text)) contents.setCell(lineIndex, 'pu_resembles', text.replace(RESEMBLED_ROW, ''));
}
