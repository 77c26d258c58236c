// The table `exports`: the versions of the input that a review has seen.
import type { DatabaseSync } from 'node:sqlite';
import type { Sketch } from '../matching/sketch.ts';

export interface ExportRecord {
  name: string;
  rowCount: number;
  /** Differs between any two exports. */
  version: string;
  /** True if some unlabeled rows are equal in every column but the id. */
  hasCopies: boolean;
  /** The columns that identify a row: the id if it is unique, or else all. `sketch` samples their fingerprints. */
  sketchColumns: string[];
  sketch: Sketch;
}

export type StoredExport = ExportRecord & { exportId: number };

/** Finds an export by its id, or by its version. */
export function readExport(database: DatabaseSync, key: number | string): StoredExport | undefined {
  const row = database
    .prepare(`SELECT * FROM exports WHERE ${typeof key === 'number' ? 'id' : 'version'} = ?`)
    .get(key);
  if (!row) return undefined;
  return {
    exportId: row.id as number,
    name: row.name as string,
    rowCount: row.row_count as number,
    version: row.version as string,
    hasCopies: row.has_copies === 1,
    sketchColumns: JSON.parse(row.sketch_columns as string),
    sketch: JSON.parse(row.sketch as string),
  };
}

export function getOrInsertExport(database: DatabaseSync, record: ExportRecord): number {
  const { name, rowCount, version, hasCopies, sketchColumns, sketch } = record;
  const stored = database.prepare('SELECT id FROM exports WHERE version = ?').get(version);
  if (stored) return stored.id as number;
  const { lastInsertRowid } = database
    .prepare(
      'INSERT INTO exports (name, row_count, version, has_copies, sketch_columns, sketch) VALUES (?, ?, ?, ?, ?, ?)',
    )
    .run(name, rowCount, version, Number(hasCopies), JSON.stringify(sketchColumns), JSON.stringify(sketch));
  return Number(lastInsertRowid);
}
