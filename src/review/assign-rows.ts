// Divides a round's rows among the sheets of several reviewers.
import type { Random } from '../math/random.ts';
import { selectTop } from '../math/statistics.ts';
import { OVERLAP_FRACTION } from './parameters.ts';

/** The rows that one sheet lacks: `newCount` that no sheet has, and `sharedCount` that another has. */
export interface Quota {
  newCount: number;
  sharedCount: number;
}

/** The quotas that raise each of `openCounts` to `next`. Stochastic rounding gives small batches an overlap too. */
export function computeQuotas(openCounts: number[], next: number, random: Random): Quota[] {
  return openCounts.map((openCount) => {
    const count = Math.max(0, next - openCount);
    const sharedCount = openCounts.length > 1 ? Math.floor(OVERLAP_FRACTION * count + random()) : 0;
    return { newCount: count - sharedCount, sharedCount };
  });
}

/**
 * The rows of each sheet. The `batch` is dealt in turn, in proportion to the quotas, so each sheet gets an even part of
 * the ranking. Shared rows are sampled from the other sheets' parts, and then from `listEarlier(sheetIndex)`.
 */
export function assignRows<Row>(
  batch: Row[],
  quotas: Quota[],
  listEarlier: (sheetIndex: number) => Row[],
  random: Random,
): Row[][] {
  const turns = quotas
    .flatMap(({ newCount }, sheetIndex) =>
      Array.from({ length: newCount }, (_, index) => ({ sheetIndex, position: (index + 0.5) / newCount })),
    )
    .sort((a, b) => a.position - b.position);
  return quotas.map(({ sharedCount }, sheetIndex) => {
    const isOwn = (index: number): boolean => turns[index].sheetIndex === sheetIndex;
    const shared = new Set(
      selectTop(
        batch.filter((_, index) => !isOwn(index)),
        sharedCount,
        random,
      ),
    );
    const earlier =
      shared.size < sharedCount ? selectTop(listEarlier(sheetIndex), sharedCount - shared.size, random) : [];
    return [...batch.filter((row, index) => isOwn(index) || shared.has(row)), ...earlier];
  });
}
