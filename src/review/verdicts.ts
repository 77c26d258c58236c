// Reads and changes the verdicts of a file that a round has written, without reading the input.
import { existsSync } from 'node:fs';
import type { DatabaseSync } from 'node:sqlite';
import { HalflitError } from '../errors.ts';
import { quoteValue } from '../format-text.ts';
import { createAnswerParser, formatAnswer } from './sheet/answers.ts';
import { getLineId } from './sheet/lines.ts';
import type { VerdictFile } from './sheet/verdict-file.ts';
import { readStore, writeStore } from './store/database.ts';
import { countQueries, readQueries } from './store/queries.ts';
import { getReviewerName } from './store/reconcile.ts';
import { insertRevisions, isOverruled, readHistories, readLatestRevision } from './store/revisions.ts';
import { getStorePath } from './store/store-path.ts';
import { type SyncState, syncSheet } from './store/sync-sheet.ts';

/** A verdict is its text in the sheet, or empty for an open row. */
export interface VerdictUpdate {
  /** The line's id. */
  id: string;
  from: string;
  to: string;
  /** If undefined, the note stays. */
  note?: string;
  /** Defaults to the sheet's name. */
  reviewer?: string;
  /** Overrules the row's `conflicts`, until one of its verdicts changes. */
  isDecision?: boolean;
}

export interface ListedVerdict {
  id: string;
  /** The value of the id column, or else such text as `Row 17`. */
  name: string;
  /** From 0. Undefined if the row has left the input. */
  row?: number;
  round: number;
  verdict: string;
  note: string;
  reviewer?: string;
  /** In ISO 8601. */
  time?: string;
  /** The other verdicts on the row, as of the round that returned the file. */
  conflicts: { reviewer: string; verdict: string }[];
}

function getSyncState({ path, reviewId, exportId, queries, matches }: VerdictFile): SyncState {
  if (reviewId === undefined || exportId === undefined || !existsSync(getStorePath(path)))
    throw new HalflitError(`the verdict store ${getStorePath(path)} is gone. Put it back, or run halflit review again`);
  return { reviewId, exportId, queries, matches };
}

/** Compare-and-set in the store, where the verdict is on disk when this resolves. `syncVerdicts` writes the sheet. */
export async function saveVerdict(file: VerdictFile, update: VerdictUpdate): Promise<void> {
  const { id, from, to, note, reviewer, isDecision } = update;
  const { exportId, queries } = getSyncState(file);
  const answer = createAnswerParser(file.table)(to);
  if (answer === undefined) throw new HalflitError(`${quoteValue(to)} is no verdict`);
  const [verdict, queryId] = [formatAnswer(answer, file.table), queries.get(id)?.queryId];
  if (queryId === undefined) throw new HalflitError(`${file.path} has no line for that row`);
  writeStore(file.path, (database) => {
    const current = readLatestRevision(database, queryId) ?? { revision: 0, verdict: '', note: '', overruled: null };
    if (current.verdict !== from && current.verdict !== verdict) {
      const change = current.verdict ? `answered ${quoteValue(current.verdict)}` : 'reopened';
      throw new HalflitError(`it has been ${change} in another tab or in the file`);
    }
    const decision = JSON.stringify(listConflicts(file, id, verdict).map((other) => [other.reviewer, other.verdict]));
    const overruled = isDecision ? decision : current.verdict === verdict ? current.overruled : null;
    const entry = { verdict, note: note?.replace(/\r\n?/g, '\n').trim() ?? current.note, overruled };
    if (verdict === current.verdict && entry.note === current.note && overruled === current.overruled) return;
    const author = { reviewer: reviewer || getReviewerName(file.path), sheetRevision: null };
    insertRevisions(database, exportId, [{ queryId, revision: current.revision + 1, ...entry, ...author }]);
  });
}

/** The verdicts of other sheets on the row of line `id`, if they disagreed in the round of `file` and are not `verdict`. */
function listConflicts(file: VerdictFile, id: string, verdict: string): ListedVerdict['conflicts'] {
  const row = file.matches.get(id)?.row;
  return (file.disagreements.find((disagreement) => disagreement.row === row)?.verdicts ?? [])
    .filter((other) => other.file !== file.path && other.verdict !== verdict)
    .map((other) => ({ reviewer: other.reviewer, verdict: other.verdict }));
}

/** Every queried row with its stored verdict, in query order. */
export async function listVerdicts(file: VerdictFile): Promise<ListedVerdict[]> {
  const { reviewId, queries, matches } = getSyncState(file);
  const histories = readStore(file.path, (database) => readHistories(database, reviewId));
  return Array.from(queries, ([id, { queryId, name, round, key }]): ListedVerdict => {
    const { verdict = '', note = '', reviewer, time, overruled } = histories?.get(queryId)?.at(-1) ?? {};
    const row = matches.get(id)?.row;
    const conflicts = listConflicts(file, id, verdict).filter(
      (other) => !isOverruled(overruled, other.reviewer, other.verdict),
    );
    return {
      id,
      name: name || `Row ${row === undefined ? key.row : row + 1}`,
      row,
      round,
      verdict,
      note,
      reviewer,
      time,
      conflicts,
    };
  });
}

/** The values of the rows of `ids` as they were asked about, by id and then by column. */
export async function readRowValues(
  { queries }: VerdictFile,
  ids: string[],
): Promise<Map<string, Map<string, string>>> {
  return new Map(
    ids.flatMap((id) => {
      const query = queries.get(id);
      return query ? [[id, query.values.texts]] : [];
    }),
  );
}

/** Stores the sheet's edits, and writes to it the verdicts that it lacks. `restoredCount` counts those that it once had. */
export async function syncVerdicts(file: VerdictFile): Promise<{ restoredCount: number; warnings: string[] }> {
  const state = getSyncState(file);
  if (!existsSync(file.path)) throw new HalflitError(`${file.path} is gone. Put it back`);
  /** A round may have added queries since it returned `file`. */
  const readCurrentQueries = (database: DatabaseSync): SyncState['queries'] =>
    countQueries(database, state.reviewId) === state.queries.size
      ? state.queries
      : readQueries(database, state.reviewId);
  const { restoredCount, warnings } = await syncSheet(file, (database, { lines }) => {
    const queries = readCurrentQueries(database);
    if (queries.size > 0 && !lines.some((line) => queries.has(getLineId(line))))
      throw new HalflitError(`${file.path} no longer has a line of this review. Put it back`);
    return { ...state, queries, matches: queries === state.queries ? state.matches : new Map() };
  });
  return { restoredCount, warnings };
}
