// Logistic curves from score to probability, constrained to a count of positives and averaged over slopes by likelihood.
import { type Histogram, logit, type ScoreHistograms } from './histograms.ts';
import { CURVES } from './parameters.ts';
import { clamp, computeMoments, logMeanExp, sumValues } from './statistics.ts';

const { pointCount, slopes, noiseFraction, minCount, solver } = CURVES;
const HISTOGRAM_KEYS = ['unlabeled', 'known', 'negatives', 'hits', 'misses', 'unreviewed'] as const;

/** The histograms, binned linearly onto ascending `scores`. `positions` are those scores, standardized. */
export type ScoreGrid = Record<(typeof HISTOGRAM_KEYS)[number] | 'scores' | 'positions', Float64Array>;

interface CurveFit {
  /** The posterior mean and standard deviation over the slopes, at each grid point. */
  probabilities: Float64Array;
  std: Float64Array;
  /** The log-likelihood ratio of the known rows, against an uninformative score. */
  knownLogLikelihood: number;
  /** The log-likelihood of the known negatives and the verdicts, given the known rows. */
  conditionalLogLikelihood: number;
}

export function buildScoreGrid(histograms: ScoreHistograms): ScoreGrid {
  const range = histograms.binWidth * (histograms.unlabeled.length - 1);
  const scores = new Float64Array(pointCount).map((_, i) => histograms.maxScore - range * (1 - i / (pointCount - 1)));
  const [unlabeled, known, negatives, hits, misses, unreviewed] = HISTOGRAM_KEYS.map((key) => rebin(histograms[key]));
  const { mean, std } = computeMoments(scores, unlabeled);
  // A rare class lies many standard deviations from the mean, so it needs a larger unit for the same slopes.
  const unit = Math.sqrt(std * Math.max(std, computeMoments(scores, known).mean - mean));
  const positions = scores.map((score) => (score - mean) / unit);
  return { scores, positions, unlabeled, known, negatives, hits, misses, unreviewed };
}

function rebin(histogram: Histogram): Float64Array {
  const counts = new Float64Array(pointCount);
  for (let bin = 0; bin < histogram.length; bin++) {
    const position = (pointCount - 1) * (1 - bin / (histogram.length - 1));
    const lower = Math.min(pointCount - 2, Math.floor(position));
    counts[lower] += histogram[bin] * (lower + 1 - position);
    counts[lower + 1] += histogram[bin] * (position - lower);
  }
  return counts;
}

/** Fits the probabilities under the constraint that `positiveCount` of the rows in `counts` are positive. */
export function fitCurves(grid: ScoreGrid, counts: Float64Array, positiveCount: number): CurveFit {
  const prevalence = Math.min(1 - 1e-6, Math.max(positiveCount, minCount) / sumValues(counts));
  const curves = slopes.map((slope) => solveCurve(grid.positions, slope, counts, prevalence));
  const logLikelihoods = curves.map((curve) => computeLogLikelihoods(grid, curve));
  const knownLogLikelihood = logMeanExp(logLikelihoods.map(([known]) => known));
  const joint = logMeanExp(logLikelihoods.map(([known, conditional]) => known + conditional));
  const [probabilities, squares] = [new Float64Array(pointCount), new Float64Array(pointCount)];
  for (let k = 0; k < slopes.length; k++) {
    const weight = Math.exp(logLikelihoods[k][0] + logLikelihoods[k][1] - joint) / slopes.length;
    for (let i = 0; i < pointCount; i++) {
      probabilities[i] += weight * curves[k][i];
      squares[i] += weight * curves[k][i] ** 2;
    }
  }
  const std = squares.map((square, i) => Math.sqrt(Math.max(0, square - probabilities[i] ** 2)));
  return { probabilities, std, knownLogLikelihood, conditionalLogLikelihood: joint - knownLogLikelihood };
}

/** The curve with `slope` whose mean over `counts` is `prevalence`. Bracketed Newton iteration finds its intercept. */
function solveCurve(positions: Float64Array, slope: number, counts: Float64Array, prevalence: number): Float64Array {
  const probabilities = new Float64Array(pointCount);
  const rowCount = sumValues(counts);
  let low = logit(prevalence) - slope * positions[pointCount - 1];
  let high = logit(prevalence) - slope * positions[0];
  let intercept = clamp(logit(prevalence) - slope, low, high);
  for (let iteration = 0; iteration < solver.maxIterations; iteration++) {
    let mean = 0;
    let derivative = 0;
    for (let i = 0; i < pointCount; i++) {
      const probability = 1 / (1 + Math.exp(-slope * positions[i] - intercept));
      probabilities[i] = (1 - noiseFraction) * probability + noiseFraction * prevalence;
      mean += (counts[i] / rowCount) * probability;
      derivative += (counts[i] / rowCount) * probability * (1 - probability);
    }
    const residual = logit(mean) - logit(prevalence);
    if (Math.abs(residual) < solver.tolerance) break;
    if (residual > 0) high = intercept;
    else low = intercept;
    const next = intercept - (residual * mean * (1 - mean)) / derivative;
    intercept = next > low && next < high ? next : (low + high) / 2;
  }
  return probabilities;
}

/** Both log-likelihoods of `CurveFit`. The odds of known against unlabeled are proportional to `probabilities`. */
function computeLogLikelihoods(grid: ScoreGrid, probabilities: Float64Array): [number, number] {
  const { unlabeled, known, negatives, hits, misses } = grid;
  const [rowCount, knownCount] = [sumValues(unlabeled), sumValues(known)];
  let positiveCount = 0;
  for (let i = 0; i < pointCount; i++) positiveCount += unlabeled[i] * probabilities[i];
  const baseOdds = knownCount / rowCount;
  let logRatio = (knownCount + rowCount) * Math.log1p(baseOdds) - knownCount * Math.log(baseOdds);
  let conditional = 0;
  for (let i = 0; i < pointCount; i++) {
    const p = probabilities[i];
    const odds = (knownCount * p) / positiveCount;
    logRatio += known[i] * Math.log(odds) - (known[i] + unlabeled[i]) * Math.log1p(odds);
    if (negatives[i] > 0) conditional += negatives[i] * Math.log((1 - p) / (1 - positiveCount / rowCount));
    if (hits[i] + misses[i] > 0) conditional += hits[i] * Math.log(p) + misses[i] * Math.log(1 - p);
  }
  return [logRatio, conditional];
}
