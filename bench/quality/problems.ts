import { readFileSync } from 'node:fs';
import { runPythonScript } from '../python.ts';

export interface RankingPeers {
  apByPeer: Record<string, number>;
  supervisedAp: number;
}

export interface ReviewPeer {
  /** The hits in each round. */
  hitCounts: number[];
}

/** One entry of quality_problems.py's output. */
export interface Problem<Peers = RankingPeers | ReviewPeer> {
  name: string;
  /** Without the extensions `.parquet` and `.truth`. */
  path: string;
  group: string;
  kind: string;
  knownCount: number;
  /** The queries in each round of a review. */
  batchSize: number;
  roundCount: number;
  /** Null if `skipPeers` is set and they are not cached. */
  peers: Peers | null;
}

export interface ProblemSelection {
  split: string;
  match: string;
  skipPeers?: boolean;
}

export function prepareProblems(directory: string, { split, match, skipPeers }: ProblemSelection): Problem[] {
  const args = [`--split=${split}`, `--match=${match}`, ...(skipPeers ? ['--skip-peers'] : [])];
  return JSON.parse(runPythonScript('quality_problems.py', directory, ...args));
}

/** The value of each row in PATH.truth. */
export const TRUTH = { negative: 0, hidden: 1, known: 2 };

export function readTruth(problem: Problem): number[] {
  return [...readFileSync(`${problem.path}.truth`)];
}
