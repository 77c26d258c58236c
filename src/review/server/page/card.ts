import { html, nothing, type TemplateResult } from 'lit-html';
import { formatCount } from '../../../format-text.ts';
import type { Card, Cell } from '../protocol.ts';

/** A row's values. `controls` go beside its name. */
export function renderCard(card: Card, hasLeftInput: boolean, controls: TemplateResult): TemplateResult {
  const { name, title, isRandomSample, reasons, longTexts, omittedColumnCount } = card;
  const sampling = isRandomSample ? 'Drawn at random, to check the count' : 'Among the likeliest';
  const tag = hasLeftInput ? 'No longer in the input' : sampling;
  return html`<article class=${title ? 'has-title' : ''}>
    <div class="row-heading">
      <h2 id="row-name"><bdi>${name}</bdi></h2>
      <span class="tag">${tag}</span>
      ${controls}
    </div>
    ${title && html`<h3 class="title" dir="auto">${renderHighlights(title)}</h3>`}
    ${renderReasons(reasons)}
    ${longTexts.map((cell) => html`<h3><bdi>${cell.column}</bdi></h3><p class="long-text" dir="auto">${renderHighlights(cell)}</p>`)}
    ${card.cells.length > 0 ? renderTable(card) : nothing}
    ${omittedColumnCount > 0 ? html`<p class="small">The file has ${formatCount(omittedColumnCount, 'more column')}.</p>` : nothing}
    ${renderResembledTexts(card)}
  </article>`;
}

function renderReasons(reasons: string[]): TemplateResult {
  return html`<h3>What raised its score</h3>
    <ul class="reasons">
      ${reasons.length > 0 ? reasons.map((reason) => html`<li><bdi>${reason}</bdi></li>`) : html`<li class="none">No single column</li>`}
    </ul>`;
}

function renderTable({ cells, resembles }: Card): TemplateResult {
  const lines = cells.map(
    (cell) => html`<tr class=${cell.isReason ? 'reason' : ''}>
      <th scope="row"><bdi>${cell.column.split(/(?<=[_.])/).map((part) => html`${part}<wbr>`)}</bdi></th>
      <td><bdi>${renderHighlights(cell)}</bdi></td>
      ${resembles && html`<td class="known"><bdi>${cell.known === undefined ? '' : renderValue(cell.known)}</bdi></td>`}
    </tr>`,
  );
  return html`<table>
    <thead>
      <tr>
        <th scope="col">Column</th>
        <th scope="col">This row</th>
        ${resembles && html`<th scope="col" class="known">Resembles <bdi>${resembles}</bdi></th>`}
      </tr>
    </thead>
    <tbody>${lines}</tbody>
  </table>`;
}

/** The resembled row's long texts are collapsed, so that they are not mistaken for the current row's. */
function renderResembledTexts({ resembles, title, longTexts }: Card): TemplateResult | typeof nothing {
  const texts = longTexts.filter(({ known }) => known);
  if (!resembles || (!title?.known && texts.length === 0)) return nothing;
  const summary = html`Resembles <bdi>${resembles}</bdi>${title?.known ? html`: <bdi>${title.known}</bdi>` : nothing}`;
  if (texts.length === 0) return html`<p class="resembled">${summary}</p>`;
  return html`<details class="resembled">
    <summary>${summary}</summary>
    ${texts.map(({ column, known }) => html`<h3><bdi>${column}</bdi></h3><p class="long-text" dir="auto">${known}</p>`)}
  </details>`;
}

function renderHighlights({ value, highlights }: Cell): unknown {
  if (highlights.length === 0) return renderValue(value);
  const parts = highlights.map(([start, end], index) => {
    const before = value.slice(index > 0 ? highlights[index - 1][1] : 0, start);
    return html`${before}<mark>${value.slice(start, end)}</mark>`;
  });
  return [parts, value.slice(highlights[highlights.length - 1][1])];
}

function renderValue(value: string): TemplateResult | string {
  return value || html`<i>missing</i>`;
}
