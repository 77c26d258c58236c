import { html, nothing, type TemplateResult } from 'lit-html';
import type { ResultFormat, SessionView } from '../protocol.ts';
import { renderDialog } from './controls.ts';
import type { Store } from './store.ts';

const TABLE_LABELS = { csv: 'CSV', xlsx: 'Excel', parquet: 'Parquet' } as const;

export function renderResultsLink(store: Store): TemplateResult {
  return html`<button type="button" class="link" @click=${() => store.setDialog('results')}>Get the results</button>`;
}

/** Downloads of the scored table and the report, and the command that writes them. */
export class ResultsDialog {
  readonly #store: Store;
  #isWriting = false;
  #status = '';
  #error = '';

  constructor(store: Store) {
    this.#store = store;
  }

  render(view: SessionView): TemplateResult {
    const { connection, saves } = this.#store;
    const isEnabled = connection.isConnected && !saves.isSaving && !this.#isWriting;
    const renderDownload = (format: string, label: string): TemplateResult =>
      html`<button type="button" aria-disabled=${!isEnabled} @click=${() => isEnabled && this.#download(format as ResultFormat)}>${label}</button>`;
    return renderDialog(
      this.#store,
      'results',
      'Results',
      () => html`<h3 id="table-heading">Download the labelled table</h3>
        <p class="small">Every row with its score, probability and guess, learnt from all verdicts so far.</p>
        <div class="downloads" role="group" aria-labelledby="table-heading">
          ${Object.entries(TABLE_LABELS).map(([format, label]) => renderDownload(format, label))}
        </div>
        <h3>Download the report</h3>
        <p class="small">One page to share, with the counts, the method and the top rows.</p>
        <div class="downloads">${renderDownload('html', 'Report')}</div>
        <h3>Or write both from a terminal</h3>
        <p class="small">Run this in <bdi>${view.workingDirectory}</bdi>.</p>
        <pre><code>${view.command}</code></pre>
        <div class="downloads"><button type="button" @click=${() => this.#copyCommand(view.command)}>Copy the command</button></div>
        <p class="status small" role="status">${this.#status}</p>
        <div role="alert">${this.#error ? html`<p class="notice error">${this.#error}</p>` : nothing}</div>`,
    );
  }

  async #download(format: ResultFormat): Promise<void> {
    this.#isWriting = true;
    this.#setStatus('Learning from the verdicts, and scoring every row…');
    const error = await this.#store.connection.request('result', { format }, {}).catch((cause: Error) => cause);
    this.#isWriting = false;
    if (error instanceof Error) return this.#setStatus('', `Could not write it: ${error.message}.`);
    // The browser streams the file to disk, so its size is not limited by the page's memory.
    Object.assign(document.createElement('a'), { href: `result?format=${format}`, download: '' }).click();
    return this.#setStatus('Sent to your downloads.');
  }

  async #copyCommand(command: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(command);
      this.#setStatus('Copied.');
    } catch {
      getSelection()?.selectAllChildren(document.querySelector('#results code') as Element);
      this.#setStatus('The browser denied the clipboard. The command is selected: copy it with your keyboard.');
    }
  }

  #setStatus(status: string, error = ''): void {
    this.#status = status;
    this.#error = error;
    this.#store.onChange();
  }
}
