// The table `verdicts`. Each change of a query's verdict or note is one more revision.
import type { DatabaseSync } from 'node:sqlite';

export interface Revision {
  queryId: number;
  /** From 1 for each query. */
  revision: number;
  /** As `formatAnswer` gives it. Empty if the row was reopened. */
  verdict: string;
  note: string;
  reviewer: string;
  /** The `pu_revision` of the line that it was typed into. Null if it was saved without the sheet. */
  sheetRevision: number | null;
  /** If it decides a disagreement: the verdicts that it overrules, as a JSON array of `[reviewer, verdict]`. */
  overruled: string | null;
}

export interface StoredRevision extends Revision {
  verdictId: number;
  time: string;
}

const COLUMNS = `verdicts.id AS verdictId, verdicts.time, query AS queryId, revision, verdict, note, reviewer, overruled,
  sheet_revision AS sheetRevision`;

/** Each query's revisions, oldest first, by query id. */
export function readHistories(database: DatabaseSync, reviewId: number): Map<number, StoredRevision[]> {
  const statement = database.prepare(`
    SELECT ${COLUMNS} FROM verdicts WHERE query IN (SELECT id FROM queries WHERE review = ?) ORDER BY query, revision`);
  return Map.groupBy(statement.all(reviewId) as unknown as StoredRevision[], ({ queryId }) => queryId);
}

export function readLatestRevision(database: DatabaseSync, queryId: number): StoredRevision | undefined {
  const statement = database.prepare(`SELECT ${COLUMNS} FROM verdicts WHERE query = ? ORDER BY revision DESC`);
  return statement.get(queryId) as StoredRevision | undefined;
}

/** Returns the id of the last revision, or 0. */
export function insertRevisions(database: DatabaseSync, exportId: number | undefined, revisions: Revision[]): number {
  const statement = database.prepare(`
    INSERT INTO verdicts (query, revision, export, reviewer, verdict, note, sheet_revision, overruled)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)`);
  let lastId = 0;
  for (const { queryId, revision, reviewer, verdict, note, sheetRevision, overruled } of revisions) {
    const result = statement.run(
      queryId,
      revision,
      exportId ?? null,
      reviewer,
      verdict,
      note,
      sheetRevision,
      overruled,
    );
    lastId = Number(result.lastInsertRowid);
  }
  return lastId;
}

/** True if the `overruled` of a revision lists `verdict` of `reviewer`. */
export function isOverruled(overruled: string | null | undefined, reviewer: string, verdict: string): boolean {
  const entries: [string, string][] = JSON.parse(overruled ?? '[]');
  return entries.some((entry) => entry[0] === reviewer && entry[1] === verdict);
}
