import { isUtf8 } from 'node:buffer';
import Papa from 'papaparse';
import { HalflitError } from '../../errors.ts';
import { escapeFormulas, type HeaderTest, type Sheet, setCell } from './sheet.ts';

const BYTE_ORDER_MARK = '\ufeff';
/** It assigns a character to every byte, so a file in any other code page is also written back unchanged. */
const CODE_PAGE = 'windows-1252';
const CODE_PAGE_CHARACTERS = decodeCodePage(Uint8Array.from({ length: 256 }, (_, byte) => byte));
const BYTE_BY_CHARACTER = new Map([...CODE_PAGE_CHARACTERS].map((character, byte) => [character, byte]));

function decodeCodePage(bytes: Uint8Array): string {
  return new TextDecoder(CODE_PAGE).decode(bytes);
}

/** A character that the code page lacks becomes `?`. */
function encodeCodePage(text: string): Uint8Array {
  return Uint8Array.from(text, (character) => BYTE_BY_CHARACTER.get(character) ?? '?'.charCodeAt(0));
}

/** The other code pages in which Excel saves CSV files. */
const OTHER_CODE_PAGES = [
  ...[874, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258].map((number) => `windows-${number}`),
  ...['shift_jis', 'gbk', 'big5', 'euc-kr', 'macintosh', 'ibm866'],
];

function listDecodings(text: string): string[] {
  const bytes = encodeCodePage(text);
  return OTHER_CODE_PAGES.map((codePage) => new TextDecoder(codePage).decode(bytes));
}

/** A delimited file, which is written back with its own delimiter, line ends and encoding. */
export function openTextSheet(path: string, bytes: Buffer = Buffer.alloc(0), isHeader: HeaderTest): Sheet {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : isUtf8(bytes) ? 'utf8' : CODE_PAGE;
  const stored = encoding === CODE_PAGE ? decodeCodePage(bytes) : bytes.toString(encoding);
  const text = stored.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const parse = (delimiter: string, preview = 0): Papa.ParseResult<string[]> =>
    Papa.parse<string[]>(text, { delimiter, newline: '\n', preview });
  const delimiter =
    [',', ';', '\t', '|'].find((candidate) => parse(candidate, 20).data.some(isHeader)) ??
    (/\.tsv$/i.test(path) ? '\t' : ',');
  const { data: rows, errors } = parse(delimiter);
  if (errors.length > 0) {
    throw new HalflitError(`line ${(errors[0].row ?? 0) + 1} of ${path} has a quote that is not closed. Close it`);
  }
  const newline = stored.endsWith('\r\n') ? '\r\n' : '\n';
  const toCellText = (value: string): string =>
    escapeFormulas(encoding === CODE_PAGE ? decodeCodePage(encodeCodePage(value)) : value);
  return {
    rows,
    toCellText,
    listDecodings: encoding === CODE_PAGE ? listDecodings : undefined,
    set: (row, column, value) => setCell(rows, row, column, toCellText(value)),
    async serialize() {
      const body = Papa.unparse(rows, { delimiter, newline }) + newline;
      if (encoding === CODE_PAGE) return encodeCodePage(body);
      // Without a byte order mark, Excel misreads non-ASCII characters.
      const needsByteOrderMark =
        stored.startsWith(BYTE_ORDER_MARK) || (encoding === 'utf8' && Buffer.byteLength(body) > body.length);
      return Buffer.from(needsByteOrderMark ? BYTE_ORDER_MARK + body : body, encoding);
    },
  };
}
