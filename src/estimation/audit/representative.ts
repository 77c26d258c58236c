// The total if the known rows are representative. Their ranks are then a multinomial sample of the positives' ranks.
import type { Interval } from '../../schemas/results.ts';
import { maximizeLikelihood, profileTotal, type Stratum } from './likelihood.ts';
import {
  type AuditSample,
  computeEffectiveCounts,
  findRankBin,
  isPositive,
  isRandom,
  listBinEdges,
  weightLines,
} from './lines.ts';
import { DEVIANCE, STRATA, TILT_EXPONENTS } from './parameters.ts';
import { boundTotal } from './total.ts';

/** Ranks by out-of-fold score among all rows that had no label, reviewed or not. */
export interface SampleRanks {
  /** One for each line of the sample. */
  lineRanks: number[];
  knownRanks: number[];
  effectiveKnownCount: number;
}

/** With `countsChosenRows`, a chosen row counts as one draw from its stratum. */
function buildStrata(
  sample: AuditSample,
  ranks: SampleRanks,
  imputation: boolean,
  countsChosenRows = false,
): Stratum[] {
  const { lines, unlabeledCount } = sample;
  const edges = listBinEdges(unlabeledCount);
  const answered = weightLines(lines).flatMap((weights, index) =>
    lines[index].outcome === 'open'
      ? []
      : {
          ...weights,
          isCopy: lines[index].isCopy,
          isPositive: isPositive(lines[index], imputation),
          bin: findRankBin(edges, ranks.lineRanks[index]),
        },
  );
  const linesByBin = Map.groupBy(answered, ({ bin }) => bin);
  const countHits = (members: typeof answered): number => members.filter((member) => member.isPositive).length;
  const knownCounts = new Float64Array(edges.length - 1);
  for (const rank of ranks.knownRanks)
    knownCounts[findRankBin(edges, rank)] += ranks.effectiveKnownCount / ranks.knownRanks.length;

  // Each bin with a hit rate near 1 bounds the total from above, and the tightest of many bounds is biased low.
  const groups: {
    rowCount: number;
    knownCount: number;
    isReviewed: boolean;
    isDense: boolean;
    members: typeof answered;
  }[] = [];
  for (const [bin, knownCount] of knownCounts.entries()) {
    const [rowCount, members, last] = [edges[bin + 1] - edges[bin], linesByBin.get(bin) ?? [], groups.at(-1)];
    const isReviewed = members.length >= STRATA.reviewedFraction * rowCount;
    const isDense =
      members.length > 0 ? countHits(members) >= STRATA.denseHitRate * members.length : (last?.isDense ?? true);
    if (last?.isDense && isDense && last.isReviewed === isReviewed && rowCount < unlabeledCount * STRATA.maxFraction) {
      last.rowCount += rowCount;
      last.knownCount += knownCount;
      last.members = last.members.concat(members);
    } else groups.push({ rowCount, knownCount, isReviewed, isDense, members });
  }
  return groups.map(({ rowCount, knownCount, members }) => {
    const { successes, failures } = computeEffectiveCounts(members, rowCount - members.length);
    const chosen = countsChosenRows
      ? members.filter(({ expansionWeight, isCopy }) => expansionWeight === 0 && !isCopy)
      : [];
    const observed = countHits(members);
    // A known row in a stratum with no possible positive would have a likelihood of 0.
    const population = Math.max(rowCount - members.length, Number(knownCount > 0 && observed === 0));
    return {
      observed,
      population,
      knownCount,
      successes: successes + countHits(chosen),
      failures: failures + chosen.length - countHits(chosen),
    };
  });
}

/**
 * The bin edges are order statistics of the unlabeled rows, so a bin's known count is beta-binomial, with
 * `1 + knownCount / total` times the variance of a multinomial. This divides the known counts by that factor.
 */
function discountKnownCounts(strata: Stratum[], total: number): Stratum[] {
  const dispersion = 1 + strata.reduce((sum, { knownCount }) => sum + knownCount, 0) / Math.max(1, total);
  return strata.map((stratum) => ({ ...stratum, knownCount: stratum.knownCount / dispersion }));
}

/** A one-sided likelihood-ratio test of whether the hidden positives rank lower than the known rows. */
export function contradictsKnownRows(sample: AuditSample, ranks: SampleRanks): boolean {
  const undiscounted = buildStrata(sample, ranks, false);
  let knownBelow = ranks.effectiveKnownCount;
  const quantiles = undiscounted.map(({ knownCount }) => {
    knownBelow -= knownCount;
    return (knownBelow + knownCount / 2 + 0.5) / (ranks.effectiveKnownCount + 1);
  });
  const strata = discountKnownCounts(undiscounted, maximizeLikelihood(undiscounted).total);
  const [untilted, ...tilted] = [0, ...TILT_EXPONENTS].map((exponent) => {
    const tilts = quantiles.map((quantile) => quantile ** exponent);
    return maximizeLikelihood(strata, tilts).logLikelihood;
  });
  return 2 * (Math.max(...tilted) - untilted) > DEVIANCE.contradiction;
}

function profileDiscounted(strata: Stratum[]): Interval {
  const first = profileTotal(strata);
  const { low, estimate } = profileTotal(discountKnownCounts(strata, first.estimate));
  return { estimate, low, high: Math.max(estimate, profileTotal(discountKnownCounts(strata, first.high)).high) };
}

/** The 90% interval for the total, whether or not the verdicts contradict the known rows. */
export function estimateRepresentativeTotal(sample: AuditSample, ranks: SampleRanks): Interval {
  return boundTotal(sample, (imputation) => {
    const interval = profileDiscounted(buildStrata(sample, ranks, imputation));
    if (sample.lines.every(isRandom)) return interval;
    // A chosen row is at least as likely positive as the rest of its stratum, so as a draw it gives an upper bound.
    const bound = profileDiscounted(buildStrata(sample, ranks, imputation, true));
    const [estimate, low, high] = (['estimate', 'low', 'high'] as const).map((key) =>
      Math.min(interval[key], bound[key]),
    );
    return { estimate, low, high };
  });
}
