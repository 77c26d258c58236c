import type { Query, ReviewState } from '../labels/sample.ts';

/** The latest round that queried a row, or 0. */
export function getLatestRound({ verdicts, open, unsure }: ReviewState): number {
  return [...verdicts, ...open, ...unsure].reduce(
    (latest, { round, isCopy }) => (isCopy ? latest : Math.max(latest, round)),
    0,
  );
}

/** The open rows that have a line of their own. */
export function listOpenQueries({ open }: ReviewState): Query[] {
  return open.filter(({ isCopy }) => !isCopy);
}
