// The SQLite file beside a verdict sheet. docs/verdict-file.md gives the format.
import { chmodSync, existsSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { HalflitError } from '../../errors.ts';
import { runWriteStep } from '../../output/write-errors.ts';
import { getStorePath } from './store-path.ts';

const STORE_VERSION = 1;
/** The ASCII bytes of `hlfv`. */
const APPLICATION_ID = 0x686c6676;
const BUSY_TIMEOUT_MS = 10_000;
const [OWNER_MODE, OWNER_AND_GROUP_MODE] = [0o600, 0o660];

const NOW = "time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))";
const TABLES = {
  reviews: `(id INTEGER PRIMARY KEY, ${NOW})`,
  exports: `(id INTEGER PRIMARY KEY, ${NOW}, name TEXT NOT NULL, row_count INTEGER NOT NULL,
    version TEXT NOT NULL UNIQUE, has_copies INTEGER NOT NULL, sketch_columns TEXT NOT NULL, sketch TEXT NOT NULL)`,
  queries: `(id INTEGER PRIMARY KEY, ${NOW}, review INTEGER NOT NULL REFERENCES reviews, line TEXT NOT NULL,
    export INTEGER REFERENCES exports, key TEXT NOT NULL, round INTEGER NOT NULL, inclusion_probability REAL NOT NULL,
    design TEXT NOT NULL, name TEXT, exact_fingerprint REAL, is_verified INTEGER NOT NULL, explanation TEXT NOT NULL,
    row_values TEXT NOT NULL, row_numbers TEXT NOT NULL, UNIQUE (review, line))`,
  verdicts: `(id INTEGER PRIMARY KEY, ${NOW}, query INTEGER NOT NULL REFERENCES queries, revision INTEGER NOT NULL,
    export INTEGER REFERENCES exports, reviewer TEXT NOT NULL, verdict TEXT NOT NULL, note TEXT NOT NULL,
    sheet_revision INTEGER, overruled TEXT, UNIQUE (query, revision))`,
  absences:
    '(export INTEGER NOT NULL REFERENCES exports, query INTEGER NOT NULL REFERENCES queries, UNIQUE (export, query))',
  sheet_writes: `(${NOW}, review INTEGER NOT NULL REFERENCES reviews, last_query INTEGER NOT NULL,
    last_verdict INTEGER NOT NULL, UNIQUE (review, last_query, last_verdict))`,
};

/** Runs `read` on a snapshot of the store of `sheetPath`. Undefined if there is no store. */
export function readStore<Result>(sheetPath: string, read: (database: DatabaseSync) => Result): Result | undefined {
  const path = getStorePath(sheetPath);
  if (!existsSync(path)) return undefined;
  return runTransaction(path, 'DEFERRED', (database, isEmpty) => (isEmpty ? undefined : read(database)));
}

/** Runs `write` in one transaction, which is on disk when this returns. Creates the store if there is none. */
export function writeStore<Result>(sheetPath: string, write: (database: DatabaseSync) => Result): Result {
  const path = getStorePath(sheetPath);
  runWriteStep(path, () => prepareFile(path, sheetPath));
  return runTransaction(path, 'IMMEDIATE', (database, isEmpty) => {
    if (isEmpty) createSchema(database);
    return write(database);
  });
}

/** The store holds rows' values, so it grants the group no more than the sheet does, and other users nothing. */
function prepareFile(path: string, sheetPath: string): void {
  const sheetMode = statSync(sheetPath, { throwIfNoEntry: false })?.mode ?? OWNER_AND_GROUP_MODE;
  const maxMode = OWNER_MODE | (sheetMode & OWNER_AND_GROUP_MODE);
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: maxMode });
  const { mode, uid } = statSync(path);
  const sheetLimit = OWNER_MODE | sheetMode;
  if (uid === process.getuid?.() && mode & 0o777 & ~sheetLimit) chmodSync(path, mode & sheetLimit);
}

function createSchema(database: DatabaseSync): void {
  for (const [table, columns] of Object.entries(TABLES)) {
    database.exec(`CREATE TABLE ${table} ${columns} STRICT`);
    for (const statement of ['update', 'delete']) {
      database.exec(`CREATE TRIGGER ${table}_no_${statement} BEFORE ${statement} ON ${table}
        BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END`);
    }
  }
  database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${STORE_VERSION}`);
}

function runTransaction<Result>(
  path: string,
  mode: 'DEFERRED' | 'IMMEDIATE',
  run: (database: DatabaseSync, isEmpty: boolean) => Result,
): Result {
  try {
    // A reader opens the file for writing too, to roll back the journal of a killed process. Closing rolls back.
    using database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
    database.exec(`PRAGMA synchronous = EXTRA; PRAGMA trusted_schema = OFF; BEGIN ${mode}`);
    const isEmpty = !database.prepare('SELECT 1 FROM sqlite_schema').get();
    if (!isEmpty) assertKnownFormat(database, path);
    const result = run(database, isEmpty);
    database.exec('COMMIT');
    return result;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_SQLITE_ERROR') throw cause;
    throw new HalflitError(
      `can't use the verdict store ${path}: ${(cause as Error).message}. Check its permissions and the free disk space. ` +
        'If it is damaged, restore it from a backup, or move it away to go on from the sheet alone',
      { cause },
    );
  }
}

function assertKnownFormat(database: DatabaseSync, path: string): void {
  const header = database.prepare('SELECT * FROM pragma_application_id, pragma_user_version').get();
  if (header?.application_id !== APPLICATION_ID)
    throw new HalflitError(`${path} is no verdict store, but has the name of one. Move it away`);
  if (Number(header.user_version) > STORE_VERSION)
    throw new HalflitError(`${path} is in format ${header.user_version}, from a later halflit. Upgrade`);
}
