import { foldText } from '../../learners/text/fold-text.ts';
import type { VerdictFile } from '../sheet/verdict-file.ts';
import { readStoredValues } from './cards.ts';
import { findTitle, truncateText } from './layout-card.ts';
import { type Entry, isHit, SEARCH_PAGE_SIZE, type SearchRequest, type SearchResult } from './protocol.ts';

const MAX_PREVIEW_LENGTH = 160;

const FILTERS: Record<SearchRequest['filter'], (entry: Entry) => boolean> = {
  all: ({ verdict, note }) => verdict !== '' || note !== '',
  hits: ({ verdict }) => isHit(verdict),
  no: ({ verdict }) => verdict === 'no',
  unsure: ({ verdict }) => verdict === 'unsure',
  notes: ({ note }) => note !== '',
  disagreements: ({ conflicts }) => conflicts.length > 0,
};

/** Searches the verdicts. It caches each row's values, which are constant in the store. */
export class VerdictSearch {
  readonly #rows = new Map<string, { foldedText: string; preview: string }>();

  /** Finds the `entries` that have every word of `query` in their name, verdict, note, reviewer or values. */
  async findMatches(file: VerdictFile, entries: Entry[], request: SearchRequest): Promise<SearchResult> {
    const { query, filter, offset } = request;
    const words = foldText(query).match(/\S+/g) ?? [];
    let matches = entries.filter(FILTERS[filter]).reverse();
    if (words.length > 0) {
      await this.#loadRows(file, matches);
      matches = matches.filter(({ id, name, verdict, note, reviewer }) => {
        const texts = [foldText([name, verdict, note, reviewer].join('\n')), this.#rows.get(id)?.foldedText];
        return words.every((word) => texts.some((text) => text?.includes(word)));
      });
    }
    const page = matches.slice(offset, offset + SEARCH_PAGE_SIZE);
    await this.#loadRows(file, page);
    return {
      total: matches.length,
      matches: page.map(({ id }) => ({ id, preview: this.#rows.get(id)?.preview ?? '' })),
    };
  }

  async #loadRows(file: VerdictFile, entries: Entry[]): Promise<void> {
    const ids = entries.flatMap(({ id }) => (this.#rows.has(id) ? [] : id));
    if (ids.length === 0) return;
    for (const [id, allCells] of await readStoredValues(file, ids)) {
      const cells = allCells.filter(({ value }) => value !== '');
      const preview = findTitle(cells)?.value ?? cells.map(({ column, value }) => `${column}: ${value}`).join(' · ');
      const foldedText = foldText(cells.map(({ value }) => value).join('\n'));
      this.#rows.set(id, { foldedText, preview: truncateText(preview, MAX_PREVIEW_LENGTH) });
    }
  }
}
