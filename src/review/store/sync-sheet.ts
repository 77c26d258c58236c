// The one way in which a sheet is written. The store is always written first, so a kill between the two loses nothing.
import type { DatabaseSync } from 'node:sqlite';
import { UNLABELED } from '../../labels/label-counts.ts';
import { editFile } from '../sheet/edit-file.ts';
import { formatKey, type RowKey } from '../sheet/key.ts';
import { getLineId, type Line, readContents, readLines, type SheetContents } from '../sheet/lines.ts';
import { clearResembledRow } from '../sheet/resembled-row.ts';
import type { VerdictFile } from '../sheet/verdict-file.ts';
import { writeHeader, writeKey } from '../sheet/write-lines.ts';
import { writeStore } from './database.ts';
import { insertSheetWrite, type SheetWrite } from './queries.ts';
import { type Reconciliation, readStoredReview, reconcileSheet } from './reconcile.ts';
import { insertRevisions } from './revisions.ts';

/** What a sync needs to know of the review, as of the transaction in which it runs. */
export type SyncState = Required<Pick<VerdictFile, 'reviewId' | 'exportId' | 'queries' | 'matches'>>;

export interface SyncResult
  extends SyncState,
    Pick<VerdictFile, 'histories'>,
    Pick<Reconciliation, 'lines' | 'restoredCount' | 'warnings'> {}

/**
 * Records the edits in the current version of the sheet, and writes to it what it lacks of the store. `prepare` runs
 * first in the same transaction, and again if the sheet is saved in the meantime. It may change `contents`.
 */
export async function syncSheet(
  { path, table, input }: VerdictFile,
  prepare: (database: DatabaseSync, contents: SheetContents) => SyncState & { isSheetChanged?: boolean },
): Promise<SyncResult> {
  let result!: SyncResult;
  let pendingWrite: SheetWrite | undefined;
  await editFile(path, async (bytes) => {
    const contents = await readContents(path, bytes, table);
    const isChanged = writeStore(path, (database) => {
      const state = prepare(database, contents);
      const hasNewHeader = writeHeader(contents, input, table);
      const stored = readStoredReview(database, state.reviewId, state.queries);
      const { edits, isSheetChanged, ...reconciled } = reconcileSheet(contents, stored, input, table);
      const hasNewKeys = updateKeys(contents, reconciled.lines, state.matches, input.stamp);
      const lastVerdictId = stored.histories
        .values()
        .reduce(
          (max, history) => Math.max(max, history[history.length - 1].verdictId),
          insertRevisions(database, state.exportId, edits),
        );
      const lastQueryId = state.queries.values().reduce((max, { queryId }) => Math.max(max, queryId), 0);
      const isRecorded =
        lastQueryId === stored.lastWrite.lastQueryId && lastVerdictId === stored.lastWrite.lastVerdictId;
      pendingWrite = isRecorded ? undefined : { lastQueryId, lastVerdictId };
      result = {
        ...state,
        ...reconciled,
        histories: stored.histories,
        lines: hasNewKeys ? readLines(contents, table) : reconciled.lines,
      };
      return state.isSheetChanged || hasNewHeader || isSheetChanged || hasNewKeys;
    });
    return isChanged ? contents.sheet.serialize() : undefined;
  });
  const write = pendingWrite;
  if (write) writeStore(path, (database) => insertSheetWrite(database, result.reviewId, write));
  return result;
}

/** Gives each line the present number of its row. Returns false if none has changed. */
function updateKeys(contents: SheetContents, lines: Line[], matches: VerdictFile['matches'], stamp?: string): boolean {
  const updates = lines.flatMap((line) => {
    if (!line.key || !matches.has(getLineId(line))) return [];
    const match = matches.get(getLineId(line));
    const key: RowKey = {
      ...line.key,
      row: match ? match.row + 1 : 0,
      stamp: match?.label === UNLABELED ? stamp : undefined,
    };
    return formatKey(key) === formatKey(line.key) ? [] : { line, key };
  });
  for (const { line, key } of updates) writeKey(contents, line.lineIndex, key, line.row + 1);
  if (updates.some(({ line, key }) => key.row !== line.row + 1))
    for (const { lineIndex } of lines) clearResembledRow(contents, lineIndex);
  return updates.length > 0;
}
