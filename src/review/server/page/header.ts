import { html, type TemplateResult } from 'lit-html';
import { formatCount } from '../../../format-text.ts';
import { createDialogActions } from './actions.ts';
import { renderButton } from './controls.ts';
import type { Store } from './store.ts';

const KEYS_OFF_STORAGE_KEY = 'keys-off';

/** The value of `SessionView.restoredCount` when the user last dismissed its alert. */
let dismissedRestoredCount = 0;

export function areKeysEnabled(): boolean {
  return sessionStorage.getItem(KEYS_OFF_STORAGE_KEY) !== 'true';
}

export function renderHeader(store: Store): TemplateResult {
  const [level, text] = getSaveStatus(store);
  const toggleKeys = (): void => {
    sessionStorage.setItem(KEYS_OFF_STORAGE_KEY, String(areKeysEnabled()));
    store.onChange();
  };
  return html`<header>
    <h1>Review of <b><bdi>${store.view?.input}</bdi></b></h1>
    ${Object.values(createDialogActions(store)).map((action) => renderButton(store, action))}
    <label><input id="keys" type="checkbox" .checked=${areKeysEnabled()} @change=${toggleKeys}> Keys</label>
    <span class="saved ${level}"><bdi>${text}</bdi></span>
  </header>`;
}

function getSaveStatus({ view, connection, saves }: Store): [level: 'good' | 'warning' | 'bad', text: string] {
  if (saves.failures.size > 0) return ['bad', 'Not saved'];
  if (!connection.isConnected) return ['bad', 'Not connected'];
  if (!view) return ['warning', 'Loading…'];
  if (saves.isSaving) return ['good', 'Saving…'];
  return view.sheetError ? ['warning', `Saved, but not yet in ${view.file}`] : ['good', 'Saved'];
}

export function renderAlerts(store: Store): TemplateResult {
  const { view, connection, loadError } = store;
  const restoredCount = (view?.restoredCount ?? 0) - dismissedRestoredCount;
  const dismissRestored = (): void => {
    dismissedRestoredCount += restoredCount;
    store.onChange();
  };
  const alerts = [
    !connection.isConnected &&
      'halflit has stopped. Run halflit review --serve again, and open the address that it prints.',
    loadError,
    view?.sheetError && `Your verdicts are kept, but the file can't be updated: ${view.sheetError}.`,
    view?.roundError,
    restoredCount > 0 &&
      html`<span>halflit restored ${formatCount(restoredCount, 'verdict')} that <bdi>${view?.file}</bdi> had lost, as when an older copy is saved.
        Reopen the file in your spreadsheet before you edit it again.</span>
        <button type="button" class="link" @click=${dismissRestored}>Dismiss</button>`,
  ];
  return html`<div class="alerts" role="alert">${alerts.filter(Boolean).map((content) => html`<p class="notice">${content}</p>`)}</div>`;
}
