import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { formatCount, formatInteger } from '../../../format-text.ts';
import { type Entry, SEARCH_PAGE_SIZE, type SearchRequest, type SearchResult } from '../protocol.ts';
import { renderDialog, renderVerdict } from './controls.ts';
import type { Store } from './store.ts';

const FILTER_LABELS: Record<SearchRequest['filter'], string> = {
  all: 'All verdicts',
  hits: 'Hits',
  no: 'No',
  unsure: 'Unsure',
  notes: 'With a note',
  disagreements: 'Disagreements',
};
const MAX_QUERY_LENGTH = 200;
const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** The searchable list of every verdict. Choosing one opens its row. */
export class VerdictsDialog {
  readonly #store: Store;
  #request: SearchRequest = { query: '', filter: 'all', offset: 0 };
  #result?: SearchResult;
  /** The request and the view's version that `#result` answers. */
  #resultKey?: string;
  #isLoading = false;
  #error = '';

  constructor(store: Store) {
    this.#store = store;
  }

  openWithFilter(filter: SearchRequest['filter']): void {
    this.#request = { query: '', filter, offset: 0 };
    this.#result = this.#resultKey = undefined;
    this.#store.setDialog('verdicts');
  }

  render(): TemplateResult {
    return renderDialog(this.#store, 'verdicts', 'Verdicts', () => {
      this.#loadIfStale();
      const { query, filter } = this.#request;
      const onInput = (name: 'query' | 'filter') => (event: Event) =>
        this.#updateRequest({ [name]: (event.target as HTMLInputElement).value, offset: 0 });
      return html`<div class="search" role="search">
          <input type="search" autofocus dir="auto" aria-label="Search" placeholder="Search"
            maxlength=${MAX_QUERY_LENGTH} .value=${live(query)} @input=${onInput('query')}>
          <select aria-label="Show" @change=${onInput('filter')}>
            ${Object.entries(FILTER_LABELS).map(([value, label]) => html`<option value=${value} .selected=${value === filter}>${label}</option>`)}
          </select>
        </div>
        <div role="alert">${this.#error ? html`<p class="notice error">${this.#error}</p>` : nothing}</div>
        <ol class="matches" aria-busy=${this.#isLoading}>
          ${this.#result?.matches.map(({ id, preview }) => this.#renderMatch(this.#store.saves.getEntry(id), preview))}
        </ol>
        ${this.#renderPager()}`;
    });
  }

  #renderMatch(entry: Entry | undefined, preview: string): TemplateResult | typeof nothing {
    if (!entry) return nothing;
    const { id, name, verdict, note, reviewer, time, row, conflicts } = entry;
    const hasTeam = (this.#store.view?.progress.reviewers.length ?? 0) > 1;
    const details = [
      hasTeam && reviewer,
      time && TIME_FORMAT.format(new Date(time)),
      row === undefined && 'no longer in the input',
    ];
    return html`<li><button type="button" @click=${() => this.#store.openRow(id)}>
      <span class="match-heading"><b><bdi>${name}</bdi></b> <span class="small">${details.filter(Boolean).join(' · ')}</span> ${renderVerdict(verdict)}</span>
      <span class="preview" dir="auto">${preview}</span>
      ${note ? html`<span class="note">Note: <bdi>${note}</bdi></span>` : nothing}
      ${conflicts.map((other) => html`<span class="note"><bdi>${other.reviewer}</bdi> says ${renderVerdict(other.verdict)}</span>`)}
    </button></li>`;
  }

  #renderPager(): TemplateResult {
    const { offset } = this.#request;
    const total = this.#result?.total ?? 0;
    const hasPages = total > SEARCH_PAGE_SIZE;
    const range = `${formatInteger(offset + 1)} to ${formatInteger(Math.min(total, offset + SEARCH_PAGE_SIZE))} of `;
    const renderLink = (label: string, target: number): TemplateResult => {
      const isEnabled = target >= 0 && target < total;
      return html`<button type="button" class="link" ?hidden=${!hasPages} aria-disabled=${!isEnabled}
        @click=${() => isEnabled && this.#updateRequest({ offset: target })}>${label}</button>`;
    };
    return html`<div class="pager small">
      <span role="status">${this.#result ? `${hasPages ? range : ''}${formatCount(total, 'verdict')}` : 'Loading…'}</span>
      ${renderLink('Newer', offset - SEARCH_PAGE_SIZE)}${renderLink('Older', offset + SEARCH_PAGE_SIZE)}
    </div>`;
  }

  #updateRequest(change: Partial<SearchRequest>): void {
    this.#request = { ...this.#request, ...change };
    document.querySelector('.matches')?.scrollTo(0, 0);
    this.#store.onChange();
  }

  /** At most one search is in flight. The render that follows it starts the next, if the request has changed. */
  async #loadIfStale(): Promise<void> {
    const request = this.#request;
    const key = JSON.stringify([request, this.#store.view?.version]);
    if (this.#isLoading || key === this.#resultKey) return;
    this.#isLoading = true;
    this.#resultKey = key;
    try {
      this.#result = await this.#store.connection.request<SearchResult>('search', request);
      this.#error = '';
      // A change of verdict can empty the last page.
      if (request === this.#request && request.offset > 0 && this.#result?.matches.length === 0)
        this.#request = { ...request, offset: request.offset - SEARCH_PAGE_SIZE };
    } catch (error) {
      this.#error = `Could not search: ${(error as Error).message}.`;
    }
    this.#isLoading = false;
    this.#store.onChange();
  }
}
