import { SIGNAL } from '../estimation/parameters.ts';
import { formatCount, formatInteger, formatList, quoteForShell, quoteValue } from '../format-text.ts';
import { DEFAULT_OPTIONS } from '../schemas/options.ts';
import type { ClassSummary, LabelSummary, Summary } from '../schemas/results.ts';

/** Below this many known rows, a missing signal is attributed to the sample size. Chosen by hand. */
const MIN_KNOWN_ROWS = 10;

/** The plural noun for a class's rows. `word` is quoted, since it may be any part of speech. */
export function formatClassNoun({ word }: Pick<ClassSummary, 'word'>): string {
  return word === undefined ? 'positives' : `${quoteValue(word)} rows`;
}

/** "180 unlabeled rows". */
export function formatUnlabeledCount({ unlabeled, reviewed }: LabelSummary): string {
  return formatCount(unlabeled, reviewed ? 'unchecked row' : 'unlabeled row');
}

export function formatReviewedCount({ rows, hits }: NonNullable<LabelSummary['reviewed']>): string {
  return `${formatCount(rows, 'row')} reviewed, with ${formatCount(hits, 'hit')}`;
}

export function describeGroups({ name, from, known }: NonNullable<LabelSummary['group']>): string {
  const entities = `The known rows come from ${formatCount(known, 'value')} of ${quoteValue(name)}.`;
  const consequence = 'Rows that share one are held out together, and are not independent evidence.';
  return `${entities} ${consequence}${from === 'values' ? ` If it is an ordinary feature, pass --include ${quoteForShell(name)}` : ''}`;
}

export function describeAssumption({ labels, classes }: Summary): string {
  const population = classes.length > 1 ? 'their classes' : `all ${formatClassNoun(classes[0])}`;
  return `These figures assume that the ${formatCount(labels.known, 'known row')} are a fair sample of ${population}. A kind that they miss is not counted.`;
}

/** Describes the selection bias of a class's known rows, if any was detected. */
export function describeBias({ unfair }: ClassSummary): string | undefined {
  if (!unfair) return undefined;
  if (unfair.kind === 'verdicts') return 'The review found hits that score far lower than the known rows do.';
  if (unfair.kind === 'ranking') {
    return 'The known negatives score as high as the known rows, as if both came from the top of an earlier ranking.';
  }
  const edge = Number(unfair.edge.toPrecision(6));
  return `The known rows all have ${quoteValue(unfair.column)} at ${edge} or ${unfair.side}, while rows like them go on past that, as if a rule had picked them.`;
}

export function hasTooFewKnown(classes: ClassSummary[]): boolean {
  return classes.every(({ known, tooFewKnown }) => tooFewKnown || known < MIN_KNOWN_ROWS);
}

/** Whether to state `atMost`, which needs representative known rows even if a sample has settled the count. */
export function hasUpperBound({ certainty, unfair }: ClassSummary, { options }: Summary): boolean {
  return certainty !== 'unknown' && !unfair && !options.share;
}

/** What narrows the interval below `atMost`. */
export function describeIntervalBasis({ labels }: Summary): string {
  return labels.reviewed?.rows ? 'the verdicts' : 'an assumption about how far the classes overlap';
}

/** Whether the count's interval is informative. Verdicts can give a count without a signal in the columns. */
export function hasCount({ signal, certainty }: ClassSummary): boolean {
  return signal || certainty !== 'unknown';
}

/** Why `classes`, which have no signal, get no guesses. If their reasons differ, each names its classes. */
export function describeNoSignal(classes: ClassSummary[]): string {
  const groups = [...Map.groupBy(classes, ({ tooFewKnown }) => tooFewKnown).values()];
  const describeGroup = (group: ClassSummary[]): string =>
    (groups.length > 1 ? `For ${formatList(group.map(({ name }) => quoteValue(name)))}: ` : '') +
    (group[0].tooFewKnown ? describeTooFewKnown(group) : describeFailedTest(group));
  return groups.map(describeGroup).join(' ');
}

function describeTooFewKnown(classes: ClassSummary[]): string {
  const qualifier = classes.some(({ known }) => known > SIGNAL.minKnownCount) ? 'independent ' : '';
  return classes.some(hasCount)
    ? `Too few ${qualifier}rows are known to check the ranking, so no row gets a guess.`
    : `Too few ${qualifier}rows are known to count the hidden ones, or to guess. The scores still rank the rows, and ` +
        'a review will tell how many are hidden.';
}

function describeFailedTest(classesWithoutSignal: ClassSummary[]): string {
  const known = formatInteger(classesWithoutSignal.reduce((sum, entry) => sum + entry.known, 0));
  const result = classesWithoutSignal.some(hasCount) ? 'no row gets a guess' : 'there is no count';
  return hasTooFewKnown(classesWithoutSignal)
    ? `Whatever sets the ${known} known rows apart from the unlabeled ones could be chance, so ${result}.`
    : `No column tells the known rows from the unlabeled ones, so ${result}. Either the columns say nothing about the ` +
        'label, or nearly every row is positive. More known rows or other columns may help.';
}

/** The reason and the command for a review, if a count is not settled. `command` holds the arguments of `label`. */
export function buildReviewAdvice(summary: Summary, command: string[]): [reason: string, command: string] | undefined {
  const unsettled = summary.classes.filter(({ certainty }) => certainty !== 'settled');
  if (unsettled.length === 0) return undefined;
  const hasVerdicts = command.includes('--verdicts');
  const keepSeed = summary.options.seed !== DEFAULT_OPTIONS.seed;
  const args = command.filter((arg, index) => keepSeed || (arg !== '--seed' && command[index - 1] !== '--seed'));
  const benefit = unsettled.some(({ unfair }) => unfair)
    ? 'looks for the kinds that the known rows miss'
    : unsettled.some(({ signal }) => signal)
      ? 'narrows the count and improves the ranking'
      : 'shows how common positives are, and gives more rows to learn from';
  const reason = `${hasVerdicts ? 'Another round of review' : 'A short review'} ${benefit}. To pick the rows:`;
  return [reason, formatCommand(['review', ...args.slice(1), ...(hasVerdicts ? [] : ['--verdicts', 'review.csv'])])];
}

export function formatCommand(args: string[]): string {
  return ['halflit', ...args.map(quoteForShell)].join(' ');
}
