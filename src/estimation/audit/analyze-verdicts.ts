import { UNLABELED } from '../../labels/label-counts.ts';
import { isReviewed } from '../../labels/sample.ts';
import { bisectLeft } from '../../math/curve.ts';
import type { Interval } from '../../schemas/results.ts';
import { buildHistograms, type ScoreHistograms } from '../histograms.ts';
import { CURVES } from '../parameters.ts';
import { clamp, sumValues } from '../statistics.ts';
import type { EstimatorInput } from '../types.ts';
import { measureFeedback } from './feedback.ts';
import { type AuditSample, buildAuditSample, countDraws, findRankBin, listBinEdges, weightLines } from './lines.ts';
import type { WeightedVerdict } from './recalibrate.ts';
import { contradictsKnownRows, estimateRepresentativeTotal, type SampleRanks } from './representative.ts';
import { estimateTotal } from './total.ts';

export interface VerdictAnalysis {
  /** The class's rows among those that had no label, hits included: from the sample alone, and with the known rows. */
  total: Interval;
  representativeTotal: Interval;
  isContradicted: boolean;
  drawCount: number;
  weightedVerdicts: WeightedVerdict[];
  /** For each known row, ascending, the unreviewed rows that outscore it. */
  knownDepths: number[];
}

/** The fractional part of its multiples is evenly spread, which breaks ties without a random generator. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** `histograms` are those of `input`, which has at least one verdict. Unless `isRanked`, the known rows are ignored. */
export function analyzeVerdicts(
  input: EstimatorInput,
  histograms: ScoreHistograms,
  isRanked: boolean,
): VerdictAnalysis {
  const { verdicts, targetClass, ranking, labels, weights } = input;
  const unlabeledCount = Math.round(sumValues(weights.filter((_, row) => labels[row] === UNLABELED))) + verdicts.length;
  const history = input.history ?? { open: [], unsure: [], unlabeledCount };
  const sample = buildAuditSample(verdicts, history, (label) => label === targetClass);
  const ranks = rankSample(input, sample, ranking.outOfFold, histograms);
  const total = estimateTotal(sample);
  const fromSample = {
    total,
    drawCount: countDraws(sample.lines),
    weightedVerdicts: weightVerdicts(input, sample, ranks, histograms),
  };
  if (!isRanked) return { ...fromSample, representativeTotal: total, isContradicted: false, knownDepths: [] };
  let [representativeTotal, unbiasedRanks] = [estimateRepresentativeTotal(sample, ranks), ranks];
  const { verdictFree } = ranking;
  const feedback = measureFeedback(verdicts, ({ label, chance }) => label === targetClass && chance === 1);
  if (verdictFree && (feedback > 0 || input.history?.hasEarlierHits)) {
    const freeHistograms = buildHistograms({ average: verdictFree, outOfFold: verdictFree }, input, targetClass);
    unbiasedRanks = rankSample(input, sample, verdictFree, freeHistograms);
    const unbiased = estimateRepresentativeTotal(sample, unbiasedRanks);
    representativeTotal = { ...unbiased, low: Math.min(unbiased.low, representativeTotal.low) };
  }
  const reviewedRanks = Float64Array.from(unbiasedRanks.lineRanks.slice(0, verdicts.length)).sort();
  return {
    ...fromSample,
    representativeTotal,
    isContradicted: contradictsKnownRows(sample, unbiasedRanks),
    knownDepths: unbiasedRanks.knownRanks
      .map((rank) => Math.max(0, rank - bisectLeft(reviewedRanks, rank)))
      .sort((a, b) => a - b),
  };
}

function getHistogramBin({ maxScore, binWidth, unlabeled }: ScoreHistograms, score: number): number {
  return clamp(Math.round((maxScore - score) / binWidth), 0, unlabeled.length - 1);
}

function rankSample(
  input: EstimatorInput,
  sample: AuditSample,
  scores: Float32Array,
  histograms: ScoreHistograms,
): SampleRanks {
  const { labels, origins, targetClass } = input;
  const { unlabeled } = histograms;
  const cumulative = [0];
  for (const count of unlabeled) cumulative.push(cumulative[cumulative.length - 1] + count);
  const scale = sample.unlabeledCount / cumulative[unlabeled.length];
  const getRank = (row: number): number => {
    const bin = getHistogramBin(histograms, scores[row]);
    return scale * (cumulative[bin] + ((row * GOLDEN_RATIO) % 1) * unlabeled[bin]);
  };
  const rows = [...labels.keys()];
  const reviewed = rows.filter((row) => isReviewed(origins[row]));
  return {
    // An unsure row may be outside the working set, so it keeps the rank that it was drawn at.
    lineRanks: sample.lines.map(({ draw }, index) =>
      index < reviewed.length ? getRank(reviewed[index]) : (draw?.rank ?? 0),
    ),
    knownRanks: rows.filter((row) => labels[row] === targetClass && !isReviewed(origins[row])).map(getRank),
    effectiveKnownCount: sumValues(histograms.known),
  };
}

/** Inverse-probability weights, scaled so that those of each rank bin sum to its effective sample size. */
function weightVerdicts(
  input: EstimatorInput,
  sample: AuditSample,
  { lineRanks }: SampleRanks,
  histograms: ScoreHistograms,
): WeightedVerdict[] {
  const [edges, lineWeights] = [listBinEdges(sample.unlabeledCount), weightLines(sample.lines)];
  const scores = input.ranking.outOfFold.filter((_, row) => isReviewed(input.origins[row]));
  const verdicts = Array.from(scores, (score, index) => ({
    position: (CURVES.pointCount - 1) * (1 - getHistogramBin(histograms, score) / (histograms.unlabeled.length - 1)),
    weight: 1 + lineWeights[index].expansionWeight,
    isHit: sample.lines[index].outcome === 'yes',
  }));
  for (const members of Map.groupBy(verdicts, (_, index) => findRankBin(edges, lineRanks[index])).values()) {
    const [sum, squares] = [1, 2].map((power) => sumValues(members.map(({ weight }) => weight ** power)));
    for (const member of members) member.weight *= sum / squares;
  }
  return verdicts;
}
