import { buffer } from 'node:stream/consumers';
import { cellRef, writeXlsxStream } from 'hucre';
import { HalflitError } from '../../errors.ts';
import { MAX_CELL_LENGTH } from '../../table/xlsx/encode-xlsx.ts';
import { readWorkbook, type Worksheet } from '../../table/xlsx/read-workbook.ts';
import { type NewCell, patchWorkbook } from './patch-workbook.ts';
import { escapeFormulas, type HeaderTest, type Sheet, setCell } from './sheet.ts';

/** The text of such a cell, which is not blank and is no valid verdict. */
const UNCALCULATED_TEXT = 'a formula with no saved result';
const WIDENED_COLUMNS = { count: 64, width: 16 };

/** The sheet of a workbook that holds the verdicts. */
export async function openXlsxSheet(path: string, stored: Buffer | undefined, isHeader: HeaderTest): Promise<Sheet> {
  const bytes = stored?.length ? stored : await createEmptyWorkbook();
  const sheets = (await readWorkbook(path, bytes)).map((sheet) => ({ sheet, rows: formatRows(sheet) }));
  if (sheets.length === 0) throw new HalflitError(`${path} has no sheet. Name another file with --verdicts`);
  const { sheet, rows } = sheets.find((entry) => entry.rows.some(isHeader)) ?? sheets[0];
  const changes: NewCell[] = [];
  return {
    rows,
    toCellText,
    set(row, column, value) {
      const text = toCellText(value);
      if (text === (rows[row]?.[column] ?? '')) return;
      const address = cellRef(row, column);
      if (hasFormula(sheet, row, column)) {
        throw new HalflitError(`cell ${address} of ${path} holds a formula, which halflit would overwrite. Clear it`);
      }
      setCell(rows, row, column, text);
      changes.push({ address, text });
    },
    serialize: async () => patchWorkbook(bytes, sheet.name, changes),
  };
}

/** Formulas are escaped because the workbook may be saved as CSV next. */
function toCellText(value: string): string {
  return escapeFormulas(value).slice(0, MAX_CELL_LENGTH);
}

function createEmptyWorkbook(): Promise<Uint8Array> {
  const columns = Array.from({ length: WIDENED_COLUMNS.count }, () => ({ width: WIDENED_COLUMNS.width }));
  return buffer(writeXlsxStream([], { name: 'review', columns, freezePane: { rows: 1 } }));
}

function hasFormula({ cells }: Worksheet, row: number, column: number): boolean {
  return cells?.get(`${row},${column}`)?.formula !== undefined;
}

function formatRows(sheet: Worksheet): string[][] {
  return sheet.rows.map((values, row) => {
    const texts = values.map((value, column) =>
      String(value ?? (hasFormula(sheet, row, column) ? UNCALCULATED_TEXT : '')),
    );
    return texts.slice(0, texts.findLastIndex(Boolean) + 1);
  });
}
