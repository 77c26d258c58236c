import { estimateClass } from '../estimation/estimate-class.ts';
import type { EstimatorInput } from '../estimation/types.ts';
import { widenEstimateAndBands } from '../estimation/widen-estimate.ts';

/**
 * As `estimateClass`. Training on departed hits raises the known rows' scores above those of the hidden positives, which
 * lowers the count. While the input has no verdict of its own, the verdict-free scores give the high end if theirs is higher.
 */
export function estimateAfterDepartures(
  input: EstimatorInput,
  rowCount: number,
  prevalence?: number,
): ReturnType<typeof estimateClass> {
  const { verdictFree } = input.ranking;
  const trained = estimateClass(input, { prevalence });
  if (!verdictFree || input.verdicts.length > 0 || prevalence !== undefined) return trained;
  const free = estimateClass({ ...input, ranking: { average: verdictFree, outOfFold: verdictFree } });
  if (!free.estimate.signal || free.estimate.share.high <= trained.estimate.share.high) return trained;
  return { ...trained, estimate: widenEstimateAndBands(trained.estimate, free.estimate.share.high, rowCount) };
}
