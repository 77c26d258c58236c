import seedrandom from 'seedrandom';
import type { FitResult } from '../fitting/fit-model.ts';
import { NEGATIVE } from '../labels/label-counts.ts';
import type { ReviewState } from '../labels/sample.ts';
import { isReviewed, type Query } from '../labels/sample.ts';
import { selectTop } from '../math/statistics.ts';
import type { ReviewGoal } from '../schemas/options.ts';
import { compareCandidates, type ReviewCandidate, rankCandidates } from './candidates.ts';
import { discountCopies } from './copies.ts';
import { createNearDuplicateTest } from './near-duplicates.ts';
import { allocateAudit } from './samplers/audit.ts';
import { sampleForHits } from './samplers/find.ts';
import { sampleByRank } from './samplers/systematic.ts';
import { getLatestRound, listOpenQueries } from './state.ts';
import { countHits } from './stopping.ts';

export type SelectedRow = ReviewCandidate & Query;

/** Selects the rows that raise the number of open queries to `next`. */
export function selectReviewRows(
  fit: FitResult,
  state: ReviewState,
  { goal, next }: ReviewGoal,
  seed: number,
): SelectedRow[] {
  const { verdicts, open, unsure } = state;
  const { rows, labels, origins, totals } = fit.set;
  const unanswered = new Set([...open, ...unsure].map(({ row }) => row));
  const ranked = rankCandidates(fit).filter(({ row }) => !unanswered.has(row));
  const batchSize = Math.min(next - listOpenQueries(state).length, ranked.length);
  if (batchSize <= 0) return [];
  const candidates = calibrateWeights(ranked, totals.unlabeled - unanswered.size);
  const metadata = { round: getLatestRound(state) + 1, knownCount: totals.known.reduce((sum, count) => sum + count) };
  const random = seedrandom(`${seed} round ${metadata.round}`);
  if (goal === 'count') {
    const inclusion = allocateAudit(candidates, batchSize, {
      verdictCount: verdicts.length,
      hitCount: countHits(verdicts),
    });
    // In random order, any prefix of the batch is a sample too, and the order does not suggest the verdict.
    return selectTop(sampleByRank(candidates, inclusion, random()), batchSize, random).map((row) => ({
      ...row,
      ...metadata,
    }));
  }
  const queried = [...rows.keys()].filter((index) => isReviewed(origins[index]) || unanswered.has(rows[index]));
  const [hits, nonHits] = [true, false].map((isHit) => queried.filter((index) => labels[index] > NEGATIVE === isHit));
  const history = { verdicts, hits, nonHits, openCount: open.length };
  const discounted = discountCopies(candidates, fit.set).sort(compareCandidates);
  const sampled = sampleForHits(discounted, history, batchSize, createNearDuplicateTest(fit), random);
  // A chosen row stands for itself alone, whatever its weight in the working set.
  const population = totals.unlabeled - unanswered.size - sampled.filter(({ draw }) => !draw).length;
  const candidatesByRow = new Map(candidates.map((candidate) => [candidate.row, candidate]));
  return sampled.sort(compareCandidates).map((row) => ({
    ...row,
    ...candidatesByRow.get(row.row),
    ...metadata,
    draw: row.draw && { ...row.draw, population },
  }));
}

/** Scales each weight's excess over 1, so that the weights sum to the exact `rowCount`. */
function calibrateWeights(candidates: ReviewCandidate[], rowCount: number): ReviewCandidate[] {
  const excess = candidates.reduce((sum, { weight }) => sum + weight - 1, 0);
  const scale = excess > 0 ? (rowCount - candidates.length) / excess : 0;
  return candidates.map((candidate) => ({ ...candidate, weight: 1 + scale * (candidate.weight - 1) }));
}
