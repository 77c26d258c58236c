// Measures the estimator's claims against the truth. Rows are binned by score once, so that a search can repeat it.
import { buildDecisionRule } from '../../src/calibration/calibrate.ts';
import { applyDecisionRule } from '../../src/calibration/decision-rule.ts';
import { GUESS_NEGATIVE } from '../../src/calibration/scores.ts';
import {
  type ClassEvidence,
  collectEvidence,
  type EstimatorOptions,
  estimateFromEvidence,
} from '../../src/estimation/estimate-class.ts';
import { CERTAINTY } from '../../src/estimation/parameters.ts';
import { clamp } from '../../src/estimation/statistics.ts';
import { UNLABELED } from '../../src/labels/label-counts.ts';
import { mean } from '../../src/math/statistics.ts';
import { DEFAULT_OPTIONS } from '../../src/schemas/options.ts';
import type { ScoredProblem } from './score-problems.ts';

/** Unlabeled rows with similar scores. The counts are of the full table. */
interface TruthBin {
  score: number;
  rowCount: number;
  positiveCount: number;
}

export interface PreparedProblem extends Pick<ScoredProblem, 'hiddenCount' | 'unlabeledCount'> {
  evidence: ClassEvidence;
  /** Highest score first. */
  truthBins: TruthBin[];
}

/** For one problem, a metric is NaN where it is undefined. */
export type Metrics = Record<keyof ReturnType<typeof computeMetrics>, number>;

/** The definitions of two failures. */
export const TOP_ROWS = { count: 100, maxPrecisionError: 0.3 };
export const GUESSES = { minCount: 10, minPrecision: 0.75 };
const MIN_COMMON_PREVALENCE = 0.15;
/** Histogram bins in one `TruthBin`. */
const BIN_STRIDE = 8;

export function prepareProblem({ input, truth, hiddenCount, unlabeledCount }: ScoredProblem): PreparedProblem {
  const evidence = collectEvidence(input);
  const { labels, weights, ranking } = input;
  const { maxScore, binWidth } = evidence.histograms;
  const rowsByBin = Map.groupBy(
    labels.keys().filter((row) => labels[row] === UNLABELED),
    (row) => Math.floor((maxScore - ranking.average[row]) / binWidth / BIN_STRIDE),
  );
  const truthBins = [...rowsByBin.values()].map((rows) => ({
    score: mean(rows.map((row) => ranking.average[row])),
    rowCount: rows.reduce((sum, row) => sum + weights[row], 0),
    positiveCount: rows.reduce((sum, row) => sum + weights[row] * truth[row], 0),
  }));
  return { evidence, hiddenCount, unlabeledCount, truthBins: truthBins.sort((a, b) => b.score - a.score) };
}

/** The mean of each metric, over the problems for which it is defined. */
export function evaluateEstimator(problems: PreparedProblem[], options: EstimatorOptions): Metrics {
  const results = problems.map((problem) => computeMetrics(problem, options));
  const names = Object.keys(results[0]) as (keyof Metrics)[];
  const averageMetric = (name: keyof Metrics): number =>
    mean(results.map((metrics) => Number(metrics[name])).filter((value) => !Number.isNaN(value)));
  return Object.fromEntries(names.map((name) => [name, averageMetric(name)])) as Metrics;
}

function computeMetrics(problem: PreparedProblem, options: EstimatorOptions) {
  const { evidence, truthBins, hiddenCount, unlabeledCount } = problem;
  const result = estimateFromEvidence(evidence, options);
  const { share, atMost, signal, unfair } = result.estimate;
  const [low, high, bound] = [share.low, share.high, atMost].map((value) => Math.round(value * unlabeledCount));
  const rule = buildDecisionRule([result], (scores) => scores, DEFAULT_OPTIONS);
  const scores = applyDecisionRule([Float32Array.from(truthBins, ({ score }) => score)], rule);
  const [all, guessed, cleared, likely, top] = Array.from({ length: 5 }, () => ({ rows: 0, hits: 0, expected: 0 }));
  let squaredError = 0;
  for (const [i, { rowCount, positiveCount }] of truthBins.entries()) {
    const probability = scores.probability[0][i];
    const addRows = (subset: typeof all, fraction: number): void => {
      subset.rows += fraction * rowCount;
      subset.hits += fraction * positiveCount;
      subset.expected += fraction * rowCount * probability;
    };
    addRows(all, 1);
    addRows(guessed, Number(scores.guess[i] === 1));
    addRows(cleared, Number(scores.guess[i] === GUESS_NEGATIVE));
    addRows(likely, Number(probability > 0.5));
    addRows(top, clamp((TOP_ROWS.count - top.rows) / rowCount, 0, 1));
    squaredError += positiveCount * (1 - probability) ** 2 + (rowCount - positiveCount) * probability ** 2;
  }
  const found = guessed.hits / all.hits;
  const f1 = all.hits > 0 ? (2 * likely.hits) / (likely.rows + all.hits) : Number.NaN;
  const shareError = Math.abs(all.expected - all.hits) / all.rows;
  const maskRare = (value: number): number => (all.hits >= MIN_COMMON_PREVALENCE * all.rows ? value : Number.NaN);
  return {
    signal,
    boundCoverage: hiddenCount <= bound,
    intervalCoverage: low <= hiddenCount && hiddenCount <= high,
    zeroCoverage: hiddenCount === 0 ? low === 0 : Number.NaN,
    undercount: hiddenCount > high,
    logWidth: Math.log((high + CERTAINTY.pseudoCount) / (low + CERTAINTY.pseudoCount)),
    topOversold: signal && (top.expected - top.hits) / top.rows > TOP_ROWS.maxPrecisionError,
    badGuesses: guessed.rows >= GUESSES.minCount && guessed.hits < GUESSES.minPrecision * guessed.rows,
    guessPrecision: guessed.rows >= GUESSES.minCount ? guessed.hits / guessed.rows : Number.NaN,
    found,
    lost: cleared.hits / all.hits,
    cleared: (cleared.rows - cleared.hits) / (all.rows - all.hits),
    f1,
    brier: squaredError / all.rows,
    shareError,
    commonFound: maskRare(found),
    commonF1: maskRare(f1),
    commonShareError: maskRare(shareError),
    falseAlarm: unfair !== undefined,
  };
}
