import type { EstimatorResult } from '../estimation/estimate-class.ts';
import { sortScoresWithLabel } from '../estimation/histograms.ts';
import { SIGNAL } from '../estimation/parameters.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import { bisectLeft, type Curve } from '../math/curve.ts';
import type { ClassUncertainty, DecisionRule } from './decision-rule.ts';
import { MAX_PROBABILITY_WITHOUT_SIGNAL } from './parameters.ts';

/** `toScores` maps the estimator's unbounded scale to the model's scores in [0, 1]. */
export function buildDecisionRule(
  results: EstimatorResult[],
  toScores: (values: Float32Array) => Float32Array,
  { low, high, rawThresholds }: Pick<DecisionRule, 'low' | 'high' | 'rawThresholds'>,
): DecisionRule {
  const calibration = results.map(({ curve: { x, y }, estimate: { signal, certainty, share, tooFewKnown } }) => {
    const baseRate = tooFewKnown ? 0 : share.estimate;
    const maxProbability = signal || certainty !== 'unknown' ? 1 : Math.max(MAX_PROBABILITY_WITHOUT_SIGNAL, baseRate);
    const probabilities = y.map((probability) => Math.min(probability, maxProbability));
    return { curve: { x: [...toScores(Float32Array.from(x))], y: probabilities }, signal };
  });
  const uncertainty = results.map(
    ({ estimate: { bands, unfair, signal } }): ClassUncertainty => ({
      bands,
      unfair,
      withholdsNegatives: !signal || bands.effectiveKnownCount < SIGNAL.minKnownCount,
    }),
  );
  return { calibration, uncertainty, low, high, rawThresholds };
}

/** Quantile mapping of a curve from the scores `from` to the scores `to`: each unlabeled rank keeps its probability. */
export function transferCurve({ x, y }: Curve, from: Float32Array, to: Float32Array, labels: Int16Array): Curve {
  const [source, target] = [from, to].map((scores) => sortScoresWithLabel(scores, labels, UNLABELED));
  const mapped = x.map((score) => {
    const i = bisectLeft(source, score);
    if (i === 0) return target[0];
    // Only known rows lie above the last unlabeled row, and the student was trained to score them at least as high.
    if (i === source.length) return Math.max(score, target[i - 1] + 1e-3);
    return target[i - 1] + ((target[i] - target[i - 1]) * (score - source[i - 1])) / (source[i] - source[i - 1]);
  });
  return { x: mapped, y };
}
