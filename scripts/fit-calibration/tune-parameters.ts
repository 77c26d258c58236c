// Chooses the tuned parameters: the signal threshold from null problems, and the others by a constrained grid search.
import type { TunedParameters } from '../../src/estimation/parameters.ts';
import type { PriorWeights } from '../../src/estimation/posterior.ts';
import { sumValues } from '../../src/estimation/statistics.ts';
import { selectTop } from '../../src/math/statistics.ts';
import { evaluateEstimator, type Metrics, type PreparedProblem } from './evaluate-estimator.ts';

type SearchedName = Exclude<keyof TunedParameters, 'minLogRatio'>;
type MetricValues = Partial<Metrics>;

/** A grid point: for each of `NAMES`, an index into its `CANDIDATES`. */
interface Trial {
  indices: number[];
  metrics: Metrics;
}

/** The search starts from the middle of each list. */
const CANDIDATES: Record<SearchedName, number[]> = {
  lowTail: [0.08, 0.11, 0.14, 0.17, 0.2],
  highTail: [0.01, 0.02, 0.03, 0.05],
  maxZeroMass: [0.05, 0.07, 0.1],
  centralLevel: [0.5, 0.55, 0.6, 0.65, 0.7],
  centralRadius: [0.05, 0.1, 0.15, 0.2, 0.3],
  prevalenceTilt: [0, 1, 3, 6, 12],
  conservativeLevel: [0.05, 0.15, 0.25],
};
const NAMES = Object.keys(CANDIDATES) as SearchedName[];

/** The objective is the sum of these weights times the metrics. Common classes are few, and hold most hidden rows. */
const UTILITY: MetricValues = {
  found: 1,
  f1: 1,
  brier: -1,
  shareError: -1,
  commonFound: 1,
  commonF1: 1,
  commonShareError: -1,
  cleared: 0.5,
  lost: -0.5,
  logWidth: -0.1,
};
/** The limits on false claims. The coverage has a margin over 90%, for tables unlike those of the search. */
const MIN_VALUES: MetricValues = { intervalCoverage: 0.94, zeroCoverage: 0.8, guessPrecision: 0.9 };
const MAX_VALUES: MetricValues = { undercount: 0.03, topOversold: 0.11, badGuesses: 0.03 };
const PENALTY_WEIGHT = 20;
const MAX_FALSE_SIGNAL_RATE = 0.01;
/** How many of an iteration's predicted best points are evaluated. */
const VERIFIED_COUNT = 4;

/** The `excessLogRatio`, rounded up to a tenth, that at most `MAX_FALSE_SIGNAL_RATE` of `nullProblems` exceed. */
export function fitSignalThreshold(nullProblems: PreparedProblem[]): number {
  const descending = nullProblems.map(({ evidence }) => evidence.excessLogRatio).sort((a, b) => b - a);
  return Math.ceil(10 * descending[Math.floor(MAX_FALSE_SIGNAL_RATE * descending.length)]) / 10;
}

export function tuneParameters(
  problems: PreparedProblem[],
  priorWeights: PriorWeights,
  minLogRatio: number,
): TunedParameters {
  return searchParameters(minLogRatio, (parameters) => evaluateEstimator(problems, { priorWeights, parameters }));
}

/**
 * Hill climbing. A limit often allows a step in one parameter only together with a step in another, so each iteration
 * measures the single steps, predicts all their combinations additively, and evaluates the best of those.
 */
export function searchParameters(
  minLogRatio: number,
  evaluate: (parameters: TunedParameters) => Metrics,
): TunedParameters {
  const toParameters = (indices: number[]): TunedParameters =>
    ({
      minLogRatio,
      ...Object.fromEntries(NAMES.map((name, k) => [name, CANDIDATES[name][indices[k]]])),
    }) as TunedParameters;
  const trials = new Map<string, Trial>();
  const runTrial = (indices: number[]): Trial =>
    trials.getOrInsertComputed(String(indices), () => ({ indices, metrics: evaluate(toParameters(indices)) }));
  let best = runTrial(NAMES.map((name) => CANDIDATES[name].length >> 1));
  for (let center: Trial | undefined; center !== best; [best] = selectBest([...trials.values()], 1)) {
    center = best;
    let predictions = [center];
    for (const [k, name] of NAMES.entries()) {
      const indices = [best.indices[k] - 1, best.indices[k] + 1].filter((index) => index in CANDIDATES[name]);
      const steps = indices.map((index) => runTrial(best.indices.with(k, index)));
      predictions = predictions.flatMap((trial) => [trial, ...steps.map((step) => addStep(trial, best, step))]);
    }
    for (const { indices } of selectBest(predictions, VERIFIED_COUNT)) runTrial(indices);
  }
  return toParameters(best.indices);
}

/** `trial + (to - from)`, in both the indices and the metrics. */
function addStep(trial: Trial, from: Trial, to: Trial): Trial {
  const metrics = { ...trial.metrics };
  for (const name of Object.keys(metrics) as (keyof Metrics)[]) metrics[name] += to.metrics[name] - from.metrics[name];
  return { indices: trial.indices.map((index, k) => index + to.indices[k] - from.indices[k]), metrics };
}

function selectBest(trials: Trial[], count: number): Trial[] {
  return selectTop(trials, count, ({ metrics }) => {
    // A metric is NaN if no problem defines it.
    const sumTerms = (values: MetricValues, getTerm: (metric: number, value: number) => number): number =>
      sumValues(Object.entries(values).map(([name, value]) => getTerm(metrics[name as keyof Metrics], value) || 0));
    const violation =
      sumTerms(MIN_VALUES, (metric, min) => Math.max(0, min - metric)) +
      sumTerms(MAX_VALUES, (metric, max) => Math.max(0, metric - max));
    return sumTerms(UTILITY, (metric, weight) => weight * metric) - PENALTY_WEIGHT * violation;
  });
}
