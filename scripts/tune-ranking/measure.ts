import { Dataset } from '../../src/dataset/dataset.ts';
import type { FitResult } from '../../src/fitting/fit-model.ts';
import { NEGATIVE } from '../../src/labels/label-counts.ts';
import type { ReviewState } from '../../src/labels/sample.ts';
import { rankCandidates } from '../../src/review/candidates.ts';
import { selectReviewRows } from '../../src/review/select-rows.ts';
import { LABEL_COLUMN } from '../fit-calibration/sample-problem.ts';
import { INLINE_POOL } from './inline-pool.ts';
import type { RankingProblem } from './problems.ts';

/** A review's batch is this fraction of the table, up to `maxRows`. */
const BATCH = { fraction: 0.05, maxRows: 150 };

export interface RankingMetrics {
  averagePrecision: number;
  /** The area above the recall curve, over the fraction of rows read. */
  missed: number;
}

/** Measures the order in which `roundCount` rounds of review, and then the last ranking, reach the hidden rows. */
export async function measureRanking({ table, truth }: RankingProblem, roundCount: number): Promise<RankingMetrics> {
  await using dataset = await Dataset.open(table, { label: LABEL_COLUMN }, { pool: INLINE_POOL });
  const state: ReviewState = { verdicts: [], open: [], unsure: [] };
  const fit = async (): Promise<FitResult> => (await dataset.fit(state, { discardModel: true })).fit;
  const next = Math.min(BATCH.maxRows, Math.ceil(BATCH.fraction * truth.length));
  for (let round = 0; round < roundCount; round++) {
    const queries = selectReviewRows(await fit(), state, { goal: 'find', next, recall: 0.9, margin: 0.25 }, 0);
    state.verdicts.push(...queries.map((query) => ({ ...query, label: truth[query.row] ? 1 : NEGATIVE })));
  }
  const order = [...state.verdicts.map(({ row }) => ({ row, weight: 1 })), ...rankCandidates(await fit())];
  let [rank, hitCount, precisionSum, rankSum] = [0, 0, 0, 0];
  for (const { row, weight } of order) {
    rank += weight;
    if (!truth[row]) continue;
    hitCount += weight;
    precisionSum += (weight * hitCount) / rank;
    rankSum += weight * rank;
  }
  return { averagePrecision: precisionSum / hitCount, missed: rankSum / hitCount / rank };
}
