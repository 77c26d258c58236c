import { html, nothing, type TemplateResult } from 'lit-html';
import { isHit } from '../protocol.ts';
import { type Action, runAction } from './actions.ts';
import type { Store } from './store.ts';

/** Uses `aria-disabled`, because a `disabled` button would lose the focus. */
export function renderButton(store: Store, action: Action): TemplateResult {
  const { label, key, kind, isEnabled, isCurrent, changesVerdict } = action;
  // A slow double click outlasts the input guard.
  const onClick = (event: MouseEvent): unknown =>
    (changesVerdict && event.detail > 1) || runAction(store, action, event);
  return html`<button type="button" class=${kind} aria-disabled=${!isEnabled} aria-current=${isCurrent ? 'true' : nothing}
    aria-keyshortcuts=${key ?? nothing} @click=${onClick}><bdi>${label}</bdi>${key && html`<kbd aria-hidden="true">${key}</kbd>`}</button>`;
}

export function renderVerdict(verdict: string): TemplateResult {
  return html`<bdi class="verdict ${isHit(verdict) ? 'found' : ''}">${verdict || 'open'}</bdi>`;
}

/** A modal dialog. `syncDialogs` opens and closes it. */
export function renderDialog(
  store: Store,
  name: NonNullable<Store['dialog']>,
  heading: string,
  renderContent: () => TemplateResult,
): TemplateResult {
  // The event also follows a close by `syncDialogs`, by when the dialog may be open again.
  const onClose = ({ target }: Event): unknown =>
    store.dialog === name && !(target as HTMLDialogElement).open && store.setDialog(undefined);
  return html`<dialog id=${name} aria-labelledby="${name}-heading" @close=${onClose} @cancel=${() => store.setDialog(undefined)}>
    <div class="dialog-heading">
      <h2 id="${name}-heading">${heading}</h2>
      <button type="button" class="link" @click=${() => store.setDialog(undefined)}>Close</button>
    </div>
    ${store.dialog === name ? renderContent() : nothing}
  </dialog>`;
}

/** Opens the dialog that `store` names, and closes the others. Returns whether it closed one. */
export function syncDialogs(store: Store): boolean {
  const dialogs = [...document.querySelectorAll('dialog')];
  const closing = dialogs.filter(({ id, open }) => open && id !== store.dialog);
  for (const dialog of closing) dialog.close();
  dialogs.find(({ id, open }) => !open && id === store.dialog)?.showModal();
  return closing.length > 0;
}
