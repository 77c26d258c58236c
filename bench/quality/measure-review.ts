import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import { type Problem, type ReviewPeer, readTruth, TRUTH } from './problems.ts';
import { type Cli, runCli } from './run-cli.ts';

export interface ReviewResult {
  problem: Problem<ReviewPeer>;
  isRejected: boolean;
  missedArea: number;
  peerMissedArea?: number;
}

/**
 * The area above the curve of recall against the fraction of the unlabeled rows that are read: 0.5 for a random order.
 * The curve is linear within a round, and from the last round to (1, 1).
 */
export function computeMissedArea(hitCounts: number[], hiddenCount: number, batchFraction: number): number {
  let [area, missedFraction] = [0, 1];
  for (const hitCount of hitCounts) {
    area += batchFraction * (missedFraction - hitCount / hiddenCount / 2);
    missedFraction -= hitCount / hiddenCount;
  }
  return area + ((1 - hitCounts.length * batchFraction) * missedFraction) / 2;
}

/** Answers the open queries in the verdict file from the truth, and returns the hits among them. */
function answerQueries(verdictPath: string, problem: Problem, truthByRow: number[]): number {
  const csvOptions = { header: true, skipEmptyLines: true };
  const records = Papa.parse<Record<string, string>>(readFileSync(verdictPath, 'utf8'), csvOptions).data;
  const queries = records.filter(({ verdict }) => verdict === '');
  if (queries.length !== problem.batchSize)
    throw new Error(`${problem.name}: expected ${problem.batchSize} open queries, found ${queries.length}`);
  for (const query of queries) query.verdict = truthByRow[Number(query.pu_row) - 1] === TRUTH.hidden ? 'yes' : 'no';
  writeFileSync(verdictPath, Papa.unparse(records));
  return queries.filter(({ verdict }) => verdict === 'yes').length;
}

/** Runs the rounds of `halflit review`. After a rejected round, the remaining rows count as randomly ordered. */
export function measureReview(cli: Cli, problem: Problem<ReviewPeer>): ReviewResult {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'halflit-quality-'));
  const verdictPath = join(directory.path, 'verdicts.csv');
  const args = ['--verdicts', verdictPath, '--next', String(problem.batchSize)];
  const truthByRow = readTruth(problem);
  const hitCounts: number[] = [];
  while (hitCounts.length < problem.roundCount && runCli(cli, 'review', problem, args))
    hitCounts.push(answerQueries(verdictPath, problem, truthByRow));

  const hiddenCount = truthByRow.filter((truth) => truth === TRUTH.hidden).length;
  const batchFraction = problem.batchSize / truthByRow.filter((truth) => truth !== TRUTH.known).length;
  return {
    problem,
    isRejected: hitCounts.length < problem.roundCount,
    missedArea: computeMissedArea(hitCounts, hiddenCount, batchFraction),
    peerMissedArea: problem.peers ? computeMissedArea(problem.peers.hitCounts, hiddenCount, batchFraction) : undefined,
  };
}
