import { HalflitError } from '../../errors.ts';
import { UNLABELED } from '../../labels/label-counts.ts';
import type { Query } from '../../labels/sample.ts';
import type { Context } from '../../pool/map-blocks.ts';
import type { Question } from '../../schemas/results.ts';
import { getOrInsertExport } from '../store/exports.ts';
import { countQueries, insertAbsences, insertQueries, insertReview, type QueryRecord } from '../store/queries.ts';
import { type SyncState, syncSheet } from '../store/sync-sheet.ts';
import { fingerprintRows } from './find-rows.ts';
import type { RowMatch } from './fingerprint.ts';
import { getKeyId } from './key.ts';
import { getLineId, type Line, readLines, type SheetContents, sortByQueryOrder } from './lines.ts';
import { formatResembledRow } from './resembled-row.ts';
import { hashColumnNames, readValues } from './reviewed-input.ts';
import { applyAnswers, completeAddedLine, type VerdictFile } from './verdict-file.ts';
import { writeMetadata } from './write-lines.ts';

export { parseResembledRow } from './resembled-row.ts';

/** A query whose reasons are formatted as text. `source` is its record in another sheet, if one has it already. */
export type FormattedQuery = Query &
  Partial<Pick<Question, 'class' | 'resembles'>> & { reasons?: string; source?: QueryRecord };

/** A query that the store lacks. `lineId` is that of its line, if the user added one. */
type NewQuery = { record: QueryRecord; match?: RowMatch; lineId?: string; isFromPresentExport: boolean };

/** Stores `queries` and the sheet's edits, appends a line for each query, and updates the numbers of rows that moved. */
export async function appendQueries(
  file: VerdictFile,
  queries: FormattedQuery[],
  context: Context,
): Promise<VerdictFile> {
  const newQueries = await describeNewQueries(file, queries, context);
  const matches = new Map(file.matches);
  for (const { record, match } of newQueries) matches.set(getKeyId(record.key), match);
  let state: SyncState | undefined;
  const { lines, warnings, ...synced } = await syncSheet(file, (database, contents) => {
    const hasNewQueries =
      !state && file.reviewId !== undefined && countQueries(database, file.reviewId) !== file.queries.size;
    const isEmptied = contents.lines.length === 0 && file.hadLines;
    if (hasNewQueries || isEmptied || contents.lines.some((line) => !file.matches.has(getLineId(line)))) {
      const message = `${file.path} was given other rows while halflit was learning, and is left as it is. Run again`;
      throw new HalflitError(message);
    }
    if (!state) {
      const [reviewId, exportId] = [file.reviewId ?? insertReview(database), getOrInsertExport(database, file.export)];
      const records = newQueries.map((query) => ({
        ...query.record,
        exportId: query.isFromPresentExport ? exportId : undefined,
      }));
      const stored = new Map(file.queries);
      for (const query of insertQueries(database, reviewId, records)) stored.set(getKeyId(query.key), query);
      const absent = [...stored].flatMap(([id, { queryId }]) => (matches.get(id) ? [] : queryId));
      if (file.input.version) insertAbsences(database, exportId, absent);
      state = { reviewId, exportId, queries: stored, matches };
    }
    const isSheetChanged = linkAddedLines(contents, newQueries);
    if (isSheetChanged) contents.lines = readLines(contents, file.table);
    return { ...state, isSheetChanged };
  });
  return applyAnswers({ ...file, ...synced, records: synced.queries, losses: warnings }, lines);
}

/** Gives the lines that the user added their keys. Returns false if there is none. */
function linkAddedLines(contents: SheetContents, newQueries: NewQuery[]): boolean {
  const recordsById = new Map(newQueries.map(({ lineId, record }) => [lineId, record]));
  const added = contents.lines.filter(({ key }) => !key);
  for (const line of added) writeMetadata(contents, line.lineIndex, recordsById.get(getLineId(line)) as QueryRecord);
  return added.length > 0;
}

/** The lines of the sheet that the store lacks, those that the user added, and then `queries`. */
async function describeNewQueries(file: VerdictFile, queries: FormattedQuery[], context: Context): Promise<NewQuery[]> {
  const { input, fields, table } = file;
  const imported = [...file.records].flatMap(([id, record]): NewQuery | [] =>
    file.queries.has(id) ? [] : { record, match: file.matches.get(id), isFromPresentExport: !file.hasUnknownExport },
  );
  const addedLines = new Map(
    sortByQueryOrder(file.initialLines.filter(({ key }) => !key)).map((line) => [getLineId(line), line]),
  );
  const rows = [...addedLines.values(), ...queries].map(({ row }) => row);
  const matchByRow = await fingerprintRows(rows, { ...input, fields }, context);
  const values = await readValues(input, rows, context);
  const columns = hashColumnNames(fields);
  const lastSerial = file.records.values().reduce((max, { key }) => Math.max(max, key.serial), 0);

  type Description = Pick<Line, 'round' | 'inclusionProbability' | 'design'> &
    Partial<Pick<QueryRecord, 'explanation'>>;
  const buildQuery = (
    index: number,
    { round, inclusionProbability, design, explanation = {} }: Description,
  ): NewQuery => {
    const match = matchByRow.get(rows[index]) as RowMatch;
    const { fingerprint, exactFingerprint } = match;
    const stamp = match.label === UNLABELED ? input.stamp : undefined;
    const key = { serial: lastSerial + index + 1, row: match.row + 1, columns, fingerprint, stamp };
    const name = input.id === undefined ? undefined : values[index].texts.get(input.id);
    const row = { name, values: values[index], exactFingerprint, isVerified: true };
    return {
      record: { key, round, inclusionProbability, design, explanation, ...row },
      match,
      isFromPresentExport: true,
    };
  };
  const added = [...addedLines].map(([lineId, line], index) => ({
    ...buildQuery(index, completeAddedLine(file, line)),
    lineId,
  }));
  const asked = queries.map((query, index) => {
    const { round, chance, draw, knownCount, resembles, source } = query;
    const explanation = source?.explanation ?? {
      pu_class: table.classes.length > 1 ? query.class : undefined,
      pu_reasons: query.reasons,
      pu_resembles: resembles ? formatResembledRow(resembles, input.id !== undefined) : '',
    };
    return buildQuery(added.length + index, {
      round,
      inclusionProbability: chance,
      design: { draw, knownCount },
      explanation,
    });
  });
  return [...imported, ...added, ...asked];
}
