import {
  formatCount,
  formatCountRange,
  formatEstimate,
  formatInteger,
  formatList,
  formatPercentRange,
  formatUpperBound,
  quoteValue,
  roundUpperBound,
} from '../format-text.ts';
import { selectTop } from '../math/statistics.ts';
import type { ClassSummary, Summary } from '../schemas/results.ts';
import {
  buildReviewAdvice,
  describeAssumption,
  describeBias,
  describeGroups,
  describeIntervalBasis,
  describeNoSignal,
  formatClassNoun,
  formatReviewedCount,
  formatUnlabeledCount,
  hasCount,
  hasTooFewKnown,
  hasUpperBound,
} from '../summary/sentences.ts';
import { type Content, type Html, html, renderCommand, renderSentence, renderTable, renderText } from './html.ts';
import { DEFAULT_TOP_ROW_COUNT } from './parameters.ts';

/** The top of the page: the hidden count, its uncertainty, and the next step. */
export function renderOverview(summary: Summary, command: string[]): Html {
  const { classes, labels, warnings } = summary;
  const classesWithSignal = classes.filter(({ signal }) => signal);
  const advice = buildReviewAdvice(summary, command);
  const result =
    classes.length > 1 && classesWithSignal.length > 0
      ? html`<h1>${renderMulticlassHeadline(summary)}</h1>${renderClassTable(summary)}`
      : html`<h1>${renderSentence(formatHeadline(classes, summary))}</h1>${renderKeyFigures(classes, summary)}`;
  return html`${result}
    ${renderGuessBar(summary)}
    ${labels.reviewed && html`<p class="small">${formatReviewedCount(labels.reviewed)}. The figures on this page are of the rows that are left.</p>`}
    ${classesWithSignal.some(({ unfair }) => !unfair) && html`<p class="small">${renderSentence(describeAssumption(summary))}</p>`}
    ${labels.group && html`<p class="small">${renderSentence(describeGroups(labels.group))}</p>`}
    ${warnings.slice(0, 10).map((warning) => html`<p class="note">${renderSentence(warning)}</p>`)}
    ${advice && html`<aside><p><b>Next step.</b> ${advice[0]}</p>${renderCommand(advice[1], 'The command for a review')}</aside>`}`;
}

/** States the figure that `certainty` supports. `classes` holds one class, or several without a signal. */
export function formatHeadline(classes: ClassSummary[], { labels, options }: Summary): string {
  const [classSummary] = classes;
  const { hidden, signal, certainty } = classSummary;
  const noun = classes.length > 1 ? 'rows of these classes' : formatClassNoun(classSummary);
  if (!signal) {
    return hasTooFewKnown(classes)
      ? `Too few ${noun} are known to find the others`
      : `These columns can’t tell ${noun} from the rest`;
  }
  const among = `among the ${formatUnlabeledCount(labels)}`;
  if (options.share)
    return `By the share that was given, ${formatInteger(hidden.estimate)} ${noun} are hidden ${among}`;
  if (certainty === 'unknown') return `The known ${noun} are no fair sample, so the hidden ones can’t be counted`;
  if (certainty === 'open') {
    return `Up to ${formatUpperBound(classSummary.atMost, hidden, labels.unlabeled)} ${noun} may be hidden ${among}, or far fewer`;
  }
  if (hidden.estimate < 2) return `Few if any ${noun} are hidden ${among}`;
  return certainty === 'settled'
    ? `About ${formatEstimate(hidden.estimate, hidden)} ${noun} are hidden ${among}`
    : `Probably ${formatCountRange(hidden, labels.unlabeled)} ${noun} are hidden ${among}`;
}

/** Gives no total, because the intervals of the classes are not additive. */
function renderMulticlassHeadline({ classes, labels }: Summary): Html {
  const present = classes.filter(({ signal, hidden }) => signal && hidden.low > 0);
  const among = `among the ${formatUnlabeledCount(labels)}`;
  if (present.length === 0) return html`The data can’t say whether any class is hidden ${among}`;
  const names = formatList(present.map(({ name }) => quoteValue(name)));
  const subject =
    names.length > 60 ? `Rows of ${present.length} of the ${classes.length} classes` : `More ${names} rows`;
  return html`${renderSentence(subject)} are probably hidden ${among}`;
}

type Figure = [name: string, value: string, detail: string];

/** The figures that the headline does not give. */
export function renderKeyFigures(classes: ClassSummary[], summary: Summary): Html {
  const { options, labels } = summary;
  const [classSummary] = classes;
  const { hidden, certainty, guessed, unfair } = classSummary;
  const range = formatCountRange(hidden, labels.unlabeled);
  if (!classSummary.signal) {
    const reviewed = classes.length === 1 && hasCount(classSummary) && !options.share;
    return html`<p class="lead">${describeNoSignal(classes)} ${reviewed && `Going by the verdicts, ${range} are still hidden (a 90% interval).`}</p>`;
  }
  const estimate = formatEstimate(hidden.estimate, hidden);
  const reliance = `rests on ${describeIntervalBasis(summary)}.`;
  const basis = `The ceiling with no assumption about overlap: at 99% confidence, judging by ${formatCount(classSummary.known, 'known row')}.`;
  const bound: Figure = ['At most', formatUpperBound(classSummary.atMost, hidden, labels.unlabeled), basis];
  const countFigures: Record<ClassSummary['certainty'], Figure[]> = {
    settled: [['Likely range', range, `A 90% interval. Its low end ${reliance}`], bound],
    rough: [['Best estimate', estimate, `It ${reliance} Plan with the range.`], bound],
    open: [
      ['Likely range', range, `A 90% interval. It ${reliance} The best estimate, ${estimate}, says little.`],
      bound,
    ],
    unknown: [['Possible range', range, 'Widened, as there may be whole kinds that no known row shows.']],
  };
  const isStated = (figure: Figure): boolean => figure !== bound || hasUpperBound(classSummary, summary);
  const figures = options.share ? [] : countFigures[certainty].filter(isStated);
  if (guessed.ranges) {
    const detail = `Expect ${formatPercentRange(guessed.ranges.precision)} of these rows to be hits.`;
    figures.push(['Guessed positive', formatInteger(guessed.rows), detail]);
  }
  figures.push(...describeTopRows(classSummary));
  return html`${unfair && html`<p class="lead">${renderSentence(describeBias(classSummary) as string)} The ranking still finds rows like the known ones, but no row is ruled out.</p>`}
    <dl class="figures">${figures.slice(0, certainty === 'open' ? 4 : 3).map(([name, value, detail]) => html`<div><dt>${name}</dt><dd class="value">${value}</dd><dd>${detail}</dd></div>`)}</dl>`;
}

/** The hits among the top 100 rows. If no row is guessed, among the top list whose size is nearest a settled count. */
function describeTopRows({ top, hidden, guessed, certainty }: ClassSummary): Figure[] {
  const size = guessed.rows === 0 && certainty === 'settled' ? Math.max(1, hidden.estimate) : DEFAULT_TOP_ROW_COUNT;
  const [{ rows, ranges }] = selectTop(top, 1, (list) => -Math.abs(Math.log(list.rows / size)));
  if (!ranges) return [];
  const hits = formatCountRange(ranges.hits, Math.min(rows, roundUpperBound(hidden.high, hidden)));
  const detail = `What to expect from checking the likeliest rows.${guessed.rows === 0 ? ' No single row is sure enough for a guess.' : ''}`;
  return [[`Hits in the top ${formatInteger(rows)}`, hits, detail]];
}

function renderClassTable(summary: Summary): Html {
  const { classes, labels, options } = summary;
  const certaintyLabels = { settled: 'Settled', rough: 'Rough', open: 'Wide open', unknown: 'Unfair labels' };
  const rows = classes.map((entry): Content[] => [
    html`<b>${renderText(entry.name)}</b>`,
    formatInteger(entry.known),
    hasCount(entry) ? formatCountRange(entry.hidden, labels.unlabeled) : '–',
    hasUpperBound(entry, summary) ? formatUpperBound(entry.atMost, entry.hidden, labels.unlabeled) : '–',
    formatInteger(entry.guessed.rows),
    entry.guessed.ranges ? formatPercentRange(entry.guessed.ranges.precision) : '–',
    options.share
      ? 'Given'
      : hasCount(entry)
        ? certaintyLabels[entry.certainty]
        : entry.tooFewKnown
          ? 'Few known'
          : 'No signal',
  ]);
  const headings = ['Known', 'Hidden (90% interval)', 'At most', 'Guessed', 'Expected right', 'Count'];
  const hasBound = classes.some((entry) => hasUpperBound(entry, summary));
  return html`${renderTable('cards overview', [['Class'], ...headings.map((name) => [name, 'number'] as const)], rows)}
    ${hasBound && html`<p class="small">“At most” is what the data alone allows, at 99% confidence. The interval also rests on ${describeIntervalBasis(summary)}. A row is guessed only if it is sure enough on its own, so a class’s top rows can hold many more hits.</p>`}`;
}

function renderGuessBar({ guesses }: Summary): Html {
  const legendLabels = { positive: 'guessed positive', undecided: 'undecided', negative: 'guessed negative' };
  const nonEmpty = (['positive', 'undecided', 'negative'] as const).filter((kind) => guesses[kind] > 0);
  return html`<div class="guesses">${nonEmpty.map((kind) => html`<i class="${kind}" style="flex-grow:${guesses[kind]}"></i>`)}</div>
    <p class="legend">${nonEmpty.map((kind) => html`<span><i class="${kind}"></i><b>${formatInteger(guesses[kind])}</b> ${legendLabels[kind]}</span>`)}</p>`;
}
