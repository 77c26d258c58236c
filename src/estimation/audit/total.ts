// The total from the sample alone: no prior, and no assumption about the known rows.
import type { Interval } from '../../schemas/results.ts';
import { clamp } from '../statistics.ts';
import { findBoundary, profileTotal, type Stratum } from './likelihood.ts';
import {
  type AuditLine,
  type AuditSample,
  computeEffectiveCounts,
  countDraws,
  findRankBin,
  isPositive,
  isRandom,
  type LineWeight,
  listBinEdges,
  type RoundWeight,
  weightLines,
  weightRounds,
} from './lines.ts';
import { MIN_DRAWS_FOR_MARGIN, STRATA } from './parameters.ts';

export interface RankStratum extends Stratum {
  /** Absent for the stratum of the simple random samples. */
  firstRank?: number;
  drawCount: number;
  hitCount: number;
}

type RankBin = { firstRank?: number; population: number; draws: (LineWeight & { isPositive: boolean })[] };

/** Post-stratifies the draws of all rounds by their recorded rank. Simple random samples form one more stratum. */
export function buildStrata(lines: AuditLine[], imputation: boolean): RankStratum[] {
  const rounds = weightRounds(lines);
  const edges = listBinEdges(rounds.values().reduce((max, { draw }) => Math.max(max, draw?.population ?? 0), 0));
  const bins = edges.slice(0, -1).map((firstRank): RankBin => ({ firstRank, population: 0, draws: [] }));
  const unranked: RankBin = { population: 0, draws: [] };
  for (const { weight, draw } of rounds.values()) {
    if (draw?.rank === undefined) unranked.population += weight * (draw?.population ?? 0);
    else
      for (const [i, bin] of bins.entries())
        bin.population += weight * (clamp(draw.population, edges[i], edges[i + 1]) - edges[i]);
  }
  let observed = 0;
  for (const [index, weights] of weightLines(lines, rounds).entries()) {
    const line = lines[index];
    const { weight } = rounds.get(line.round) as RoundWeight;
    // An open draw stays in its own round's population, and is missing from the populations of later rounds.
    const isOpenDraw = isRandom(line) && line.outcome === 'open';
    if (isPositive(line, imputation)) observed += weights.ownWeight - (isOpenDraw ? weight : 0);
    if (!line.draw || isOpenDraw || weight === 0) continue;
    const bin = line.draw.rank === undefined ? unranked : bins[findRankBin(edges, line.draw.rank)];
    bin.population -= weight;
    if (isRandom(line)) bin.draws.push({ ...weights, isPositive: isPositive(line, imputation) });
  }
  return [...mergeSparseBins(bins), unranked].map(({ firstRank, population, draws }, index) => ({
    firstRank,
    drawCount: draws.length,
    hitCount: draws.filter((draw) => draw.isPositive).length,
    observed: index === 0 ? observed : 0,
    population: Math.max(0, population),
    knownCount: 0,
    ...computeEffectiveCounts(draws, population),
  }));
}

function mergeSparseBins(bins: RankBin[]): RankBin[] {
  const merged: RankBin[] = [];
  let remainingDraws = bins.reduce((sum, { draws }) => sum + draws.length, 0);
  for (const bin of bins) {
    const last = merged.at(-1);
    if (last && Math.min(last.draws.length, remainingDraws) < STRATA.minDrawCount) {
      last.population += bin.population;
      last.draws = last.draws.concat(bin.draws);
    } else merged.push(bin);
    remainingDraws -= bin.draws.length;
  }
  return merged;
}

/** Takes the low end of `profile` with unsure lines as no and the high end with them as yes, within what the lines prove. */
export function boundTotal(sample: AuditSample, profile: (imputation: boolean) => Interval): Interval {
  const { lines, unlabeledCount } = sample;
  const [hitCount, missCount] = ['yes', 'no'].map((outcome) => lines.filter((line) => line.outcome === outcome).length);
  const toCount = (total: number): number => clamp(Math.round(total), hitCount, unlabeledCount - missCount);
  const lower = profile(false);
  const upper = hitCount + missCount < lines.length ? profile(true) : lower;
  const [low, high] = [toCount(lower.low), toCount(upper.high)];
  return { estimate: clamp(toCount((lower.estimate + upper.estimate) / 2), low, high), low: Math.min(low, high), high };
}

/** `sampleFactor` multiplies the effective sample size, to project a larger sample. */
function profileSample(sample: AuditSample, imputation: boolean, sampleFactor = 1): Interval {
  const { lines, unlabeledCount, addedCount, removedCount } = sample;
  const observed = lines.filter((line) => isPositive(line, imputation)).length;
  const unqueriedCount = unlabeledCount - lines.length;
  if (unqueriedCount === 0 || countDraws(lines) === 0)
    return { estimate: observed, low: observed, high: observed + unqueriedCount };
  const strata = buildStrata(lines, imputation).map((stratum) => ({
    ...stratum,
    successes: sampleFactor * stratum.successes,
    failures: sampleFactor * stratum.failures,
  }));
  const { estimate, low, high } = profileTotal(strata);
  // Later rounds can find more hits than the pooled estimate. The high end then keeps its distance from those hits.
  return { estimate, low: low - removedCount, high: high + Math.max(0, observed - estimate) + addedCount };
}

/** The 90% interval for all positives among the rows that had no label, hits included. */
export function estimateTotal(sample: AuditSample): Interval {
  return boundTotal(sample, (imputation) => profileSample(sample, imputation));
}

export function isWithinMargin({ estimate, low, high }: Interval, margin: number): boolean {
  return low >= (1 - margin) * estimate && high <= (1 + margin) * estimate;
}

/**
 * The further verdicts that the relative `margin` should take, if the strata's hit rates stay as they are. It is 0 once
 * the margin is met, and null while there is no hit to project from, or if the unsure verdicts alone exceed the margin.
 */
export function projectVerdictCount(sample: AuditSample, margin: number): number | null {
  const { lines, unlabeledCount } = sample;
  const [total, drawCount] = [estimateTotal(sample), countDraws(lines)];
  if (total.low === total.high) return 0;
  const remainingCount = unlabeledCount - lines.filter(({ outcome }) => outcome !== 'open').length;
  if (isWithinMargin(total, margin)) return clamp(MIN_DRAWS_FOR_MARGIN - drawCount, 0, remainingCount);
  const isSufficient = (logCount: number): boolean => {
    const count = Math.exp(logCount);
    const factor = (1 + count / drawCount) / Math.max(1e-9, 1 - count / remainingCount);
    return isWithinMargin(
      boundTotal(sample, (imputation) => profileSample(sample, imputation, factor)),
      margin,
    );
  };
  if (drawCount === 0 || total.estimate < 1 || !isSufficient(Math.log(remainingCount))) return null;
  const count = Math.ceil(Math.exp(findBoundary(0, Math.log(remainingCount), isSufficient, 10)));
  return Math.min(remainingCount, Math.max(count, MIN_DRAWS_FOR_MARGIN - drawCount));
}
