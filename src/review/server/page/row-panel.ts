import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import { live } from 'lit-html/directives/live.js';
import { MAX_NOTE_LENGTH, type SessionView } from '../protocol.ts';
import { createRowActions, listVerdictActions } from './actions.ts';
import { renderCard } from './card.ts';
import { renderButton, renderVerdict } from './controls.ts';
import { renderStoppingAdvice } from './progress-panel.ts';
import { renderResultsLink } from './results-dialog.ts';
import type { Store } from './store.ts';

type RowActions = ReturnType<typeof createRowActions>;

/** The current row, and the controls that answer it. */
export function renderRowPanel(store: Store, view: SessionView): TemplateResult {
  const { card, entry, guard } = store;
  const actions = createRowActions(store);
  const previousButton = renderButton(store, actions.previous);
  const content = card
    ? keyed(card.id, renderCard(card, entry?.row === undefined, previousButton))
    : renderEmptyState(store, view, previousButton);
  return html`<section class="row" aria-labelledby="row-name">
    <div class="scroll" tabindex="0" role="group" aria-label="The row to review">${content}</div>
    <div class="answers">
      <div role="alert">${renderFailure(store)}${renderRowStatus(store, actions)}</div>
      <p class="too-fast ${guard.hasRejected ? 'visible' : ''}" role="status">${guard.hasRejected ? 'Too fast: that press was ignored' : nothing}</p>
      ${renderStoppingAdvice(store, view)}
      <div class="prompt">
        <p id="question" dir="auto">${formatQuestion(view)}</p>
        ${renderNoteField(store)}
      </div>
      <div class="buttons" role="group" aria-labelledby="question">${listVerdictActions(store).map((action) => renderButton(store, action))}</div>
    </div>
  </section>`;
}

/** Moves the focus to the row, where the arrow keys and Space scroll it and can't press a button. */
export function focusRow(): void {
  document.querySelector<HTMLElement>('.scroll')?.focus({ preventScroll: true, focusVisible: false });
}

/** The class's name is quoted, since it may be any part of speech. */
function formatQuestion({ question, classes }: SessionView): string {
  if (question) return question;
  if (classes.length > 1) return 'Which class is this, if any?';
  const [{ word }] = classes;
  return word === undefined ? 'Is this a positive, like the known rows?' : `Does this count as “${word}”?`;
}

function renderNoteField(store: Store): TemplateResult {
  const onInput = ({ target }: Event): void => {
    store.noteDraft = (target as HTMLInputElement).value;
  };
  const onKeyDown = ({ key, isComposing }: KeyboardEvent): unknown =>
    !isComposing && (key === 'Enter' || key === 'Escape') && focusRow();
  const onFocusChange = ({ type }: FocusEvent): void => {
    store.isEditingNote = type === 'focus';
    // A render can cause a blur, and `saveNote` renders.
    if (type === 'blur') queueMicrotask(() => store.saveNote());
  };
  return html`<span class="note-field">
    <input id="note" type="text" dir="auto" placeholder="Note" aria-label="Note" aria-keyshortcuts="m" autocomplete="off"
      enterkeyhint="done" maxlength=${MAX_NOTE_LENGTH} ?disabled=${!store.card} .value=${live(store.noteDraft)}
      @input=${onInput} @keydown=${onKeyDown} @focus=${onFocusChange} @blur=${onFocusChange}><kbd aria-hidden="true">m</kbd>
  </span>`;
}

function renderFailure({ saves }: Store): TemplateResult[] {
  return Array.from(saves.failures.values(), ({ card, change, message }) => {
    const subject = change.from === change.to && !change.isDecision ? 'the note' : change.to || 'reopening';
    return html`<p class="notice error">Not saved: <bdi>${subject}</bdi> for <bdi>${card.name}</bdi> (${message}).</p>`;
  });
}

/** Says what verdict the current row has, if it is not simply open. */
function renderRowStatus(store: Store, { next, unlock, reopen }: RowActions): TemplateResult | typeof nothing {
  const { entry, hasExternalChange } = store;
  if (!entry || !next.isEnabled) return nothing;
  const verdict = renderVerdict(entry.verdict);
  const others = entry.conflicts.map(
    ({ reviewer, verdict }) => html`, <bdi>${reviewer}</bdi> says ${renderVerdict(verdict)}`,
  );
  const externalChange = entry.verdict ? html`answered ${verdict}` : 'reopened';
  const text = hasExternalChange
    ? html`This row has been ${externalChange} in another tab or in the file.`
    : others.length > 0
      ? html`Reviewers disagree: <bdi>${entry.reviewer}</bdi> says ${verdict}${others}. Answer to decide.`
      : html`Its verdict is ${verdict}. Answer to change it.`;
  const buttons = [hasExternalChange ? unlock : entry.verdict ? reopen : [], next].flat();
  return html`<p class="notice row-status"><span>${text}</span>${buttons.map((action) => renderButton(store, action))}</p>`;
}

function renderEmptyState(store: Store, view: SessionView, previousButton: TemplateResult): TemplateResult {
  const hasError = view.sheetError || view.roundError;
  const idleText = hasError ? 'See the message above.' : 'Every row that halflit has to ask about is answered.';
  const isBusy = view.isTraining || store.saves.isSaving;
  return html`<div class="empty">
    <h2 id="row-name">${isBusy ? 'Choosing the next rows' : 'No row is waiting'}</h2>
    <p>${isBusy ? 'You have caught up with the learning.' : idleText}</p>
    <p>${previousButton} ${isBusy ? nothing : renderResultsLink(store)}</p>
  </div>`;
}
