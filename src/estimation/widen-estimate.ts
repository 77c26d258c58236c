import { classifyCertainty } from './estimate-class.ts';
import type { ClassEstimate } from './types.ts';

/** Raises the high end of `estimate` to the prevalence `high`. */
export function widenEstimate(estimate: ClassEstimate, high: number, rowCount: number): ClassEstimate {
  const share = { ...estimate.share, high: Math.min(1, Math.max(estimate.share.high, high)) };
  const certainty = estimate.certainty === 'unknown' ? 'unknown' : classifyCertainty(share, rowCount);
  return { ...estimate, share, certainty, atMost: Math.max(estimate.atMost, share.high) };
}

/** As `widenEstimate`, where the probabilities no longer bound the hits of any list from above. */
export function widenEstimateAndBands(estimate: ClassEstimate, high: number, rowCount: number): ClassEstimate {
  return { ...widenEstimate(estimate, high, rowCount), bands: { ...estimate.bands, high: { x: [0, 1], y: [1, 1] } } };
}
