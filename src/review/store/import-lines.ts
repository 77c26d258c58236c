// Records for the lines that no store has, as in a sheet from an earlier release, or one that was sent on its own.
import type { Context } from '../../pool/map-blocks.ts';
import type { Field } from '../../table/source.ts';
import { fingerprintRecords } from '../matching/fingerprint-records.ts';
import type { QueryMatches } from '../matching/match-queries.ts';
import { getKeyId, type RowKey } from '../sheet/key.ts';
import { type Line, type SheetContents, toHeading } from '../sheet/lines.ts';
import { type ReviewedInput, readValues } from '../sheet/reviewed-input.ts';
import { unescapeFormulas } from '../sheet/sheet.ts';
import { EXPLANATION_COLUMNS, type QueryRecord } from './queries.ts';

/** The records of keyed `lines`, with the sheet's own copies of their rows' values. */
export function importLines(
  contents: SheetContents,
  lines: Line[],
  input: ReviewedInput,
  fieldsByHash: Map<string, Field[]>,
): QueryRecord[] {
  const findColumns = (names: readonly string[], getHeading: (name: string) => string): [string, number][] =>
    names
      .map((name): [string, number] => [name, contents.findColumn(getHeading(name))])
      .filter(([, column]) => column >= 0);
  const valueColumns = findColumns(
    input.fields.map(({ name }) => name),
    toHeading,
  );
  const explanationColumns = findColumns(EXPLANATION_COLUMNS, String);
  const records = lines.map(({ lineIndex, key, round, inclusionProbability, design }): QueryRecord => {
    const readCells = (columns: [string, number][]): [string, string][] =>
      columns.map(([name, column]) => [name, unescapeFormulas(contents.sheet.rows[lineIndex][column]?.trim() ?? '')]);
    const texts = new Map(readCells(valueColumns));
    const explanation = Object.fromEntries(readCells(explanationColumns));
    const row = { name: input.id && texts.get(input.id), values: { texts, numbers: new Map() }, isVerified: false };
    return { key: key as RowKey, round, inclusionProbability, design, explanation, ...row };
  });
  for (const [hash, group] of Map.groupBy(records, ({ key }) => key.columns)) {
    const fingerprints = fingerprintRecords(group, fieldsByHash.get(hash) ?? []);
    for (const [index, record] of group.entries()) record.isVerified = fingerprints[index] === record.key.fingerprint;
  }
  return records;
}

/** Replaces, in place, the values of each record whose row is unchanged with the input's. */
export async function readImportedValues(
  records: QueryRecord[],
  { matches, changedIds }: QueryMatches,
  input: ReviewedInput,
  context: Context,
): Promise<void> {
  const matched = records.flatMap((record) => {
    const match = matches.get(getKeyId(record.key));
    return match && !changedIds.has(getKeyId(record.key)) ? { record, match } : [];
  });
  const values = await readValues(
    input,
    matched.map(({ match }) => match.row),
    context,
  );
  for (const [index, { record, match }] of matched.entries()) {
    const name = input.id && values[index].texts.get(input.id);
    Object.assign(record, { name, values: values[index], isVerified: true, exactFingerprint: match.exactFingerprint });
  }
}
