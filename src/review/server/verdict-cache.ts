import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { VerdictFile } from '../sheet/verdict-file.ts';
import { listVerdicts, saveVerdict, syncVerdicts } from '../verdicts.ts';
import type { Entry, VerdictChange } from './protocol.ts';

/** The sheet is rewritten this long after the latest save. */
const SYNC_DELAY_MS = 1_000;
/** A spreadsheet can release its lock without changing the file, so a failed sync is retried on a timer. */
const SYNC_RETRY_MS = 3_000;

/** The store's verdicts in memory, each with the version that last changed it. It keeps the sheet in sync. */
export class VerdictCache {
  /** Incremented on every change. */
  version = 0;
  restoredCount = 0;
  sheetError?: string;
  #file!: VerdictFile;
  #entries = new Map<string, { entry: Entry; version: number }>();
  /** The inode, size and ctime of the sheet at the start of the latest sync. */
  #sheetState?: string;
  #syncTimer?: NodeJS.Timeout;
  /** Serializes all operations, so that an older read never overwrites a newer save. */
  #lastTask: Promise<unknown> = Promise.resolve();

  getEntry(id: string): Entry | undefined {
    return this.#entries.get(id)?.entry;
  }

  /** The entries that changed after `version`, in query order. */
  listEntries(version = -1): Entry[] {
    return [...this.#entries.values()].filter((cached) => cached.version > version).map(({ entry }) => entry);
  }

  /** Switches to the `file` of a finished round. */
  setFile(file: VerdictFile): Promise<void> {
    return this.#enqueue(() => {
      this.#file = file;
      this.restoredCount += file.restoredCount;
      return this.#reloadEntries();
    });
  }

  /** Resolves once `change` is in the store. An edit of the sheet is recorded first, so `from` is compared with it. */
  save(change: VerdictChange): Promise<void> {
    return this.#enqueue(async () => {
      await this.#syncIfSheetChanged();
      await saveVerdict(this.#file, change).catch(async (error) => {
        // Another process may have changed the store.
        await this.#reloadEntries();
        throw error;
      });
      const entry = this.getEntry(change.id);
      if (!entry || entry.conflicts.length > 0) await this.#reloadEntries();
      else {
        const saved = { ...entry, verdict: change.to, note: change.note ?? entry.note };
        this.#entries.set(change.id, { entry: saved, version: ++this.version });
      }
      this.#scheduleSync(SYNC_DELAY_MS);
    });
  }

  /** Syncs if the sheet has changed on disk. */
  refresh(): Promise<void> {
    return this.#enqueue(() => this.#syncIfSheetChanged());
  }

  /** Writes pending verdicts to the sheet now. A failure is reported in `sheetError`. */
  sync(): Promise<void> {
    return this.#enqueue(() => this.#sync());
  }

  async close(): Promise<void> {
    await this.sync();
    clearTimeout(this.#syncTimer);
  }

  #enqueue(task: () => Promise<void>): Promise<void> {
    const result = this.#lastTask.then(task);
    this.#lastTask = result.catch(() => {});
    return result;
  }

  #scheduleSync(delayMs: number): void {
    clearTimeout(this.#syncTimer);
    this.#syncTimer = setTimeout(() => this.sync(), delayMs).unref();
  }

  async #syncIfSheetChanged(): Promise<void> {
    if (readFileState(this.#file.path) !== this.#sheetState) await this.#sync();
  }

  async #sync(): Promise<void> {
    this.#sheetState = readFileState(this.#file.path);
    try {
      const { restoredCount } = await syncVerdicts(this.#file);
      clearTimeout(this.#syncTimer);
      this.restoredCount += restoredCount;
      this.sheetError = undefined;
      await this.#reloadEntries();
    } catch (error) {
      this.sheetError = (error as Error).message;
      this.version++;
      this.#scheduleSync(SYNC_RETRY_MS);
    }
  }

  async #reloadEntries(): Promise<void> {
    const entries = await listVerdicts(this.#file);
    const version = ++this.version;
    this.#entries = new Map(
      entries.map((listed) => {
        // A reviewer sees the others' verdicts on a row only after giving their own.
        const entry = listed.verdict ? listed : { ...listed, conflicts: [] };
        const cached = this.#entries.get(entry.id);
        return [entry.id, cached && isDeepStrictEqual(cached.entry, entry) ? cached : { entry, version }];
      }),
    );
  }
}

/** Changes whenever the file at `path` does. */
function readFileState(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch (error) {
    return String(error);
  }
}
