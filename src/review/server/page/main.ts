import { html, render, type TemplateResult } from 'lit-html';
import { listKeyActions, runAction } from './actions.ts';
import { syncDialogs } from './controls.ts';
import { areKeysEnabled, renderAlerts, renderHeader } from './header.ts';
import { getShortcutKey } from './keys.ts';
import { renderProgressPanel } from './progress-panel.ts';
import { ResultsDialog } from './results-dialog.ts';
import { focusRow, renderRowPanel } from './row-panel.ts';
import { Store } from './store.ts';
import { VerdictsDialog } from './verdicts-dialog.ts';

const store = new Store(renderApp);
const verdictsDialog = new VerdictsDialog(store);
const resultsDialog = new ResultsDialog(store);
let renderedCardId: string | undefined;

function renderApp(): void {
  render(renderPage(), document.body);
  document.body.classList.toggle('no-keys', !areKeysEnabled());
  if (store.view) document.title = `Review of ${store.view.input}`;
  const hasClosedDialog = syncDialogs(store);
  const hasRowChanged = store.card?.id !== renderedCardId;
  renderedCardId = store.card?.id;
  // A button that kept the focus would answer the new row on Space or Enter.
  if (hasRowChanged || hasClosedDialog) focusRow();
  if (!hasRowChanged) return;
  document.querySelector('.scroll')?.scrollTo(0, 0);
  scrollTo(0, 0);
}

function renderPage(): TemplateResult {
  const { view, card, announcement } = store;
  const openDisagreements = (): void => verdictsDialog.openWithFilter('disagreements');
  const currentRow = card ? `Now ${[card.name, card.title?.value ?? [], card.reasons].flat().join('. ')}` : '';
  return html`${renderHeader(store)}
    <main>
      ${renderAlerts(store)}
      ${view && [renderRowPanel(store, view), renderProgressPanel(store, view, openDisagreements), verdictsDialog.render(), resultsDialog.render(view)]}
      <p class="visually-hidden" role="status">${announcement} ${currentRow}</p>
    </main>`;
}

addEventListener('keydown', (event) => {
  // A held Enter key would click the focused button repeatedly.
  if (event.repeat && event.key === 'Enter') event.preventDefault();
  if (!areKeysEnabled() || store.dialog || store.isEditingNote) return;
  const key = getShortcutKey(event);
  const action = key && listKeyActions(store).find((other) => other.key === key && other.isEnabled);
  if (!action) return;
  event.preventDefault();
  runAction(store, action, event);
});
addEventListener('beforeunload', (event) => {
  if (store.saves.isSaving || store.saves.failures.size > 0 || store.hasNoteChanged) event.preventDefault();
});
renderApp();
store.pollServer();
