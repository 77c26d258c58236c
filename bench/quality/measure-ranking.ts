import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { GUESSES, TOP_ROWS } from '../../scripts/fit-calibration/evaluate-estimator.ts';
import { CERTAINTY } from '../../src/estimation/parameters.ts';
import { computeRankingMetrics } from '../../src/evaluate/metrics.ts';
import { mean, selectTop } from '../../src/math/statistics.ts';
import type { ClassSummary } from '../../src/schemas/results.ts';
import { type Problem, type RankingPeers, readTruth, TRUTH } from './problems.ts';
import { type Cli, runCli } from './run-cli.ts';

export interface ScoredRow {
  score: number;
  isGuessedPositive: boolean;
  /** 1 for a hidden positive, and 0 for a negative. */
  truth: number;
}

export interface Claims {
  /** Both are absent if the summary states no interval. */
  isCovered?: boolean;
  logWidth?: number;
  /** False without a signal, where the summary promises no precision. */
  isTopOversold: boolean;
  hasBadGuesses: boolean;
  /** The fraction of the hidden positives that are guessed positive. */
  recall: number;
}

export interface RankingResult {
  problem: Problem<RankingPeers>;
  ap: number;
  /** Null if the CLI rejected the problem. */
  claims: Claims | null;
}

/** Compares a class summary with the truth of the unlabeled `rows`. */
export function checkClaims({ hidden, top, signal }: Partial<ClassSummary>, rows: ScoredRow[]): Claims {
  const computePrecision = (selected: ScoredRow[]): number => mean(selected.map(({ truth }) => truth));
  const positives = rows.filter(({ truth }) => truth);
  const guessed = rows.filter(({ isGuessedPositive }) => isGuessedPositive);
  const topPrecision = computePrecision(selectTop(rows, TOP_ROWS.count, ({ score }) => score));
  const promisedPrecision = top?.find((expectation) => expectation.rows === TOP_ROWS.count)?.precision ?? 0;
  return {
    ...(hidden && {
      isCovered: hidden.low <= positives.length && positives.length <= hidden.high,
      logWidth: Math.log((hidden.high + CERTAINTY.pseudoCount) / (hidden.low + CERTAINTY.pseudoCount)),
    }),
    isTopOversold: signal === true && promisedPrecision - topPrecision > TOP_ROWS.maxPrecisionError,
    hasBadGuesses: guessed.length >= GUESSES.minCount && computePrecision(guessed) < GUESSES.minPrecision,
    recall: mean(positives.map(({ isGuessedPositive }) => Number(isGuessedPositive))),
  };
}

/** Runs `halflit label`. A rejected problem gets the average precision of a random order: the prevalence. */
export function measureRanking(cli: Cli, problem: Problem<RankingPeers>): RankingResult {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'halflit-quality-'));
  const outputPath = join(directory.path, 'scored.arrow');
  const summary = runCli(cli, 'label', problem, ['--keep-none', '--output', outputPath]);
  const truthByRow = readTruth(problem);
  const unlabeledIndices = [...truthByRow.keys()].filter((row) => truthByRow[row] !== TRUTH.known);
  const truths = unlabeledIndices.map((row) => truthByRow[row]);
  if (!summary) return { problem, ap: mean(truths), claims: null };

  const output = tableFromIPC(readFileSync(outputPath));
  const [scores, guesses] = ['pu_score', 'pu_guess'].map((name) => {
    const values = [...(output.getChild(name) ?? [])];
    if (values.length !== truthByRow.length)
      throw new Error(`${problem.name}: expected ${truthByRow.length} values in ${name}, found ${values.length}`);
    return unlabeledIndices.map((row) => values[row]);
  });
  const rows = truths.map((truth, index) => ({
    truth,
    score: scores[index],
    isGuessedPositive: guesses[index] === 'positive',
  }));
  return { problem, ap: computeRankingMetrics(scores, truths).ap, claims: checkClaims(summary.classes[0], rows) };
}
