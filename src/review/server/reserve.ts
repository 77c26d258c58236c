import { existsSync } from 'node:fs';
import { readStore } from '../store/database.ts';
import { findLatestAnsweredReview } from '../store/queries.ts';

/** The shortest interval between verdicts that a reviewer is assumed to sustain. */
const MIN_INTERVAL_MS = 300;
const SAFETY_FACTOR = 1.5;
const MAX_RESERVE_ROWS = 200;
/** A batch of this fraction of the earlier verdicts changes the ranking little. */
const INITIAL_RESERVE_FRACTION = 0.02;

/** The open rows for the first round, before the pace is known. A round takes longer the more verdicts are stored. */
export function computeInitialReserveSize(sheetPath: string): number {
  const verdictCount = existsSync(sheetPath) ? (readStore(sheetPath, findLatestAnsweredReview)?.count ?? 0) : 0;
  return Math.min(MAX_RESERVE_ROWS, Math.floor(INITIAL_RESERVE_FRACTION * verdictCount));
}

/** The number of open rows that last a reviewer `roundMs`, estimated from `verdictTimes`. */
export function computeReserveSize(verdictTimes: number[], roundMs: number): number {
  const intervals = verdictTimes.slice(1).map((time, index) => time - verdictTimes[index]);
  if (intervals.length < 2) return 0;
  // The median is robust to pauses.
  const medianInterval = intervals.sort((a, b) => a - b)[(intervals.length - 1) >> 1];
  return Math.min(MAX_RESERVE_ROWS, Math.ceil((SAFETY_FACTOR * roundMs) / Math.max(medianInterval, MIN_INTERVAL_MS)));
}
