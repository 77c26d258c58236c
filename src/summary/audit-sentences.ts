// What the terminal and the review page both say about an audit and about stopping.
import { formatCount, formatCountRange, formatEstimate, formatPercent } from '../format-text.ts';
import type { ReviewProgress } from '../schemas/results.ts';

export function describeTotal({ total, audit }: ReviewProgress): string {
  if (audit.draws === 0 && total.low < total.high) return 'not known until some of the sampled rows have a verdict';
  const range = formatCountRange(total, audit.population);
  return `${range} positives (90% interval), from the random sample alone. The estimate is ${formatEstimate(total.estimate, total)}, hits included.`;
}

export function describeRepresentativeTotal({ totalIfRepresentative: total, audit }: ReviewProgress): string {
  if (!total) return 'none, since the known rows do not look representative';
  return `${formatCountRange(total, audit.population)}, but only if the known rows are representative`;
}

export function describeMargin({ audit: { margin, met, verdictsLeft, draws }, total, unsure }: ReviewProgress): string {
  const target = `The margin of ±${formatPercent(margin)}`;
  if (met) return `${target} is met, so you can stop.`;
  if (verdictsLeft !== null)
    return `${target} is not met yet. It should take about ${formatEstimate(verdictsLeft)} more verdicts.`;
  if (unsure > 0 && total.estimate >= 1 && draws > 0)
    return `${target} can't be met until some unsure verdicts are decided.`;
  return `${target} is not met yet. How many verdicts it takes will show once the sample has a hit.`;
}

/** Whether a review that looks for hits can stop, and if not, roughly how far it has to go. */
export function describeRecallAdvice({ recall, verdicts, unfair }: ReviewProgress): string {
  const target = `The target of ${formatPercent(recall.target)}`;
  if (recall.reached) return `${target} is reached, so you can stop.`;
  if (verdicts === 0) return 'Keep going: the first verdicts will show how far.';
  if (recall.low >= recall.target)
    return `${target} is not certain while hits keep coming. Keep going for another round.`;
  if (recall.verdictsLeft !== null)
    return `${target} is not shown yet. Keep going: it should take roughly ${formatEstimate(recall.verdictsLeft)} more verdicts.`;
  const cause = unfair.length > 0 ? 'are not representative' : 'are too few';
  return `${target} can't be shown short of reading most rows, since the known rows ${cause}. --goal count measures what is left.`;
}

export function describeVoidedDraws(voided: number): string[] {
  if (voided === 0) return [];
  return [
    `${formatCount(voided, 'sampled row')} can't be weighted, and counted only as ${voided === 1 ? 'itself' : 'themselves'}: ` +
      'the verdict file has no pu_design for them, or the table has gained or lost rows since.',
  ];
}
