import { UNLABELED } from '../../labels/label-counts.ts';
import type { Context } from '../../pool/map-blocks.ts';
import { fingerprintRows, searchRows } from '../sheet/find-rows.ts';
import type { RowMatch } from '../sheet/fingerprint.ts';
import type { RowKey } from '../sheet/key.ts';
import { type ReviewedInput, readTexts } from '../sheet/reviewed-input.ts';
import type { QueryRecord } from '../store/queries.ts';
import { mayBeRoundedTo, mayBeSameNumber } from './compare-cells.ts';
import { fingerprintRecords } from './fingerprint-records.ts';

/** A query to find in the input. `key` is its line's, which has the row of the last match. */
export interface MatchTarget {
  key: RowKey;
  record: QueryRecord;
}

/** True if neither the input's files nor their labels have changed since `key` was matched to an unlabeled row. */
export function isStamped({ stamp }: RowKey, input: ReviewedInput): boolean {
  return stamp !== undefined && stamp === input.stamp;
}

/**
 * Matches each of `targets` to a row with its values in `input.fields`, and adds that row to `assignedRows`. Scans the
 * whole input only if a row has moved.
 */
export async function matchByValues(
  targets: MatchTarget[],
  input: ReviewedInput,
  assignedRows: Set<number>,
  context: Context,
): Promise<(RowMatch | undefined)[]> {
  const unstampedRows = targets.flatMap(({ key }) => (isStamped(key, input) ? [] : key.row - 1));
  const matchByRow = await fingerprintRows(unstampedRows, input, context);
  const inPosition = targets.map(({ key }): RowMatch | undefined => {
    const { fingerprint } = key;
    const match = isStamped(key, input)
      ? { row: key.row - 1, fingerprint, label: UNLABELED }
      : matchByRow.get(key.row - 1);
    return match?.fingerprint === fingerprint ? match : undefined;
  });
  const assign = (match: RowMatch | undefined): RowMatch | undefined => {
    if (match) assignedRows.add(match.row);
    return match;
  };
  const records = targets.map(({ record }) => record);
  const fromCells = records.filter((record) => record.exactFingerprint === undefined);
  const cellFingerprints = fingerprintRecords(fromCells, input.fields, true).values();
  const exacts = records.map((record) => record.exactFingerprint ?? (cellFingerprints.next().value as number));
  const unmoved = inPosition.map((match, index) =>
    (match?.exactFingerprint ?? exacts[index]) === exacts[index] ? match : undefined,
  );
  if (unmoved.every(Boolean)) return unmoved.map(assign);

  const maxCounts = new Map<number, number>();
  for (const { key } of targets) maxCounts.set(key.fingerprint, (maxCounts.get(key.fingerprint) ?? 0) + 1);
  const found = await searchRows({ maxCounts, exactFingerprints: new Set(exacts) }, input, context);
  const listFound = (index: number): RowMatch[] => found.get(targets[index].key.fingerprint) ?? [];
  const assignFirst = (candidates: RowMatch[]): RowMatch | undefined => {
    const unassigned = candidates.filter(({ row }) => !assignedRows.has(row));
    return assign(unassigned.find(({ label }) => label === UNLABELED) ?? unassigned[0]);
  };

  // Once rows have moved, a labeled row at a key's old index may be a duplicate of the queried row.
  const hasMovedRows = targets.some((_, index) =>
    inPosition[index]
      ? !unmoved[index] && listFound(index).some((each) => each.exactFingerprint === exacts[index])
      : listFound(index).length > 0,
  );
  const confirmed = unmoved.map((match) => (!hasMovedRows || match?.label === UNLABELED ? assign(match) : undefined));
  const exactMatches = confirmed.map(
    (match, index) => match ?? assignFirst(listFound(index).filter((each) => each.exactFingerprint === exacts[index])),
  );

  // What is left differs past the seventh digit: either the same row in another format, or another row.
  const listCandidates = (index: number): RowMatch[] => listFound(index).concat(inPosition[index] ?? []);
  const unmatchedRows = exactMatches.flatMap((match, index) =>
    match ? [] : listCandidates(index).map(({ row }) => row),
  );
  const texts = await readTexts(input, unmatchedRows, context);
  return exactMatches.map((match, index) => {
    if (match) return match;
    const { exactFingerprint, values, isVerified } = records[index];
    const hasValues = ({ row }: RowMatch, isEqual: (text: string, recorded: string) => boolean): boolean =>
      texts.getCells(row).every((text, field) => isEqual(text, values.texts.get(input.fields[field].name) ?? ''));
    const findOnly = (candidates: RowMatch[]): RowMatch[] | undefined =>
      new Set(candidates.map((each) => each.exactFingerprint)).size === 1 ? candidates : undefined;
    if (exactFingerprint !== undefined)
      return assignFirst(findOnly(listFound(index).filter((each) => hasValues(each, mayBeSameNumber))) ?? []);
    const candidates = findOnly(listFound(index)) ?? (hasMovedRows ? [] : [inPosition[index] ?? []].flat());
    return assignFirst(candidates.filter((each) => !isVerified || hasValues(each, mayBeRoundedTo)));
  });
}
