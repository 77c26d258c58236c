// The verdict file as a sequence of probability samples. Each round samples the rows that earlier rounds left, so it
// gives an unbiased estimate of the total (Des Raj's ordered estimator). The rounds are pooled with fixed weights.
import type { QueryHistory, Verdict } from '../../labels/sample.ts';
import { MAX_GROWTH, MAX_SHRINKAGE, STRATA } from './parameters.ts';

/** One queried row, with its outcome for one class or for all classes together. */
export interface AuditLine {
  round: number;
  /** Given the earlier rounds. 1 if the row was chosen. */
  inclusionProbability: number;
  /** Absent if the row was chosen. `rank` is absent in a simple random sample. */
  draw?: { rank?: number; population: number; maxWeight: number };
  outcome: 'yes' | 'no' | 'unsure' | 'open';
  /** The row shares the outcome of another, so it is no further observation. */
  isCopy?: boolean;
}

export interface AuditSample {
  /** The verdicts come first, in their given order. */
  lines: AuditLine[];
  /** The rows that had no label, reviewed or not. */
  unlabeledCount: number;
  /** The most rows that the table has gained and lost since any round that counts as a sample. */
  addedCount: number;
  removedCount: number;
  /** The drawn rows that count as chosen, because they have no recorded design or the table has changed. */
  voidCount: number;
}

/** A line's terms in the estimator `sum((ownWeight + expansionWeight) * isPositive)`. */
export interface LineWeight {
  ownWeight: number;
  expansionWeight: number;
  /** Its term in the variance of that sum, for a unit variance of `isPositive`. */
  varianceWeight: number;
}

export interface RoundWeight {
  /** The weights sum to 1, or are all 0 if no draw has been answered. */
  weight: number;
  /** The sum of `weight` over this round and all later ones. */
  laterWeight: number;
  responseRate: number;
  draw?: AuditLine['draw'];
}

export function buildAuditSample(
  verdicts: Verdict[],
  history: QueryHistory,
  isTarget: (label: number) => boolean,
): AuditSample {
  const { unsure, open, unlabeledCount } = history;
  const lastAnswered = [...verdicts, ...unsure].reduce(
    (max, { round, isCopy }) => (isCopy ? max : Math.max(max, round)),
    0,
  );
  const queries = [
    ...verdicts.map((verdict) => ({ ...verdict, outcome: isTarget(verdict.label) ? 'yes' : 'no' }) as const),
    ...unsure.map((query) => ({ ...query, outcome: 'unsure' }) as const),
    // A round that nobody has started on holds no information.
    ...open.filter(({ round }) => round <= lastAnswered).map((query) => ({ ...query, outcome: 'open' }) as const),
  ];
  const sampledRounds = new Set<number>();
  let [addedCount, removedCount] = [0, 0];
  let earlierCount = 0;
  for (const [round, members] of [...Map.groupBy(queries, ({ round }) => round)].sort(([a], [b]) => a - b)) {
    const draws = members.flatMap(({ draw }) => draw ?? []);
    const growth = unlabeledCount - earlierCount - (members.length - draws.length) - draws[0]?.population;
    // In a rolling window, as many rows leave as arrive.
    const added = draws.reduce((max, draw) => Math.max(max, draw.addedCount ?? 0), Math.max(0, growth));
    if (added <= MAX_GROWTH * unlabeledCount && added - growth <= MAX_SHRINKAGE * unlabeledCount) {
      sampledRounds.add(round);
      [addedCount, removedCount] = [Math.max(addedCount, added), Math.max(removedCount, added - growth)];
    }
    earlierCount += members.length;
  }
  const lines = queries.map(
    ({ round, chance, draw, outcome, isCopy }): AuditLine =>
      draw && sampledRounds.has(round)
        ? { round, inclusionProbability: chance, draw, outcome }
        : { round, inclusionProbability: 1, outcome, isCopy },
  );
  const voidCount = queries.filter(({ chance }, index) => chance < lines[index].inclusionProbability).length;
  return { lines, unlabeledCount, addedCount, removedCount, voidCount };
}

export function isRandom({ inclusionProbability }: AuditLine): boolean {
  return inclusionProbability < 1;
}

/** The answered lines that were sampled at random. */
export function countDraws(lines: AuditLine[]): number {
  return lines.filter((line) => isRandom(line) && line.outcome !== 'open').length;
}

/** An unsure or open line is positive if `imputation` is: false for the low end of an interval, true for the high end. */
export function isPositive({ outcome }: AuditLine, imputation: boolean): boolean {
  return outcome === 'yes' || (imputation && outcome !== 'no');
}

/** Weights each round by the odds of its smallest inclusion probability, which equalizes the largest line weights. */
export function weightRounds(lines: AuditLine[]): Map<number, RoundWeight> {
  const rounds = new Map<number, RoundWeight>();
  let sum = 0;
  for (const [round, members] of [...Map.groupBy(lines, ({ round }) => round)].sort(([a], [b]) => b - a)) {
    const draws = members.filter(isRandom);
    const draw = draws[0]?.draw;
    const responseRate = countDraws(draws) / Math.max(1, draws.length);
    const weight = draw ? responseRate / (draw.maxWeight - 1 + 1e-9) : 0;
    sum += weight;
    rounds.set(round, { weight, laterWeight: sum, responseRate, draw });
  }
  if (sum === 0) return rounds;
  for (const round of rounds.values())
    [round.weight, round.laterWeight] = [round.weight / sum, round.laterWeight / sum];
  return rounds;
}

export function weightLines(lines: AuditLine[], rounds = weightRounds(lines)): LineWeight[] {
  return lines.map((line) => {
    const { weight, laterWeight, responseRate } = rounds.get(line.round) as RoundWeight;
    const inverse = isRandom(line) && line.outcome !== 'open' ? 1 / (line.inclusionProbability * responseRate) : 1;
    return {
      ownWeight: laterWeight,
      expansionWeight: weight * (inverse - 1),
      varianceWeight: weight ** 2 * inverse * (inverse - 1),
    };
  });
}

/**
 * Kish's effective sample size of `draws`, with a finite-population correction, split by their weighted hit rate.
 *
 * If their weights fall short of the stratum's `population` by over a standard error, the rest had too small an
 * inclusion probability to be drawn. The hit rate of the draws says nothing about those rows, so they count as one miss.
 */
export function computeEffectiveCounts(
  draws: (LineWeight & { isPositive: boolean })[],
  population: number,
): { successes: number; failures: number } {
  let [total, positive, variance] = [0, 0, 0];
  for (const { expansionWeight, varianceWeight, isPositive } of draws) {
    total += expansionWeight;
    variance += varianceWeight;
    if (isPositive) positive += expansionWeight;
  }
  if (positive > 0) {
    const shortfall = Math.max(0, population - total - Math.sqrt(variance));
    total += shortfall;
    variance += shortfall ** 2;
  }
  const scale = total > 0 ? total / variance : 0;
  return { successes: scale * positive, failures: scale * Math.max(0, total - positive) };
}

/** The edges of the rank bins, from 0 to `population`. */
export function listBinEdges(population: number): number[] {
  const edges = [0];
  for (let edge = 0; edge < population; edges.push(Math.min(edge, population))) {
    edge += Math.max(STRATA.firstSize, Math.min(edge, Math.ceil(population * STRATA.maxFraction)));
  }
  return edges;
}

export function findRankBin(edges: number[], rank: number): number {
  return Math.max(
    0,
    edges.findLastIndex((edge, bin) => edge <= rank && bin < edges.length - 1),
  );
}
