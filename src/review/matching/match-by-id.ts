import type { Context } from '../../pool/map-blocks.ts';
import { searchRows } from '../sheet/find-rows.ts';
import type { RowMatch } from '../sheet/fingerprint.ts';
import { type ReviewedInput, readTexts, selectFields } from '../sheet/reviewed-input.ts';
import type { QueryRecord } from '../store/queries.ts';
import { normalizeCell } from './compare-cells.ts';
import { fingerprintRecords } from './fingerprint-records.ts';

/** Matches each of `records` to the one row that has its value in column `id`, unless that is in `assignedRows`. */
export async function matchById(
  records: QueryRecord[],
  id: string,
  input: ReviewedInput,
  assignedRows: Set<number>,
  context: Context,
): Promise<(RowMatch | undefined)[]> {
  if (records.length === 0) return [];
  const fields = selectFields(input, [id]);
  const [fingerprints, exacts] = [false, true].map((isExact) => fingerprintRecords(records, fields, isExact));
  // A second match shows that the id is ambiguous.
  const maxCounts = new Map(Array.from(fingerprints, (fingerprint) => [fingerprint, 2]));
  const found = await searchRows({ maxCounts, exactFingerprints: new Set(exacts) }, { ...input, fields }, context);
  const matches = records.map(({ values }, index) => {
    const rows = found.get(fingerprints[index])?.filter((match) => match.exactFingerprint === exacts[index]) ?? [];
    return values.texts.get(id) && rows.length === 1 ? rows[0] : undefined;
  });
  // A spreadsheet may have turned an unverified id into another row's, as 007 into 7. Most other cells must agree then.
  const unverifiedRows = matches.flatMap((match, index) => (match && !records[index].isVerified ? match.row : []));
  const texts = await readTexts(input, unverifiedRows, context);
  const agreesWithRow = ({ values }: QueryRecord, row: number): boolean => {
    const agreements = texts.getCells(row).flatMap((text, index) => {
      const { name } = input.fields[index];
      const cell = values.texts.get(name);
      return name === id || cell === undefined ? [] : normalizeCell(cell) === normalizeCell(text);
    });
    return 2 * agreements.filter(Boolean).length > agreements.length;
  };
  return matches.map((match, index) => {
    if (!match || assignedRows.has(match.row)) return undefined;
    if (!records[index].isVerified && !agreesWithRow(records[index], match.row)) return undefined;
    assignedRows.add(match.row);
    return { row: match.row, label: match.label, fingerprint: records[index].key.fingerprint };
  });
}
