import type { Card, Entry, SessionView, VerdictChange } from '../protocol.ts';
import { Connection } from './connection.ts';
import { InputGuard, ROLLBACK_GUARD_MS } from './input-guard.ts';
import { type FailedChange, SaveQueue } from './save-queue.ts';

const POLL_INTERVAL_MS = 750;

/** The state of one tab. */
export class Store {
  readonly connection = new Connection();
  readonly saves = new SaveQueue(this.connection, (failure) => this.#handleSettledSave(failure));
  readonly guard = new InputGuard();
  /** The current row. Another tab or a round never changes it. */
  card?: Card;
  noteDraft = '';
  isEditingNote = false;
  dialog?: 'verdicts' | 'results';
  /** The current row was opened from the list of verdicts, which reopens when the user leaves the row. */
  returnsToList = false;
  /** The latest action, for screen readers. */
  announcement = '';
  /** The row that the user has asked for, until its card arrives. The current row takes no verdict meanwhile. */
  loadingId?: string;
  loadError = '';
  readonly onChange: () => void;
  /** The verdict that the current row had when it was shown. */
  #shownVerdict = '';
  /** The note that `noteDraft` started from. */
  #shownNote = '';
  readonly #shownCards = new Map<string, Card>();
  /** This tab's changes, oldest first. They are persisted in `sessionStorage`. */
  #undoStack: VerdictChange[] = JSON.parse(sessionStorage.getItem(location.pathname) ?? '[]');

  constructor(onChange: () => void) {
    this.onChange = onChange;
  }

  get view(): SessionView | undefined {
    return this.connection.view;
  }

  /** The entry of the current row. */
  get entry(): Entry | undefined {
    return this.card && this.saves.getEntry(this.card.id);
  }

  /** Whether another tab or an editor has changed the current row's verdict since it was shown. */
  get hasExternalChange(): boolean {
    return (this.entry?.verdict ?? '') !== this.#shownVerdict;
  }

  get hasNoteChanged(): boolean {
    return this.noteDraft.trim() !== this.#shownNote;
  }

  /** Up to `maxCount` of this tab's changes that are still in effect, newest first, one per row. */
  listRecentChanges(maxCount: number): VerdictChange[] {
    const changes = new Map<string, VerdictChange>();
    for (const change of this.#undoStack.toReversed()) {
      if (changes.size === maxCount) break;
      if (!changes.has(change.id) && this.saves.getEntry(change.id)?.verdict === change.to)
        changes.set(change.id, change);
    }
    return [...changes.values()];
  }

  /** The closest answered row that was queried before the current row. */
  findPreviousId(): string | undefined {
    let previousId: string | undefined;
    for (const id of this.connection.entries.keys()) {
      if (id === this.card?.id) break;
      if (this.saves.getEntry(id)?.verdict) previousId = id;
    }
    return previousId;
  }

  /** Gives the current row `verdict`, and moves on. An empty `verdict` reopens the row, and stays on it. */
  submitVerdict(verdict: string): void {
    const { card, entry } = this;
    if (!card || !entry) return;
    const change = { id: card.id, from: entry.verdict, to: verdict };
    if (change.from !== change.to) this.#setUndoStack([...this.#undoStack, change]);
    this.announcement = `${card.name}: ${verdict || 'reopened'}.`;
    const isDecision = verdict !== '' && verdict !== 'unsure' && entry.conflicts.length > 0;
    this.saves.enqueue(card, { ...change, note: this.#takeChangedNote(), isDecision });
    if (verdict) this.continueReview();
    else this.#showCard(card);
  }

  saveNote(): void {
    const { card, entry } = this;
    // The note of a failed change is sent with its retry.
    if (!card || !entry || !this.hasNoteChanged || this.saves.failures.has(card.id)) return;
    this.saves.enqueue(card, { id: card.id, from: entry.verdict, to: entry.verdict, note: this.#takeChangedNote() });
    this.onChange();
  }

  /** Reverts this tab's latest change, and shows its row. */
  async undo(): Promise<void> {
    const [last] = this.listRecentChanges(1);
    const card = last && (await this.#loadCard(last.id));
    if (!card) return;
    this.saveNote();
    this.#setUndoStack(this.#undoStack.slice(0, this.#undoStack.indexOf(last)));
    this.announcement = `Took back ${last.to || 'reopening'} for ${card.name}.`;
    this.saves.enqueue(card, { id: last.id, from: last.to, to: last.from });
    this.returnsToList = false;
    this.#showCard(card);
  }

  /** Shows the row `id`, and changes no verdict. */
  async openRow(id: string): Promise<void> {
    const card = await this.#loadCard(id);
    if (!card) return;
    this.returnsToList = this.dialog === 'verdicts';
    this.dialog = undefined;
    this.#showCard(card);
  }

  /** Leaves the current row for the first one that is unsaved or open. */
  continueReview(): void {
    if (this.card) this.saves.failures.delete(this.card.id);
    if (this.returnsToList) this.dialog = 'verdicts';
    this.returnsToList = false;
    this.#showCard(this.#findNextCard());
  }

  /** Accepts an external change of the current row, so that the user can replace it. */
  acknowledgeExternalChange(): void {
    this.#shownVerdict = this.entry?.verdict ?? '';
    this.onChange();
  }

  setDialog(dialog: Store['dialog']): void {
    this.dialog = dialog;
    this.guard.restart();
    this.onChange();
  }

  async requestRound(): Promise<void> {
    await this.connection.requestView('learn', {}).catch(() => {});
    this.#refresh();
  }

  /** Polls the server for a newer view while the page is open. */
  async pollServer(): Promise<never> {
    for (const { connection } = this; ;) {
      const { view, isConnected } = connection;
      if (!document.hidden || !view) await connection.refreshView();
      if (view !== connection.view || isConnected !== connection.isConnected) this.#refresh();
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    }
  }

  #findNextCard(): Card | undefined {
    const [failure] = this.saves.failures.values();
    return failure?.card ?? this.view?.cards.find(({ id }) => this.saves.getEntry(id)?.verdict === '');
  }

  /** Undefined if the request fails, or the row changes before its response. */
  async #loadCard(id: string): Promise<Card | undefined> {
    if (this.#shownCards.has(id)) return this.#shownCards.get(id);
    this.loadingId = id;
    const result = await this.connection.request<Card>('card', { id }).catch((error: Error) => error);
    if (this.loadingId !== id) return undefined;
    this.loadingId = undefined;
    if (!(result instanceof Error)) return result;
    this.loadError = `Could not open that row: ${result.message}.`;
    this.onChange();
    return undefined;
  }

  #showCard(card: Card | undefined, guardMs?: number): void {
    this.saveNote();
    const failedChange = card && this.saves.failures.get(card.id)?.change;
    this.card = card;
    this.#shownVerdict = failedChange?.from ?? this.entry?.verdict ?? '';
    this.#shownNote = this.entry?.note ?? '';
    this.noteDraft = failedChange?.note ?? this.#shownNote;
    this.loadError = '';
    this.loadingId = undefined;
    if (card) this.#shownCards.set(card.id, card);
    this.guard.restart(guardMs);
    this.onChange();
  }

  /** The draft if the user has changed it, so that an untouched field never replaces a note from elsewhere. */
  #takeChangedNote(): string | undefined {
    if (!this.hasNoteChanged) return undefined;
    this.#shownNote = this.noteDraft.trim();
    return this.#shownNote;
  }

  #setUndoStack(changes: VerdictChange[]): void {
    this.#undoStack = changes;
    sessionStorage.setItem(location.pathname, JSON.stringify(changes));
  }

  #handleSettledSave(failure?: FailedChange): void {
    if (failure) this.announcement = '';
    const isOtherRow = failure?.card.id !== this.card?.id;
    // A change of row would send the rest of a note to the verdict keys. The failed row is then shown next instead.
    const mustStay = isOtherRow && (this.isEditingNote || this.saves.failures.has(this.card?.id ?? ''));
    if (!failure || mustStay) {
      this.#refresh();
      return;
    }
    this.dialog = undefined;
    this.#showCard(failure.card, ROLLBACK_GUARD_MS);
  }

  #refresh(): void {
    const nextCard = this.card ? undefined : this.#findNextCard();
    if (nextCard) this.#showCard(nextCard);
    else this.onChange();
  }
}
