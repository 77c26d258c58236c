import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { HalflitError } from '../../errors.ts';
import { formatCount } from '../../format-text.ts';
import { UNLABELED } from '../../labels/label-counts.ts';
import type { ReviewState } from '../../labels/sample.ts';
import type { Context } from '../../pool/map-blocks.ts';
import type { Disagreement } from '../../schemas/results.ts';
import type { Field } from '../../table/source.ts';
import { findCoveredFields, getUniqueId, matchQueries } from '../matching/match-queries.ts';
import { describeExport, measureAddedFraction } from '../matching/present-export.ts';
import { type MergedRow, mergeAnswers } from '../merge-answers.ts';
import type { ExportRecord } from '../store/exports.ts';
import { importLines, readImportedValues } from '../store/import-lines.ts';
import { loadReview } from '../store/load-review.ts';
import type { QueryRecord, StoredQuery } from '../store/queries.ts';
import { reconcileSheet, type StoredReview } from '../store/reconcile.ts';
import { assertLinesAreWhole } from './detect-partial-sort.ts';
import { readBytes } from './edit-file.ts';
import { findAddedRows } from './find-rows.ts';
import type { RowMatch } from './fingerprint.ts';
import { getKeyId, type RowKey } from './key.ts';
import { formatLineNumbers, getLineId, type Line, readContents, sortByQueryOrder } from './lines.ts';
import { getReviewedInput, type LabelledTable, type ReviewedInput } from './reviewed-input.ts';

/** A sheet and its store, matched to the input as it is now. */
export interface MatchedFile {
  path: string;
  table: LabelledTable;
  input: ReviewedInput;
  export: ExportRecord;
  /** The ids of the review and of `export` in the store, once they are stored. */
  reviewId?: number;
  exportId?: number;
  /** The fields that the fingerprints of new lines cover. */
  fields: Field[];
  /** The lines at the time of opening, with those that the store restored. A round trains on them. */
  initialLines: Line[];
  /** False if the sheet itself had no line then. */
  hadLines: boolean;
  /** By line id: the stored queries, and the records of all keyed lines, stored or not. */
  queries: Map<string, StoredQuery>;
  records: Map<string, QueryRecord>;
  /** By query id, the revisions that were stored before the sheet's latest edits. */
  histories: StoredReview['histories'];
  /** The match of each line, by line id. Undefined if the input no longer has the row. */
  matches: Map<string, RowMatch | undefined>;
  /** The lines whose rows have other values now, and were found by their ids. */
  changedIds: Set<string>;
  /** For each export that rows were sampled from, the number of present unlabeled rows that it lacked. */
  addedCounts: Map<number, number>;
  /** True if some lines have no recorded export, and it can't be the present one. */
  hasUnknownExport: boolean;
  /** The design of the lines that the user added, if they are a declared random sample. */
  declaredSample?: Pick<Line, 'round' | 'inclusionProbability' | 'design'>;
  /** Warnings of what the store restored, and of an earlier review in it. */
  losses: string[];
  storeWarnings: string[];
  /** The verdicts that the sheet had lost. */
  restoredCount: number;
}

export interface VerdictFile extends MatchedFile {
  /** Every line, in query order. Those that the user added have their design. */
  sheetLines: Line[];
  /** One per row still in the input, in query order, with the row's current index and label. */
  lines: MergedRow[];
  /** From this file alone. */
  state: ReviewState;
  /** After a round, they include those with the other files of the review. */
  disagreements: Disagreement[];
  warnings: string[];
}

/** Reads a sheet and its store, and matches their lines to the input's rows, or throws. It writes nothing. */
export async function openVerdictFile(
  path: string,
  table: LabelledTable,
  context: Context,
  { mayBeNew = false, restore = false } = {},
): Promise<VerdictFile> {
  const bytes = readBytes(path);
  if (!bytes && !mayBeNew) throw new HalflitError(`there is no verdict file ${path}. halflit review makes one`);
  if (!existsSync(dirname(path))) throw new HalflitError(`can't write ${path}: there is no folder ${dirname(path)}`);
  const unreconciled = await readContents(path, bytes, table);
  if (bytes?.length === 0 && !mayBeNew) throw new HalflitError(`${path} is empty. Restore it, or leave out --verdicts`);
  const input = getReviewedInput(table);
  const stored = loadReview(unreconciled, input, restore);
  const { lines, restoredCount, warnings: losses } = reconcileSheet(unreconciled, stored, input, table);
  const contents = { ...unreconciled, lines };
  const present = stored.presentExport ?? (await describeExport(input, context));
  const uniqueId = getUniqueId(input, present);
  const fieldsByHash = findCoveredFields(contents, [...stored.queries.values()], input, uniqueId);

  const distinct = [...new Map(sortByQueryOrder(lines).map((line) => [getLineId(line), line])).values()];
  const [keyed, added] = [distinct.filter(({ key }) => key), distinct.filter(({ key }) => !key)];
  const imported = importLines(
    contents,
    keyed.filter((line) => !stored.queries.has(getLineId(line))),
    input,
    fieldsByHash,
  );
  const records = new Map<string, QueryRecord>(stored.queries);
  for (const record of imported) records.set(getKeyId(record.key), record);
  const targets = keyed
    .filter((line) => !stored.absences.has(stored.queries.get(getLineId(line))?.queryId ?? 0))
    .map((line) => ({ key: line.key as RowKey, record: records.get(getLineId(line)) as QueryRecord }));
  const found = await matchQueries(targets, fieldsByHash, input, uniqueId, context);
  await readImportedValues(imported, found, input, context);
  if (imported.length > 0) assertLinesAreWhole(contents, records);

  const matches = new Map(keyed.map((line) => [getLineId(line), found.matches.get(getLineId(line))]));
  const hasMoved = (line: Line): boolean =>
    line.row >= 0 && (matches.get(getLineId(line))?.row ?? line.row) !== line.row;
  if (added.length > 0 && keyed.some(hasMoved)) {
    throw new HalflitError(
      `line ${added[0].lineIndex + 1} of ${path} has no pu_key, and the rows of ${input.name} have moved. ` +
        'Take that line out, run halflit review, and put it back with the number that its row has now',
    );
  }
  const fields = fieldsByHash.get(keyed.at(-1)?.key?.columns ?? '') ?? input.fields;
  for (const [index, match] of (await findAddedRows(contents, added, input, fields, context)).entries())
    matches.set(getLineId(added[index]), match);
  const addedCounts = new Map<number, number>();
  for (const earlier of stored.sampledExports) {
    const fraction = await measureAddedFraction(earlier, present, input, context);
    addedCounts.set(earlier.exportId, Math.round(fraction * table.totals.unlabeled));
  }
  const file: MatchedFile = {
    ...{ path, table, input, fields, records, matches, addedCounts, losses, restoredCount },
    export: present,
    reviewId: stored.reviewId,
    initialLines: lines,
    hadLines: unreconciled.lines.length > 0,
    queries: stored.queries,
    histories: stored.histories,
    changedIds: found.changedIds,
    hasUnknownExport: [...records].some(([id, { exportId }]) => exportId === undefined && !matches.get(id)),
    storeWarnings: stored.warnings,
  };
  return applyAnswers(file, lines);
}

/** Gives a line that the user added its round and design. Other lines are returned as they are. */
export function completeAddedLine({ matches, declaredSample }: MatchedFile, line: Line): Line {
  if (line.key) return line;
  return matches.get(getLineId(line))?.label === UNLABELED
    ? { ...line, ...declaredSample }
    : { ...line, design: { wasLabeled: true } };
}

/** Derives the rest of a `VerdictFile` from `file.matches` and the current answers in `lines`. */
export function applyAnswers(file: MatchedFile, lines: Line[]): VerdictFile {
  const sheetLines = sortByQueryOrder(lines).map((line) => completeAddedLine(file, line));
  const { rows, state, disagreements } = mergeAnswers([{ ...file, sheetLines }]);
  return { ...file, sheetLines, lines: rows, state, disagreements, warnings: buildWarnings(file, sheetLines, rows) };
}

function buildWarnings(file: MatchedFile, lines: Line[], rows: MergedRow[]): string[] {
  const { path, input, matches, records, changedIds } = file;
  const warnings = [...file.storeWarnings, ...file.losses];
  const contradicted = rows.filter(
    ({ answer, label }) => typeof answer === 'number' && label !== UNLABELED && answer !== label,
  );
  if (contradicted.length > 0) {
    warnings.push(
      `${input.name} now has a label for ${formatCount(contradicted.length, 'reviewed row')}, which counts in place of the ` +
        `verdict, and differs from it on ${formatLineNumbers(contradicted)} of ${path}.`,
    );
  }
  const answered = lines.filter(({ answer }) => typeof answer === 'number');
  const changed = answered.filter((line) => changedIds.has(getLineId(line)));
  if (changed.length > 0) {
    warnings.push(
      `${input.name} has other values now for ${formatCount(changed.length, 'reviewed row')}, on ${formatLineNumbers(changed)} ` +
        `of ${path}. Each verdict follows its id.`,
    );
  }
  const unusable = answered.filter(
    (line) => !matches.get(getLineId(line)) && !records.get(getLineId(line))?.isVerified,
  );
  if (unusable.length > 0) {
    warnings.push(
      `${formatCount(unusable.length, 'verdict')}, on ${formatLineNumbers(unusable)} of ${path}, can't be learnt from: ` +
        `${input.name} has no such row, and neither the file nor a store has the row's exact values.`,
    );
  }
  const serials = new Set(lines.flatMap(({ key }) => key?.serial ?? []));
  const deleted = [...serials].reduce((max, serial) => Math.max(max, serial), 0) - serials.size;
  if (deleted > 0) {
    warnings.push(
      `${path} has lost ${formatCount(deleted, 'line')}, whose rows may be asked again. If lines were deleted for their ` +
        'verdict, as by saving a filtered view, the count is biased until they are put back.',
    );
  }
  return warnings;
}
