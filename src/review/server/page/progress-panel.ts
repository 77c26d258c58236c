import { html, nothing, type TemplateResult } from 'lit-html';
import { guard } from 'lit-html/directives/guard.js';
import { formatCount, formatInteger, formatList, formatPercent } from '../../../format-text.ts';
import type { ReviewProgress } from '../../../schemas/results.ts';
import { describeMargin, describeRecallAdvice, describeRepresentativeTotal } from '../../../summary/audit-sentences.ts';
import { type Entry, isHit, type SessionView } from '../protocol.ts';
import { drawEstimateChart, drawHitsChart } from './charts.ts';
import { renderVerdict } from './controls.ts';
import { renderResultsLink } from './results-dialog.ts';
import type { Store } from './store.ts';

const MAX_RECENT_VERDICTS = 4;

/** The hit count, then the count and the target of the review's goal. */
export function renderProgressPanel(store: Store, view: SessionView, openDisagreements: () => void): TemplateResult {
  const { progress } = view;
  const { unfair } = progress;
  const entries = store.saves.listEntries();
  const hits = accumulateHits(entries);
  const [verdictCount, hitCount] = [hits.length - 1, hits[hits.length - 1]];
  const unsure = entries.filter(({ verdict, row }) => verdict === 'unsure' && row !== undefined).length;
  const disagreementCount = entries.filter(({ conflicts }) => conflicts.length > 0).length;
  // The charts use only saved verdicts, so redrawing them never delays the next row.
  const savedHits = accumulateHits(store.connection.entries.values());
  const recent = store.listRecentChanges(MAX_RECENT_VERDICTS);
  const biasedClasses = view.classes.length > 1 ? ` of ${formatList(unfair)}` : '';
  const drawEstimates = (): Element =>
    drawEstimateChart(view.estimates, savedHits.length - 1, progress.goal === 'count' ? 'In total' : 'Still hidden');
  const estimateChart = html`<figure aria-hidden="true">${guard([JSON.stringify(view.estimates), savedHits.length], drawEstimates)}</figure>
      ${renderTrainingStatus(store, view)}`;
  return html`<aside aria-label="Progress" tabindex="0">
    <p class="notice disagreements" ?hidden=${disagreementCount === 0}>
      <span>Reviewers disagree on ${formatCount(disagreementCount, 'row')}.</span>
      <button type="button" class="link" @click=${openDisagreements}>Decide</button>
    </p>
    <section>
      <h2><b class="found">${formatInteger(hitCount)}</b> ${hitCount === 1 ? 'hit' : 'hits'} in ${formatCount(verdictCount, 'verdict')}${unsure > 0 ? `, and ${formatInteger(unsure)} unsure` : ''}</h2>
      <figure aria-hidden="true">${guard([view.version], () => drawHitsChart(savedHits))}</figure>
      ${describeOtherVerdicts(progress).map((sentence) => html`<p class="small">${sentence}</p>`)}
    </section>
    ${progress.goal === 'count' ? renderAudit(progress, estimateChart) : renderSearch(progress, estimateChart)}
    ${renderStoppingAdvice(store, view)}
    ${unfair.length > 0 ? html`<p class="notice">The known rows${biasedClasses} are no fair sample, so the count is wider.</p>` : nothing}
    <section ?hidden=${recent.length === 0}>
      <h2>Your latest verdicts</h2>
      <ol class="recent">
        ${recent.map(({ id, to }) => html`<li><button type="button" class="link" @click=${() => store.openRow(id)}><bdi>${store.saves.getEntry(id)?.name}</bdi></button>${renderVerdict(to)}</li>`)}
      </ol>
    </section>
    <details ?hidden=${view.warnings.length === 0}>
      <summary>${formatCount(view.warnings.length, 'note')} on this table</summary>
      ${view.warnings.map((warning) => html`<p class="small">${warning}</p>`)}
    </details>
  </aside>`;
}

/** It is rendered beside the charts and beside the buttons. The stylesheet shows the copy that stays in view. */
export function renderStoppingAdvice(store: Store, { progress }: SessionView): TemplateResult {
  const isAudit = progress.goal === 'count';
  return html`<p class="advice small">
    ${isAudit ? describeMargin(progress) : describeRecallAdvice(progress)}
    ${(isAudit ? progress.audit.met : progress.recall.reached) ? renderResultsLink(store) : nothing}
  </p>`;
}

/** The verdicts that the hit count leaves out: those of other reviewers, and those on rows that have left the input. */
function describeOtherVerdicts(progress: ReviewProgress): string[] {
  const { reviewers, hits, verdicts, agreement, departed, disagreements } = progress;
  const ownFile = reviewers[0].file;
  const otherDisagreements = disagreements.filter((each) => each.verdicts.every(({ file }) => file !== ownFile));
  return [
    reviewers.length > 1 && `All reviewers: ${formatCount(hits, 'hit')} in ${formatCount(verdicts, 'verdict')}.`,
    agreement && `They agreed on ${formatInteger(agreement.agreed)} of ${formatCount(agreement.rows, 'shared row')}.`,
    otherDisagreements.length > 0 &&
      `The others disagree on ${formatList(otherDisagreements.map(({ name }) => name))}, which one of them must decide.`,
    departed > 0 && `Also learnt from: ${formatCount(departed, 'verdict')} on rows that have left the input.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function renderSearch(progress: ReviewProgress, estimateChart: TemplateResult): TemplateResult {
  const { hidden, recall, verdicts } = progress;
  return html`<section>
      <h2><b class="left">${formatInteger(hidden.low)} to ${formatInteger(hidden.high)}</b> still hidden</h2>
      <p class="small">90% interval after ${formatCount(verdicts, 'verdict')}. Best guess: ${formatInteger(hidden.estimate)}.</p>
      ${estimateChart}
    </section>
    <section>
      <h2>${recall.reached ? html`<b class="reached">Target reached</b>` : `Target: find ${formatPercent(recall.target)}`}</h2>
      <div class="meter" aria-hidden="true">
        <i class="upper-bound" style="width: ${100 * recall.high}%"></i>
        <i class="lower-bound" style="width: ${100 * recall.low}%"></i>
        <i class="target" style="left: ${100 * recall.target}%"></i>
      </div>
      <p class="small">
        Found ${recall.high > recall.low ? `${formatPercent(recall.low)} to ` : ''}${formatPercent(recall.high)} of the hidden positives.
      </p>
    </section>`;
}

function renderAudit(progress: ReviewProgress, estimateChart: TemplateResult): TemplateResult {
  const { total, audit } = progress;
  return html`<section>
      <h2><b class="left">${formatInteger(total.low)} to ${formatInteger(total.high)}</b> in total</h2>
      <p class="small">90% interval from ${formatCount(audit.draws, 'sampled verdict')} alone, hits included.</p>
      ${estimateChart}
      ${audit.draws > 0 ? html`<p class="small">With the known rows: ${describeRepresentativeTotal(progress)}.</p>` : nothing}
    </section>
    <section>
      <h2>${audit.met ? html`<b class="reached">Margin met</b>` : `Target: ±${formatPercent(audit.margin)}`}</h2>
    </section>`;
}

/** Element n is the number of hits among the first n verdicts on rows of the present input. */
function accumulateHits(entries: Iterable<Entry>): number[] {
  const hits = [0];
  for (const { verdict, row } of entries)
    if (row !== undefined && verdict && verdict !== 'unsure') hits.push(hits[hits.length - 1] + Number(isHit(verdict)));
  return hits;
}

function renderTrainingStatus(store: Store, { isTraining, pendingCount }: SessionView): TemplateResult {
  const canTrain = !isTraining && store.connection.isConnected;
  const idleState = pendingCount > 0 ? `${formatCount(pendingCount, 'verdict')} to learn from` : 'Up to date';
  const state = isTraining ? 'Learning from your verdicts…' : idleState;
  return html`<p class="small learning">
    <span>${state}</span>
    <button type="button" class="link" aria-disabled=${!canTrain} @click=${() => canTrain && store.requestRound()}>Learn now</button>
  </p>`;
}
