// Finds the queried rows in the present export: by their values, and then by their ids.
import { HalflitError } from '../../errors.ts';
import { UNLABELED } from '../../labels/label-counts.ts';
import type { Context } from '../../pool/map-blocks.ts';
import type { Field } from '../../table/source.ts';
import type { RowMatch } from '../sheet/fingerprint.ts';
import { getKeyId } from '../sheet/key.ts';
import { type SheetContents, toHeading } from '../sheet/lines.ts';
import { hashColumnNames, type ReviewedInput, selectFields } from '../sheet/reviewed-input.ts';
import type { ExportRecord } from '../store/exports.ts';
import type { QueryRecord } from '../store/queries.ts';
import { matchById } from './match-by-id.ts';
import { isStamped, type MatchTarget, matchByValues } from './match-by-values.ts';

/** The id column, if its values tell the rows of `present` apart. */
export function getUniqueId({ id }: ReviewedInput, { sketchColumns }: ExportRecord): string | undefined {
  return sketchColumns.length === 1 && sketchColumns[0] === id ? id : undefined;
}

/**
 * For each `columns` hash of the sheet's keys, the fields that it covers. The input may have gained others since. If it
 * has lost some, the hash has no entry, which is an error unless rows can be found by `uniqueId`.
 */
export function findCoveredFields(
  contents: SheetContents,
  stored: QueryRecord[],
  input: ReviewedInput,
  uniqueId: string | undefined,
): Map<string, Field[]> {
  const inSheet = input.fields.filter(({ name }) => contents.findColumn(toHeading(name)) >= 0);
  const storedByHash = Map.groupBy(stored, ({ key }) => key.columns);
  const fieldsByHash = new Map<string, Field[]>();
  for (const hash of new Set(contents.lines.flatMap(({ key }) => key?.columns ?? []))) {
    const storedNames = storedByHash.get(hash)?.[0].values.texts.keys().toArray();
    const inStore = selectFields(input, storedNames ?? []);
    const fields = [input.fields, inSheet, inStore].find((subset) => hashColumnNames(subset) === hash);
    if (fields) fieldsByHash.set(hash, fields);
    const hasId = inStore.some(({ name }) => name === uniqueId);
    const isSameTable = storedNames && 2 * inStore.length > storedNames.length;
    if (fields || (hasId && isSameTable && !storedNames.some((name) => name === input.label))) continue;
    throw new HalflitError(
      `${contents.path} was made for a table with other columns than ${input.name}, or with another --label. ` +
        'Give the input and the label that it was made with, or name a new file with --verdicts',
    );
  }
  return fieldsByHash;
}

export interface QueryMatches {
  /** By line id. A query whose row the input lacks has no entry. */
  matches: Map<string, RowMatch>;
  /** The lines that only their id matched. */
  changedIds: Set<string>;
}

export async function matchQueries(
  targets: MatchTarget[],
  fieldsByHash: Map<string, Field[]>,
  input: ReviewedInput,
  uniqueId: string | undefined,
  context: Context,
): Promise<QueryMatches> {
  const [matches, assignedRows] = [new Map<string, RowMatch>(), new Set<number>()];
  const addMatches = (group: MatchTarget[], rows: (RowMatch | undefined)[]): void => {
    for (const [index, match] of rows.entries()) if (match) matches.set(getKeyId(group[index].key), match);
  };
  for (const [hash, group] of Map.groupBy(targets, ({ key }) => key.columns)) {
    const fields = fieldsByHash.get(hash);
    const stamped = ({ key }: MatchTarget): RowMatch | undefined =>
      isStamped(key, input) ? { row: key.row - 1, fingerprint: key.fingerprint, label: UNLABELED } : undefined;
    addMatches(
      group,
      fields ? await matchByValues(group, { ...input, fields }, assignedRows, context) : group.map(stamped),
    );
  }
  const listUnmatched = (group: MatchTarget[]): MatchTarget[] => group.filter(({ key }) => !matches.has(getKeyId(key)));
  const unmatched = listUnmatched(targets);
  const records = unmatched.map(({ record }) => record);
  if (uniqueId !== undefined) addMatches(unmatched, await matchById(records, uniqueId, input, assignedRows, context));
  const changedIds = new Set(unmatched.map(({ key }) => getKeyId(key)).filter((id) => matches.has(id)));
  return { matches, changedIds };
}
