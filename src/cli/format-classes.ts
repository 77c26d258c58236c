import {
  formatCountRange,
  formatEstimate,
  formatInteger,
  formatList,
  formatPercentRange,
  formatUpperBound,
  quoteValue,
} from '../format-text.ts';
import type { ClassSummary, Expectation, PredictSummary, Summary } from '../schemas/results.ts';
import {
  describeAssumption,
  describeBias,
  describeIntervalBasis,
  describeNoSignal,
  formatClassNoun,
  hasCount,
  hasUpperBound,
} from '../summary/sentences.ts';
import { escapeControls } from './escape-controls.ts';
import { alignColumns, type Section } from './format-sections.ts';

const BARS = '▁▂▃▄▅▆▇█';

function describeBoundBasis(summary: Summary): string {
  return `by the data alone and at 99% confidence. Lower figures also rest on ${describeIntervalBasis(summary)}.`;
}

export function formatGuesses({ guesses: { positive, negative, undecided }, classes }: PredictSummary): Section {
  const counts =
    classes.length > 6
      ? [`${formatInteger(positive)} of a known class`]
      : classes.map(({ name, guessed }) => `${formatInteger(guessed.rows)} ${name}`);
  counts.push(`${formatInteger(negative)} negative`, `${formatInteger(undecided)} undecided`);
  return ['Guesses', counts.join(', ')];
}

/** The sections on the count, guesses, scores and expected metrics of every class. */
export function formatClasses(summary: Summary): Section[] {
  return summary.classes.length === 1 ? formatSingleClass(summary.classes[0], summary) : formatMultipleClasses(summary);
}

function formatSingleClass(result: ClassSummary, summary: Summary): Section[] {
  const { histogram, signal, unfair } = result;
  const scores: Section = [
    'Scores',
    `known      ${formatSparkline(histogram.known)}`,
    `unlabeled  ${formatSparkline(histogram.unlabeled)}`,
    `           0${'0.5'.padStart(20)}${'1'.padStart(19)}`,
  ];
  const hidden: Section = ['Hidden', hasCount(result) && formatHiddenCount(result, summary)];
  // Without an output file, no other line identifies the top rows.
  const topRows: Section = [
    'Top rows',
    !summary.output && `${result.candidates.map(({ row }) => row + 1).join(', ')} (counted from 1)`,
  ];
  if (result.tooFewKnown) return [hidden, ['Few known', describeNoSignal([result])], formatGuesses(summary), topRows];
  if (!signal) return [hidden, ['No signal', describeNoSignal([result])], formatGuesses(summary), scores];
  const formatRow = (name: string, subset: Expectation): string[][] =>
    subset.rows > 0 ? [[name, formatInteger(subset.rows), ...formatPrecisionRecall(subset, result)]] : [];
  const bound = `${formatUpperBound(result.atMost, result.hidden, summary.labels.unlabeled)}, ${describeBoundBasis(summary)}`;
  const metrics = alignColumns([
    [unfair ? '' : `AUC ${formatAuc(result)}`, 'rows', 'precision', 'recall'],
    ...formatRow('guessed positive', result.guessed),
    ...formatRow('not ruled out', result.notRuledOut),
    ...result.top.flatMap((top) => formatRow('top', top)),
  ]);
  return [
    hidden,
    ['At most', hasUpperBound(result, summary) && bound],
    unfair ? ['Unfair', `${describeBias(result)} So no row is ruled out.`] : ['Assumed', describeAssumption(summary)],
    ['Total', formatSampleTotal(result, summary)],
    formatGuesses(summary),
    scores,
    ['Expected', ...metrics],
    topRows,
  ];
}

/** Empty unless a random sample rules out most of the counts that the unreviewed rows allow. */
function formatSampleTotal({ total }: ClassSummary, { labels }: Summary): string {
  if (!total || total.high - total.low > labels.unlabeled / 2) return '';
  const range = formatCountRange(total, labels.unlabeled + (labels.reviewed?.rows ?? 0));
  return `${range}, hits included (90% interval). It rests on the random sample alone, and assumes nothing about the known rows.`;
}

/** Leads with the point estimate if `certainty` is settled, and with the interval otherwise. */
function formatHiddenCount(result: ClassSummary, { options, labels }: Summary): string {
  const { hidden, certainty } = result;
  const estimate = formatEstimate(hidden.estimate, hidden);
  const range = formatCountRange(hidden, labels.unlabeled);
  const noun = formatClassNoun(result);
  if (options.share) return `${estimate} ${noun}, going by --share`;
  return {
    settled: `about ${estimate} ${noun} (90% interval: ${range})`,
    rough: `probably ${range} ${noun} (90% interval), with an estimate of ${estimate}`,
    open: `anywhere from ${range} ${noun} (90% interval). The estimate, ${estimate}, says little.`,
    unknown: `can't be counted from these known rows. There may be ${range} ${noun}.`,
  }[certainty];
}

function formatPrecisionRecall({ ranges }: Expectation, { signal }: ClassSummary): string[] {
  return signal ? [formatPercentRange(ranges?.precision), formatPercentRange(ranges?.recall)] : ['-', '-'];
}

function formatAuc({ aucRange: { low, high } }: ClassSummary): string {
  return `${(Math.floor(100 * low) / 100).toFixed(2)} to ${(Math.ceil(100 * high) / 100).toFixed(2)}`;
}

function formatMultipleClasses(summary: Summary): Section[] {
  const { classes, labels } = summary;
  const formatClassTable = (header: string[], getCells: (result: ClassSummary) => string[]): string[] =>
    alignColumns([header, ...classes.map((result) => [escapeControls(result.name).slice(0, 24), ...getCells(result)])]);
  const counts = formatClassTable(['class', 'known', 'estimate', '90% interval', 'at most'], (result) => [
    formatInteger(result.known),
    result.certainty === 'unknown' ? '-' : formatEstimate(result.hidden.estimate, result.hidden),
    hasCount(result) ? formatCountRange(result.hidden, labels.unlabeled) : '-',
    hasUpperBound(result, summary) ? formatUpperBound(result.atMost, result.hidden, labels.unlabeled) : '-',
  ]);
  const metrics = formatClassTable(['class', 'AUC', 'guessed', 'precision', 'recall'], (result) => [
    result.signal && !result.unfair ? formatAuc(result) : '-',
    formatInteger(result.guessed.rows),
    ...formatPrecisionRecall(result.guessed, result),
  ]);
  const histograms = formatClassTable(['0 to 1', 'known'.padEnd(20), 'unlabeled'.padEnd(20)], ({ histogram }) => [
    formatSparkline(histogram.known, 1),
    formatSparkline(histogram.unlabeled, 1),
  ]);
  const { tooFew = [], failed = [] } = Object.groupBy(
    classes.filter(({ signal }) => !signal),
    ({ tooFewKnown }) => (tooFewKnown ? 'tooFew' : 'failed'),
  );
  const describeClasses = (group: ClassSummary[]): string | false =>
    group.length > 0 && `${formatList(group.map(({ name }) => quoteValue(name)))}: ${describeNoSignal(group)}`;
  const hasBound = classes.some((result) => hasUpperBound(result, summary));
  return [
    ['Hidden', ...counts],
    ['At most', hasBound && `Each class's ceiling, ${describeBoundBasis(summary)}`],
    ['Assumed', describeAssumption(summary)],
    ['Unfair', ...classes.map((result) => result.unfair && `${quoteValue(result.name)}: ${describeBias(result)}`)],
    ['No signal', describeClasses(failed)],
    ['Few known', describeClasses(tooFew)],
    formatGuesses(summary),
    ['Scores', ...histograms],
    ['Expected', ...metrics],
  ];
}

/** A sparkline on a square-root scale, so that a thin tail stays visible beside a tall peak. */
function formatSparkline(counts: number[], width = 2): string {
  const maxCount = Math.max(...counts);
  return counts
    .map((count) => (count ? BARS[Math.ceil(BARS.length * Math.sqrt(count / maxCount)) - 1] : '·').repeat(width))
    .join('');
}
