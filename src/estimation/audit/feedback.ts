// Neighbors of known rows are reviewed first, so training on many hits raises the scores of those known rows. Their
// ranks are then no longer exchangeable with those of the hidden positives.
import type { Verdict } from '../../labels/sample.ts';
import { FEEDBACK } from './parameters.ts';

/** The verdicts of the latest complete rounds that together have at least `minCount` besides copies, or all if there are fewer. */
export function takeRecentVerdicts(verdicts: Verdict[], minCount: number): Verdict[] {
  const firstRound =
    verdicts.flatMap(({ round, isCopy }) => (isCopy ? [] : round)).sort((a, b) => b - a)[minCount - 1] ?? 0;
  return verdicts.filter(({ round }) => round >= firstRound);
}

/** From 0 to 1: how far the recent rate of verdicts that satisfy `isHit` exceeds the rate that causes no bias. */
export function measureFeedback(verdicts: Verdict[], isHit: (verdict: Verdict) => boolean): number {
  const recent = takeRecentVerdicts(verdicts, FEEDBACK.verdictCount);
  const hitRate = recent.filter(isHit).length / Math.max(1, recent.length);
  return Math.max(0, (hitRate - FEEDBACK.unbiasedHitRate) / (1 - FEEDBACK.unbiasedHitRate));
}
