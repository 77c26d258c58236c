// How many rows a round asks about, and which sheet gets which.
import seedrandom from 'seedrandom';
import { UNLABELED } from '../labels/label-counts.ts';
import { assignRows, computeQuotas } from './assign-rows.ts';
import { toQuery } from './merge-answers.ts';
import type { OpenReview } from './open-review.ts';
import type { FormattedQuery } from './sheet/append-queries.ts';
import { getLatestRound, listOpenQueries } from './state.ts';

export interface RoundPlan {
  /** The distinct open rows of all sheets after the round. */
  next: number;
  /** Divides the round's `batch` among the sheets. */
  assignBatch(batch: FormattedQuery[]): FormattedQuery[][];
}

/** `next` is the number of open rows that each sheet should have. */
export function planRound({ files, rows, state }: OpenReview, next: number, seed: number): RoundPlan {
  const random = seedrandom(`${seed} sheets ${getLatestRound(state)}`);
  const quotas = computeQuotas(
    files.map((file) => file.state.open.length),
    next,
    random,
  );
  const listEarlier = (sheetIndex: number): FormattedQuery[] => {
    const ownRows = new Set(files[sheetIndex].lines.map(({ row }) => row));
    // A draw from another export must not be recorded with this one.
    return rows
      .filter(
        ({ row, label, key, design }) => key && label === UNLABELED && !ownRows.has(row) && !design.draw?.addedCount,
      )
      .map((merged) => ({ ...toQuery(merged), source: merged.record }));
  };
  return {
    next: quotas.reduce((sum, { newCount }) => sum + newCount, listOpenQueries(state).length),
    assignBatch: (batch) => assignRows(batch, quotas, listEarlier, random),
  };
}
