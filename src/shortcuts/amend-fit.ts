// Weakens the claims of a fit, in place, for an explanation that the data cannot rule out.
import { randomUUID } from 'node:crypto';
import { GUESS_NEGATIVE, GUESS_UNDECIDED } from '../calibration/scores.ts';
import type { NamedColumn } from '../columns/column.ts';
import type { ClassEstimate } from '../estimation/types.ts';
import { widenEstimate, widenEstimateAndBands } from '../estimation/widen-estimate.ts';
import type { FitResult } from '../fitting/fit-model.ts';
import { NEGATIVE, UNLABELED } from '../labels/label-counts.ts';
import { withholdOnMissing } from '../model/required-columns.ts';
import type { LearnOptions } from '../schemas/options.ts';

/** Widens a class's interval to the prevalence `high`, records the `reason`, and withholds every negative guess. */
export function disputeCount(
  fit: FitResult,
  classIndex: number,
  high: number,
  reason: Pick<ClassEstimate, 'shortcut' | 'mayBeTopLabelled'>,
): void {
  const estimate = widenEstimateAndBands(fit.estimates[classIndex], high, fit.set.totals.unlabeled);
  fit.estimates[classIndex] = { ...estimate, ...reason };
  if (fit.model.rawThresholds) return;
  const uncertainty = fit.model.uncertainty?.map((entry) => ({ ...entry, withholdsNegatives: true }));
  fit.model = { ...fit.model, id: randomUUID(), uncertainty };
  const { guess } = fit.scores;
  for (const [row, label] of fit.set.labels.entries())
    if (label === UNLABELED && guess[row] === GUESS_NEGATIVE) guess[row] = GUESS_UNDECIDED;
}

/** Withholds the negative guesses of rows that lack one of `required`, and allows for the positives among them. */
export function requireColumns(
  fit: FitResult,
  required: (NamedColumn & { fraction: number })[],
  { share }: LearnOptions,
): void {
  if (required.length === 0) return;
  const requiredColumns = required.map(({ name }) => name);
  fit.model = { ...fit.model, id: randomUUID(), requiredColumns };
  const { labels, columns } = fit.set;
  const { guess } = fit.scores;
  withholdOnMissing(
    guess,
    columns.flatMap(({ name, column }) => (requiredColumns.includes(name) ? column : [])),
  );
  for (const [row, label] of labels.entries()) if (label === NEGATIVE) guess[row] = GUESS_NEGATIVE;
  if (share) return;
  const fraction = Math.max(...required.map((column) => column.fraction));
  fit.estimates = fit.estimates.map((estimate, k) => {
    // The rows with the value hold the known rows as well as the hidden ones.
    const knownShare = fit.set.totals.known[k] / fit.set.totals.unlabeled;
    const unseen = Math.min(fraction, ((estimate.share.high + knownShare) * fraction) / (1 - fraction));
    return widenEstimate(estimate, estimate.share.high + unseen, fit.set.totals.unlabeled);
  });
}
