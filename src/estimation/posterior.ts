// Below its upper bound the count is not identifiable, so its posterior is mostly a prior fitted on labeled problems.
import { type Curve, interpolate } from '../math/curve.ts';
import { type CountBin, PRIOR_FEATURES } from './count-bins.ts';
import { mapRanks, mapRankToScore, type ScoreHistograms } from './histograms.ts';
import { POSTERIOR, PRIOR, type TunedParameters, Z_95, Z_999 } from './parameters.ts';
import { clamp, sumValues } from './statistics.ts';

/** Each feature's weight in the two mixture components: a nearly pure top of the ranking, and a mixed one. */
export type PriorWeights = Record<(typeof PRIOR_FEATURES)[number], number[]>;

/** These leave the prior uniform in the log-odds of the prevalence. */
export const UNINFORMATIVE_WEIGHTS = Object.fromEntries(PRIOR_FEATURES.map((name) => [name, [0, 0]])) as PriorWeights;

/** The unnormalized probability that a count lies between each pair of adjacent `edges`. */
export interface Posterior {
  edges: number[];
  masses: number[];
}

/** Counts of positives among the unreviewed rows. Guesses use `conservative`, and probabilities average over `central`. */
export type CountSummary = Record<'low' | 'conservative' | 'high' | 'upperBound', number> & { central: number[] };

/** The unnormalized prior mass of a bin in each mixture component. */
export function computeComponentMasses(bin: CountBin, rowCount: number, weights: PriorWeights): number[] {
  const { pseudoCount } = PRIOR;
  const toLogOdds = (count: number): number => Math.log((count + pseudoCount) / (rowCount + pseudoCount - count));
  return weights.intercept.map((_, component) => {
    let sum = 0;
    for (const feature of PRIOR_FEATURES) sum += weights[feature][component] * bin.features[feature];
    return (toLogOdds(bin.to) - toLogOdds(bin.from)) * Math.exp(sum);
  });
}

/** The posterior of the number of positives among all unlabeled rows. It ignores the verdicts. */
export function computePosterior({ unlabeled }: ScoreHistograms, bins: CountBin[], weights: PriorWeights): Posterior {
  const rowCount = sumValues(unlabeled);
  const masses = bins.map((bin) => sumValues(computeComponentMasses(bin, rowCount, weights)));
  const total = sumValues(masses);
  const prior = masses.map((mass) => mass / total);
  const logLikelihoods = bins.map((bin) => bin.negativesLogLikelihood);
  return { edges: [-0.5, ...bins.map(({ to }) => to)], masses: applyLikelihood(prior, logLikelihoods) };
}

function applyLikelihood(prior: number[], logLikelihoods: number[]): number[] {
  const max = Math.max(...logLikelihoods);
  return prior.map((mass, i) => mass * Math.exp(logLikelihoods[i] - max));
}

function buildQuantileFunction({ edges, masses }: Posterior): Curve {
  const total = sumValues(masses);
  const x = [0];
  for (const mass of masses) x.push(x[x.length - 1] + mass / total);
  return { x, y: edges };
}

export function summarizePosterior(
  histograms: ScoreHistograms,
  { edges, masses }: Posterior,
  parameters: TunedParameters,
): CountSummary {
  const { lowTail, highTail, maxZeroMass, centralLevel, prevalenceTilt, conservativeLevel } = parameters;
  const rowCount = sumValues(histograms.unreviewed);
  const quantiles = buildQuantileFunction({ edges, masses });
  const variance = mapRanks(histograms.unreviewed, histograms.variance);
  /** The quantile at `level`, plus `zScore` standard errors of the sampling of unlabeled rows. */
  const getQuantile = (level: number, zScore: number): number => {
    const count = clamp(interpolate(quantiles, level), 0, rowCount);
    return clamp(count + zScore * Math.sqrt(interpolate(variance, count) * (1 - count / rowCount)), 0, rowCount);
  };
  const tiltedMasses = masses.map((mass, i) => mass * (1 + (prevalenceTilt * edges[i + 1]) / rowCount));
  const tilted = buildQuantileFunction({ edges, masses: tiltedMasses });
  const levels = POSTERIOR.centralOffsets.map((offset) => centralLevel + offset * parameters.centralRadius);
  const [conservative, ...central] = shiftTowardGap(histograms, [
    getQuantile(conservativeLevel, 0),
    ...levels.map((level) => clamp(interpolate(tilted, level), 0, rowCount)),
  ]);
  const low = quantiles.x[1] > maxZeroMass ? 0 : getQuantile(lowTail, -Z_95);
  const high = getQuantile(1 - highTail, Z_95);
  return { low, conservative, central, high, upperBound: getQuantile(1, Z_999) };
}

/** Moves each count to the rank of the midpoint of the scores around it, which lies in a gap if there is one. */
function shiftTowardGap(histograms: ScoreHistograms, counts: number[]): number[] {
  const scores = mapRankToScore(histograms, histograms.unreviewed);
  const ranks = { x: scores.y.map((score) => -score), y: scores.x };
  const rowCount = sumValues(histograms.unreviewed);
  return counts.map((count) => {
    const radius = POSTERIOR.gapRadius * count * (1 - count / rowCount);
    const midpoint = (interpolate(scores, count - radius) + interpolate(scores, count + radius)) / 2;
    return clamp(interpolate(ranks, -midpoint), count - radius, count + radius);
  });
}
