import type { Card, Entry, VerdictChange } from '../protocol.ts';
import type { Connection } from './connection.ts';

export interface FailedChange {
  card: Card;
  change: VerdictChange;
  message: string;
}

/** Saves changes in order. Each is applied optimistically, and rolled back if saving it fails. */
export class SaveQueue {
  /** The latest failed change of each row, until a change of that row is saved or the user discards it. */
  readonly failures = new Map<string, FailedChange>();
  /** The changes that the server has yet to confirm, the oldest first. */
  readonly #pending: { card: Card; change: VerdictChange }[] = [];
  readonly #connection: Connection;
  readonly #onSettled: (failure?: FailedChange) => void;

  constructor(connection: Connection, onSettled: (failure?: FailedChange) => void) {
    this.#connection = connection;
    this.#onSettled = onSettled;
  }

  get isSaving(): boolean {
    return this.#pending.length > 0;
  }

  /** The entry `id`, with its pending changes applied. */
  getEntry(id: string): Entry | undefined {
    let entry = this.#connection.entries.get(id);
    for (const { change } of this.#pending) {
      if (!entry || change.id !== id) continue;
      const conflicts = change.isDecision ? [] : entry.conflicts;
      entry = { ...entry, verdict: change.to, note: change.note ?? entry.note, conflicts };
    }
    return entry;
  }

  /** Every entry with its pending changes applied, in query order. */
  listEntries(): Entry[] {
    return Array.from(this.#connection.entries.keys(), (id) => this.getEntry(id) as Entry);
  }

  enqueue(card: Card, change: VerdictChange): void {
    this.failures.delete(card.id);
    if (this.#pending.push({ card, change }) === 1) this.#saveAll();
  }

  async #saveAll(): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const { card, change } = this.#pending[0];
      let failure: FailedChange | undefined;
      try {
        await this.#connection.requestView('verdict', change);
      } catch (error) {
        await this.#connection.refreshView();
        failure = this.#handleFailure({ card, change, message: (error as Error).message });
      }
      this.#pending.shift();
      hasMore = this.isSaving;
      this.#onSettled(failure);
    }
  }

  /** Records and returns `failure`, unless a later pending change of its row can include it. */
  #handleFailure(failure: FailedChange): FailedChange | undefined {
    const { id, from, note, isDecision } = failure.change;
    const later = this.#pending.slice(1).find(({ change }) => change.id === id)?.change;
    if (later) Object.assign(later, { from, note: later.note ?? note, isDecision: later.isDecision ?? isDecision });
    else this.failures.set(id, failure);
    return later ? undefined : failure;
  }
}
