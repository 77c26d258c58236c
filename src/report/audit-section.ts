import { DEVIANCE, STRATA } from '../estimation/audit/parameters.ts';
import { formatCount, formatCountRange, formatInteger, formatPercent } from '../format-text.ts';
import { summarizeAudit } from '../review/audit.ts';
import type { Run } from '../summary/run.ts';
import { type Content, type Html, html, renderTable } from './html.ts';

function renderRows(header: string[], rows: Content[][]): Html {
  return renderTable(
    'cards',
    header.map((heading) => [heading, 'number']),
    rows,
  );
}

/** The method statement of the count, with the figures that it takes to check it. Empty without a random sample. */
export function renderAuditSection({ fit }: Run): Html {
  const { total, design } = summarizeAudit(fit.set);
  if (design.draws === 0) return html``;
  const rounds = design.rounds.map(({ round, chosen, drawn, hits, unsure, open, maxWeight, weight }) => [
    ...[round, chosen, drawn, hits, unsure, open].map(formatInteger),
    maxWeight?.toFixed(1) ?? '-',
    weight.toFixed(4),
  ]);
  const strata = design.strata.map(({ firstRank, rows, draws, hits, effectiveDraws, hitRate }) => [
    firstRank === null ? 'any' : formatInteger(firstRank + 1),
    rows.toFixed(1),
    draws,
    hits,
    effectiveDraws.toFixed(1),
    formatPercent(hitRate),
  ]);
  return html`<section id="audit">
    <h2>How the total was measured</h2>
    <p>Among the ${formatCount(design.population, 'row')} that had no label, <b>${formatCountRange(total, design.population)}</b> are positive,
      hits included (90% interval, estimate ${formatInteger(total.estimate)}). This rests on ${formatCount(design.draws, 'verdict')} from a
      probability sample alone: it uses no prior, and assumes nothing about the known rows.</p>
    <h3>Design</h3>
    <p>Each round fixed an inclusion probability π for every row that had not been asked about, and drew a systematic sample in the
      order of the model's ranking. The verdict file records each row's π, its rank and its
      round's population. A chosen row was not sampled, and counts only as itself.</p>
    ${renderRows(['Round', 'Chosen', 'Drawn', 'Hits', 'Unsure', 'Open', 'Largest 1/π', 'Round weight'], rounds)}
    <h3>Estimator</h3>
    <p>Each round estimates the total as the earlier hits plus a Horvitz-Thompson sum. The rounds are averaged with the weights above,
      which are proportional to the response rate over (largest 1/π − 1). Draws are post-stratified by rank, at least
      ${STRATA.minDrawCount} to a stratum, and weighted by the round's weight times (1/π − 1). The estimate is the weighted hits plus each
      stratum's unsampled rows times its weighted hit rate. The interval holds every total whose binomial profile deviance, on
      Kish's effective sample sizes, is within ${DEVIANCE.low} below the estimate and ${DEVIANCE.high} above it.</p>
    ${renderRows(['From rank', 'Unsampled rows', 'Draws', 'Hits', 'Effective draws', 'Weighted hit rate'], strata)}
    <h3>Assumptions</h3>
    <ul>
      <li>The verdicts are right, also for their rows' copies, and no line was removed because of its verdict.</li>
      <li>An unsure verdict counts as no for the low end and as yes for the high end.</li>
      <li>Within a stratum, the rows that are still open are like those that were answered.</li>
      <li>A sample that the user declared is a simple random sample.</li>
      <li>The chi-squared limits are large-sample approximations, so the coverage is approximate.</li>
    </ul>
  </section>`;
}
