import { posix } from 'node:path';
import { DOMParser, type Document, type Element, XMLSerializer } from '@xmldom/xmldom';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { cellRef, parseCellRef } from 'hucre';
import { escapeCellText } from '../../table/xlsx/encode-xlsx.ts';

export interface NewCell {
  /** Such as `C12`. */
  address: string;
  text: string;
}

const WORKBOOK = 'xl/workbook.xml';

/**
 * Changes some cells of one sheet, and leaves the rest of the archive as it is. Spreadsheet libraries write a workbook
 * anew from what they understood of it, which loses a user's charts, comments and results of formulas.
 */
export function patchWorkbook(bytes: Uint8Array, sheetName: string, cells: NewCell[]): Uint8Array {
  const archive = unzipSync(bytes);
  const readXml = (part: string): Document =>
    new DOMParser().parseFromString(strFromU8(archive[part]).trimStart(), 'text/xml');
  const [workbook, relations] = [WORKBOOK, 'xl/_rels/workbook.xml.rels'].map(readXml);
  const entry = findElements(workbook, 'sheet').find((element) => element.getAttribute('name') === sheetName);
  const relationId = [...(entry?.attributes ?? [])].find(({ localName }) => localName === 'id')?.value;
  const relation = findElements(relations, 'Relationship').find((element) => element.getAttribute('Id') === relationId);
  const part = posix.resolve('/xl', relation?.getAttribute('Target') as string).slice(1);
  const sheet = readXml(part);

  const [rows] = findElements(sheet, 'sheetData');
  const rowsByNumber = addAddresses(rows);
  for (const { address, text } of cells) {
    const row = rowsByNumber.getOrInsertComputed(address.replace(/\D+/, ''), (number) =>
      getOrInsertChild(rows, 'row', number),
    );
    row.removeAttribute('spans');
    setCellText(getOrInsertChild(row, 'c', address), text);
  }
  // Like `spans`, `dimension` is an optional size hint, which may now be stale.
  for (const size of findElements(sheet, 'dimension')) size.parentNode?.removeChild(size);
  for (const calculation of findElements(workbook, 'calcPr')) calculation.setAttribute('fullCalcOnLoad', '1');

  const serializer = new XMLSerializer();
  archive[part] = strToU8(serializer.serializeToString(sheet));
  archive[WORKBOOK] = strToU8(serializer.serializeToString(workbook));
  return zipSync(archive);
}

function findElements(document: Document, name: string): Element[] {
  return [...document.getElementsByTagNameNS('*', name)];
}

function createElement(parent: Element, name: string): Element {
  return (parent.ownerDocument as Document).createElementNS(
    parent.namespaceURI,
    parent.prefix ? `${parent.prefix}:${name}` : name,
  );
}

/** Sets the optional attribute `r` of each row and cell, which else follows its predecessor. Returns the rows by `r`. */
function addAddresses(rows: Element): Map<string, Element> {
  const rowsByNumber = new Map<string, Element>();
  let rowNumber = 0;
  for (const row of rows.getElementsByTagNameNS('*', 'row')) {
    rowNumber = Number(row.getAttribute('r') ?? rowNumber + 1);
    row.setAttribute('r', String(rowNumber));
    rowsByNumber.set(String(rowNumber), row);
    let column = -1;
    for (const cell of row.getElementsByTagNameNS('*', 'c')) {
      const address = cell.getAttribute('r');
      column = address ? parseCellRef(address).col : column + 1;
      if (!address) cell.setAttribute('r', cellRef(rowNumber - 1, column));
    }
  }
  return rowsByNumber;
}

/** Finds or inserts the row or cell at `address`. Children are sorted by address length, then by address. */
function getOrInsertChild(parent: Element, name: string, address: string): Element {
  let next: Element | null = null;
  for (let child = parent.lastChild as Element | null; child; child = child.previousSibling as Element | null) {
    if (child.localName !== name) continue;
    const other = child.getAttribute('r') ?? '';
    if (other === address) return child;
    if (other.length === address.length ? other < address : other.length < address.length) break;
    next = child;
  }
  const created = createElement(parent, name);
  created.setAttribute('r', address);
  parent.insertBefore(created, next);
  return created;
}

/** Only a number that a spreadsheet shows and saves unchanged is stored as one. */
function setCellText(cell: Element, text: string): void {
  cell.textContent = '';
  cell.removeAttribute('t');
  if (!text) return;
  if (text.length < 12 && Number.isFinite(Number(text)) && String(Number(text)) === text) {
    cell.appendChild(createElement(cell, 'v')).textContent = text;
    return;
  }
  cell.setAttribute('t', 'inlineStr');
  cell.appendChild(createElement(cell, 'is')).appendChild(createElement(cell, 't')).textContent = escapeCellText(text);
}
