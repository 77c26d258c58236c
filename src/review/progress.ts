import { estimateYield } from '../estimation/yield.ts';
import type { FitResult } from '../fitting/fit-model.ts';
import type { ReviewState } from '../labels/sample.ts';
import type { ReviewGoal } from '../schemas/options.ts';
import type { Interval, ReviewProgress } from '../schemas/results.ts';
import { summarizeAudit } from './audit.ts';
import { getLatestRound, listOpenQueries } from './state.ts';
import { applyStoppingRule, countHits, projectDepth } from './stopping.ts';

export function computeReviewProgress(
  fit: FitResult,
  state: ReviewState,
  { goal, recall: targetRecall, margin }: ReviewGoal,
): Omit<ReviewProgress, 'added' | 'expected' | 'reviewers' | 'agreement' | 'disagreements'> {
  const { set, estimates } = fit;
  const { unlabeled } = set.totals;
  const prevalences = estimates.map(({ share }) => share);
  const hidden = sumIntervals(prevalences, (prevalence) => Math.round(prevalence * unlabeled), unlabeled);
  const recall = applyStoppingRule(state.verdicts, hidden, unlabeled, targetRecall);
  const { total, design, projectMargin } = summarizeAudit(set);
  const verdictsToMargin = projectMargin(margin);
  // Before any verdict, the known rows give only an upper bound.
  const classTotals = estimates.map(({ share, atMost, unfair, totalIfRepresentative }) =>
    unfair
      ? null
      : (totalIfRepresentative ?? { estimate: share.estimate * unlabeled, low: 0, high: atMost * unlabeled }),
  );
  const isRepresentative = classTotals.every((interval) => interval !== null);
  return {
    goal,
    round: getLatestRound(state),
    verdicts: state.verdicts.length,
    hits: countHits(state.verdicts),
    unsure: state.unsure.length,
    open: listOpenQueries(state).length,
    copies: state.verdicts.filter(({ isCopy }) => isCopy).length,
    departed: state.departed?.length ?? 0,
    hidden,
    total,
    totalIfRepresentative: isRepresentative ? sumIntervals(classTotals, Math.round, design.population) : null,
    audit: { margin, met: verdictsToMargin === 0, verdictsLeft: verdictsToMargin, ...design },
    recall: { ...recall, verdictsLeft: recall.reached ? 0 : projectRecall(fit, targetRecall) },
    unfair: set.classes.filter((_, k) => estimates[k].unfair),
  };
}

/** The sum of the classes' depths. It is null if a class has none, or before the first verdict. */
function projectRecall({ set, estimates, knownDepths }: FitResult, target: number): number | null {
  const depths = estimates.map(({ unfair, bands }, k) =>
    unfair ? null : projectDepth(knownDepths[k] ?? [], bands.effectiveKnownCount, target),
  );
  if (!depths.every((depth) => depth !== null)) return null;
  const sum = depths.reduce((total, depth) => total + depth);
  return Math.min(sum, set.totals.unlabeled);
}

/** The expected number of hits among some rows. `probabilities` holds one array for each class. */
export function estimateHitCount(
  { set, estimates }: Pick<FitResult, 'set' | 'estimates'>,
  probabilities: number[][],
): Interval {
  const rowCount = probabilities[0].length;
  const hitCounts = (rowCount > 0 ? estimates : []).map((estimate, k) => {
    const groups = probabilities[k].map((expected) => ({ rows: 1, expected }));
    return estimateYield(estimate, groups, estimate.share.estimate * set.totals.unlabeled).hits;
  });
  return sumIntervals(hitCounts, (count) => count, rowCount);
}

/** Sums the classes' intervals endpoint by endpoint, which is conservative. */
function sumIntervals(intervals: Interval[], toCount: (value: number) => number, maxCount: number): Interval {
  const sumKey = (key: keyof Interval): number => intervals.reduce((sum, interval) => sum + toCount(interval[key]), 0);
  const [estimate, low, high] = [sumKey('estimate'), sumKey('low'), sumKey('high')].map((sum) =>
    Math.min(sum, maxCount),
  );
  return { estimate, low, high };
}
