import { computeMidRank, mean } from '../math/statistics.ts';
import { takeRows } from '../math/vectors.ts';
import { VALIDATION } from './hyperparameters.ts';
import { sortFloats } from './sort-floats.ts';

/**
 * Returns the log of a member's weight in an ensemble, from its out-of-sample `scores`. It grows with the mean log-odds
 * that a `known` row outranks one of the `others`, and faster the more known rows there are.
 */
export function computeLogWeight(scores: Float32Array, known: Int32Array, others: Int32Array): number {
  const { sharpness, maxKnown, rankSmoothing } = VALIDATION;
  // A model without the sole known row says nothing about the member.
  if (known.length < 2) return 0;
  const ascending = sortFloats(takeRows(scores, others));
  const ranks = takeRows(scores, known).map((score) => computeMidRank(ascending, score));
  const logOdds = mean(ranks.map((rank) => Math.log((rank + rankSmoothing) / (1 + rankSmoothing - rank))));
  return sharpness * Math.sqrt(Math.min(known.length, maxKnown)) * logOdds;
}
