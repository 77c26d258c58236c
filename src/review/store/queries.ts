// The tables `reviews`, `queries`, `absences` and `sheet_writes`.
import type { DatabaseSync } from 'node:sqlite';
import type { RowValues } from '../../labels/sample.ts';
import { formatDesign, parseDesign } from '../sheet/design.ts';
import { formatKey, getKeyId, parseKey, type RowKey } from '../sheet/key.ts';
import type { Line } from '../sheet/lines.ts';

export const EXPLANATION_COLUMNS = ['pu_class', 'pu_reasons', 'pu_resembles'] as const;

/** A row as it was asked about: enough to find it in another export, to learn from it, and to write its line again. */
export interface QueryRecord extends Pick<Line, 'round' | 'inclusionProbability' | 'design'> {
  key: RowKey;
  /** The value of the `--id` column. */
  name?: string;
  values: RowValues;
  /** False if `values` are a sheet's cells that do not have the key's fingerprint. */
  isVerified: boolean;
  /** Absent if `values` are a sheet's cells, which a spreadsheet may have rounded. */
  exactFingerprint?: number;
  explanation: Partial<Record<(typeof EXPLANATION_COLUMNS)[number], string>>;
  /** The export that the row was sampled from, if that is known. */
  exportId?: number;
}

export interface StoredQuery extends QueryRecord {
  queryId: number;
}

interface QueryRow {
  id: number;
  line: string;
  export: number | null;
  key: string;
  round: number;
  inclusion_probability: number;
  design: string;
  name: string | null;
  exact_fingerprint: number | null;
  is_verified: number;
  explanation: string;
  row_values: string;
  row_numbers: string;
}

export function insertReview(database: DatabaseSync): number {
  return Number(database.prepare('INSERT INTO reviews DEFAULT VALUES').run().lastInsertRowid);
}

/**
 * The review that a sheet with `lineIds` belongs to: the latest of those that share most lines with it. They must share
 * half the lines of the smaller of the two, since unrelated reviews of one table can share a few.
 */
export function findReview(database: DatabaseSync, lineIds: string[]): number | undefined {
  const statement = database.prepare(`
    SELECT review, sum(line IN (SELECT value FROM json_each(:lines))) AS shared FROM queries GROUP BY review
    HAVING shared > 0 AND 2 * shared >= min(count(*), :count) ORDER BY shared DESC, review DESC`);
  return statement.get({ lines: JSON.stringify(lineIds), count: lineIds.length })?.review as number | undefined;
}

/** The latest review that has a verdict, with the number of its rows that have had one. */
export function findLatestAnsweredReview(database: DatabaseSync): { reviewId: number; count: number } | undefined {
  const statement = database.prepare(`
    SELECT review AS reviewId, count(DISTINCT query) AS count FROM verdicts JOIN queries ON queries.id = query
    WHERE verdict <> '' GROUP BY review ORDER BY review DESC`);
  return statement.get() as { reviewId: number; count: number } | undefined;
}

export function countQueries(database: DatabaseSync, reviewId: number): number {
  return database.prepare('SELECT count(*) AS count FROM queries WHERE review = ?').get(reviewId)?.count as number;
}

/** By line id, in query order. */
export function readQueries(database: DatabaseSync, reviewId: number): Map<string, StoredQuery> {
  const rows = database.prepare('SELECT * FROM queries WHERE review = ? ORDER BY id').all(reviewId);
  return new Map((rows as unknown as QueryRow[]).map((row) => [row.line, parseQuery(row)]));
}

function parseQuery(row: QueryRow): StoredQuery {
  return {
    queryId: row.id,
    key: parseKey(row.key) as RowKey,
    round: row.round,
    inclusionProbability: row.inclusion_probability,
    design: parseDesign(row.design) ?? {},
    name: row.name ?? undefined,
    values: { texts: parseMap(row.row_values), numbers: parseMap(row.row_numbers) },
    isVerified: row.is_verified === 1,
    exactFingerprint: row.exact_fingerprint ?? undefined,
    explanation: JSON.parse(row.explanation),
    exportId: row.export ?? undefined,
  };
}

function parseMap<Value>(json: string): Map<string, Value> {
  return new Map(Object.entries(JSON.parse(json)));
}

export function insertQueries(database: DatabaseSync, reviewId: number, records: QueryRecord[]): StoredQuery[] {
  const statement = database.prepare(`
    INSERT INTO queries (review, line, export, key, round, inclusion_probability, design, name, exact_fingerprint,
      is_verified, explanation, row_values, row_numbers) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`);
  return records.map((record) => {
    const { lastInsertRowid } = statement.run(
      reviewId,
      getKeyId(record.key),
      record.exportId ?? null,
      formatKey({ ...record.key, stamp: undefined }),
      record.round,
      record.inclusionProbability,
      formatDesign(record.design),
      record.name ?? null,
      record.exactFingerprint ?? null,
      Number(record.isVerified),
      JSON.stringify(record.explanation),
      JSON.stringify(Object.fromEntries(record.values.texts)),
      JSON.stringify(Object.fromEntries(record.values.numbers)),
    );
    return { ...record, queryId: Number(lastInsertRowid) };
  });
}

/** The queries whose rows a scan of the export did not find. */
export function readAbsences(database: DatabaseSync, exportId: number): Set<number> {
  const rows = database.prepare('SELECT query FROM absences WHERE export = ?').all(exportId);
  return new Set(rows.map(({ query }) => query as number));
}

export function insertAbsences(database: DatabaseSync, exportId: number, queryIds: number[]): void {
  const statement = database.prepare('INSERT OR IGNORE INTO absences VALUES (?, ?)');
  for (const queryId of queryIds) statement.run(exportId, queryId);
}

/** The highest ids that a sheet has held. What the sheet lacks of later ones is pending, and was not erased. */
export interface SheetWrite {
  lastQueryId: number;
  lastVerdictId: number;
}

export function readLastSheetWrite(database: DatabaseSync, reviewId: number): SheetWrite {
  const statement = database.prepare(`
    SELECT coalesce(max(last_query), 0) AS lastQueryId, coalesce(max(last_verdict), 0) AS lastVerdictId
    FROM sheet_writes WHERE review = ?`);
  return statement.get(reviewId) as unknown as SheetWrite;
}

export function insertSheetWrite(database: DatabaseSync, reviewId: number, write: SheetWrite): void {
  database
    .prepare('INSERT OR IGNORE INTO sheet_writes (review, last_query, last_verdict) VALUES (?, ?, ?)')
    .run(reviewId, write.lastQueryId, write.lastVerdictId);
}
