import type { Curve } from '../math/curve.ts';
import type { ClassSummary, Interval } from '../schemas/results.ts';
import { analyzeVerdicts, type VerdictAnalysis } from './audit/analyze-verdicts.ts';
import { buildCountBins, type CountBin } from './count-bins.ts';
import { buildScoreGrid, type ScoreGrid } from './curves.ts';
import { type CountFit, fitReviewedCount, sumProbabilities } from './estimate-reviewed.ts';
import { buildHistograms, type ScoreHistograms } from './histograms.ts';
import { CERTAINTY, SIGNAL, type TunedParameters, UNBIASED_COUNT } from './parameters.ts';
import {
  type CountSummary,
  computePosterior,
  type PriorWeights,
  summarizePosterior,
  UNINFORMATIVE_WEIGHTS,
} from './posterior.ts';
import { PRIOR_WEIGHTS } from './prior-weights.ts';
import { averageProbabilities, buildProbabilityCurve, computeBands, computeExpectedAuc } from './probabilities.ts';
import { detectSelectionBias, hasHigherScores } from './selection-bias.ts';
import { hasVerdictSignal } from './signal.ts';
import { clamp, sumValues } from './statistics.ts';
import { TUNED_PARAMETERS } from './tuned-parameters.ts';
import type { ClassEstimate, EstimatorInput } from './types.ts';

export interface EstimatorResult {
  estimate: ClassEstimate;
  /** Maps a score, on the scale of the input's `ranking`, to the probability of the class. */
  curve: Curve;
  /** With verdicts: for each known row, ascending, the unreviewed rows that outscore it. */
  knownDepths?: number[];
}

/** What the estimator derives from its input before it applies any fitted constant. */
export interface ClassEvidence {
  input: EstimatorInput;
  histograms: ScoreHistograms;
  grid: ScoreGrid;
  bins: CountBin[];
  /** The known rows' best log-likelihood ratio, less the growth of its null distribution with their number. */
  excessLogRatio: number;
  /** False if a single row is known. `histograms.known` is then proportional to the unlabeled rows. */
  isRanked: boolean;
  analysis?: VerdictAnalysis;
}

export interface EstimatorOptions {
  /** If set, only the curve's shape is fitted. */
  prevalence?: number;
  priorWeights?: PriorWeights;
  parameters?: TunedParameters;
}

/** Estimates one class's prevalence among the unreviewed rows. */
export function estimateClass(input: EstimatorInput, options?: EstimatorOptions): EstimatorResult {
  return estimateFromEvidence(collectEvidence(input), options);
}

export function collectEvidence(input: EstimatorInput): ClassEvidence {
  const histograms = buildHistograms(input.ranking, input, input.targetClass);
  const { known, unlabeled } = histograms;
  const [knownCount, rowCount] = [sumValues(known), sumValues(unlabeled)];
  const isRanked = knownCount >= SIGNAL.minRankedCount;
  if (!isRanked) known.set(unlabeled.map((count) => (count * knownCount) / rowCount));
  const grid = buildScoreGrid(histograms);
  // Known negatives with selection bias are uninformative about the count and the curve.
  if (hasHigherScores(histograms.negatives, unlabeled)) grid.negatives.fill(0);
  const analysis = input.verdicts.length > 0 ? analyzeVerdicts(input, histograms, isRanked) : undefined;
  const { bins, maxLogRatio } = buildCountBins(histograms, grid);
  const excessLogRatio = maxLogRatio - SIGNAL.logCountSlope * Math.log(knownCount);
  return { input, histograms, grid, bins, excessLogRatio, isRanked, analysis };
}

export function estimateFromEvidence(
  evidence: ClassEvidence,
  { prevalence, priorWeights = PRIOR_WEIGHTS, parameters = TUNED_PARAMETERS }: EstimatorOptions = {},
): EstimatorResult {
  const { input, histograms, grid, bins, excessLogRatio, isRanked, analysis } = evidence;
  const hasEnoughKnown = sumValues(histograms.known) >= SIGNAL.minKnownCount;
  const signal =
    (hasEnoughKnown && excessLogRatio > parameters.minLogRatio) ||
    (analysis !== undefined && hasVerdictSignal(input, histograms, analysis));
  const posterior = computePosterior(histograms, bins, isRanked ? priorWeights : UNINFORMATIVE_WEIGHTS);
  const counts = summarizePosterior(
    histograms,
    posterior,
    hasEnoughKnown ? parameters : { ...parameters, ...UNBIASED_COUNT },
  );
  const fit = analysis
    ? fitReviewedCount(input, histograms, grid, counts, analysis, hasEnoughKnown || signal)
    : fitPriorCount(input, histograms, grid, counts, signal);
  const result =
    prevalence === undefined
      ? buildResult(histograms, grid, fit, signal)
      : estimateFromPrevalence(grid, prevalence, signal);
  if (!hasEnoughKnown && !signal) result.estimate.tooFewKnown = true;
  if (!analysis) return result;
  const { total, representativeTotal, knownDepths } = analysis;
  const estimate = Math.round(sumValues(histograms.hits) + fit.count.estimate * histograms.unitWeight);
  const totalIfRepresentative = fit.unfair
    ? null
    : { ...representativeTotal, estimate: clamp(estimate, representativeTotal.low, representativeTotal.high) };
  return { ...result, estimate: { ...result.estimate, total, totalIfRepresentative }, knownDepths };
}

function fitPriorCount(
  input: EstimatorInput,
  histograms: ScoreHistograms,
  grid: ScoreGrid,
  counts: CountSummary,
  signal: boolean,
): CountFit {
  const rowCount = sumValues(histograms.unreviewed);
  const probabilities = averageProbabilities(grid, counts.central);
  const expected = sumProbabilities(probabilities, grid);
  const unfair = detectSelectionBias(input, histograms, expected * histograms.unitWeight);
  const isValid = signal && !unfair;
  const high = isValid ? Math.min(rowCount, Math.max(counts.high, expected)) : rowCount;
  const count = { estimate: Math.min(expected, high), low: signal ? Math.min(counts.low, expected) : 0, high };
  return { count, conservative: counts.conservative, upperBound: counts.upperBound, probabilities, unfair, isValid };
}

function buildResult(histograms: ScoreHistograms, grid: ScoreGrid, fit: CountFit, signal: boolean): EstimatorResult {
  const { count, conservative, upperBound, probabilities, unfair, isValid } = fit;
  const rowCount = sumValues(histograms.unreviewed);
  const share = { estimate: count.estimate / rowCount, low: count.low / rowCount, high: count.high / rowCount };
  const atMost = Math.max(count.high, upperBound) / rowCount;
  const certainty = isValid ? classifyCertainty(share, rowCount * histograms.unitWeight) : 'unknown';
  const auc = signal ? computeExpectedAuc(grid, probabilities) : 0.5;
  const curve = buildProbabilityCurve(grid, probabilities);
  const bands = computeBands(grid, curve, [count.low, conservative, count.high]);
  const estimate: ClassEstimate = { share, atMost, certainty, unfair, auc, signal, bands };
  return { estimate, curve };
}

function estimateFromPrevalence(grid: ScoreGrid, prevalence: number, signal: boolean): EstimatorResult {
  const count = prevalence * sumValues(grid.unreviewed);
  const probabilities = averageProbabilities(grid, [count]);
  const share = { estimate: prevalence, low: prevalence, high: prevalence };
  const auc = signal ? computeExpectedAuc(grid, probabilities) : 0.5;
  const curve = buildProbabilityCurve(grid, probabilities);
  const bands = computeBands(grid, curve, [count, count, count]);
  const estimate: ClassEstimate = { share, atMost: prevalence, certainty: 'settled', auc, signal, bands };
  return { estimate, curve };
}

export function classifyCertainty({ low, high }: Interval, rowCount: number): ClassSummary['certainty'] {
  const ratio = (high * rowCount + CERTAINTY.pseudoCount) / (low * rowCount + CERTAINTY.pseudoCount);
  return ratio <= CERTAINTY.settled ? 'settled' : ratio <= CERTAINTY.rough ? 'rough' : 'open';
}
