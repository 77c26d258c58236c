// Brings a sheet in memory up to date with its store, and lists the edits that the store lacks. It writes no file.
import { basename, extname } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { HalflitError } from '../../errors.ts';
import { formatCount, quoteValue } from '../../format-text.ts';
import { type Classes, formatAnswer } from '../sheet/answers.ts';
import { assertLinesAreWhole, assertVerdictsAreUnsorted } from '../sheet/detect-partial-sort.ts';
import { getLineId, getNoteHeading, type Line, readLines, type SheetContents } from '../sheet/lines.ts';
import type { ReviewedInput } from '../sheet/reviewed-input.ts';
import { unescapeFormulas } from '../sheet/sheet.ts';
import { appendLines } from '../sheet/write-lines.ts';
import { mergeLines } from './merge-lines.ts';
import { readLastSheetWrite, type SheetWrite, type StoredQuery } from './queries.ts';
import { type Revision, readHistories, type StoredRevision } from './revisions.ts';

/** One review of a store. */
export interface StoredReview {
  queries: Map<string, StoredQuery>;
  histories: Map<number, StoredRevision[]>;
  lastWrite: SheetWrite;
}

export interface Reconciliation {
  /** The sheet's lines afterwards. */
  lines: Line[];
  /** The sheet already names these revisions, so they must be stored before it is written. */
  edits: Revision[];
  isSheetChanged: boolean;
  /** The verdicts that the sheet once had, and had lost. */
  restoredCount: number;
  warnings: string[];
}

export function readStoredReview(
  database: DatabaseSync,
  reviewId: number,
  queries: StoredReview['queries'],
): StoredReview {
  return { queries, histories: readHistories(database, reviewId), lastWrite: readLastSheetWrite(database, reviewId) };
}

/** A sheet's verdicts are recorded under its name. */
export function getReviewerName(sheetPath: string): string {
  return basename(sheetPath, extname(sheetPath));
}

/** Lines that `stored` has no query for are left as they are. */
export function reconcileSheet(
  contents: SheetContents,
  { queries, histories, lastWrite }: StoredReview,
  input: ReviewedInput,
  classes: Classes,
): Reconciliation {
  const { path, sheet } = contents;
  assertLinesAreWhole(contents, queries);
  const presentIds = new Set(contents.lines.map(getLineId));
  const missing = [...queries].flatMap(([id, query]) => (presentIds.has(id) ? [] : query));
  appendLines(contents, missing, input, classes);
  const linesById = Map.groupBy(missing.length > 0 ? readLines(contents, classes) : contents.lines, getLineId);

  const noteHeading = getNoteHeading(contents, input.fields);
  const [noteColumn, reviewer] = [contents.findColumn(noteHeading), getReviewerName(path)];
  const readNote = ({ lineIndex }: Line): string | undefined =>
    noteColumn < 0 ? undefined : unescapeFormulas(sheet.rows[lineIndex][noteColumn]?.trim() ?? '');
  const isEqual = (cell: string, text: string): boolean =>
    cell === text ||
    cell === unescapeFormulas(sheet.toCellText(text)) ||
    Boolean(cell && text && sheet.listDecodings?.(cell).includes(text));
  const verdictCache = new Map<Line['answer'], string>();
  const formatVerdict = ({ answer }: Line): string =>
    verdictCache.getOrInsertComputed(answer, () => formatAnswer(answer, classes));
  const edits: Revision[] = [];
  const changes: { line: Line; before: string; after: string }[] = [];
  let [restoredCount, isSheetChanged] = [0, missing.length > 0];
  const setCell: SheetContents['setCell'] = (...cell) => {
    contents.setCell(...cell);
    isSheetChanged = true;
  };

  for (const [id, { queryId }] of queries) {
    const [lines, history] = [linesById.get(id) as Line[], histories.get(queryId) ?? []];
    const cells = lines.map((line) => ({
      revision: line.revision,
      verdict: formatVerdict(line),
      note: readNote(line),
    }));
    const { verdict, note, sheetRevision, isDisputed } = mergeLines(cells, history, isEqual);
    if (isDisputed) continue;
    const revision = history.length + Number(sheetRevision !== undefined);
    const latest = history.at(-1);
    const overruled = latest?.verdict === verdict ? latest.overruled : null;
    if (sheetRevision !== undefined)
      edits.push({ queryId, revision, verdict, note, reviewer, sheetRevision, overruled });
    if (latest?.verdict && latest.verdict !== verdict)
      changes.push({ line: lines[0], before: latest.verdict, after: verdict });
    const wasInSheet = latest && (latest.sheetRevision !== null || latest.verdictId <= lastWrite.lastVerdictId);
    if (wasInSheet && cells.every((line) => line.verdict !== verdict)) restoredCount++;
    for (const [index, { lineIndex }] of lines.entries()) {
      if (cells[index].verdict !== verdict) {
        assertEncodable(contents, verdict);
        setCell(lineIndex, 'verdict', verdict);
      }
      if (!isEqual(cells[index].note ?? '', note)) setCell(lineIndex, noteHeading, note);
      if (cells[index].revision !== revision) setCell(lineIndex, 'pu_revision', revision > 0 ? String(revision) : '');
    }
  }
  assertVerdictsAreUnsorted(contents, changes);
  const lostLineCount = missing.filter(({ queryId }) => queryId <= lastWrite.lastQueryId).length;
  const lines = isSheetChanged ? readLines(contents, classes) : contents.lines;
  return { lines, edits, isSheetChanged, restoredCount, warnings: describeLosses(path, lostLineCount, restoredCount) };
}

function assertEncodable({ path, sheet }: SheetContents, verdict: string): void {
  if (unescapeFormulas(sheet.toCellText(verdict)) === verdict) return;
  throw new HalflitError(`the encoding of ${path} can't hold ${quoteValue(verdict)}. Save it as CSV UTF-8`);
}

function describeLosses(path: string, lineCount: number, verdictCount: number): string[] {
  const losses = [
    ...(lineCount > 0 ? [formatCount(lineCount, 'line')] : []),
    ...(verdictCount > 0 ? [formatCount(verdictCount, 'verdict')] : []),
  ];
  if (losses.length === 0) return [];
  return [
    `${path} had lost ${losses.join(' and ')}, as when an older copy or a filtered view is saved, and its store restored ` +
      'them. To withdraw a verdict, open the file again and clear its cell. To skip a row, write unsure.',
  ];
}
