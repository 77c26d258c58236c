// Trains on sampled problems, and caches the estimator's inputs in one file for each seeded sequence.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { HalflitError } from '../../src/errors.ts';
import { sumValues } from '../../src/estimation/statistics.ts';
import type { EstimatorInput } from '../../src/estimation/types.ts';
import { buildEstimatorInput } from '../../src/fitting/estimator-input.ts';
import type { Pool } from '../../src/pool/pool.ts';
import { createSampler, type Sampler } from '../examples/sampler.ts';
import { type Population, readPopulation, shuffleKinds, simulatePopulation } from './population.ts';
import { learnFrom } from './rank.ts';
import { LABEL_COLUMN, sampleProblem } from './sample-problem.ts';

/** `truth` has one entry for each row of `input`. The counts are of the full table. */
export interface ScoredProblem {
  input: EstimatorInput;
  truth: Uint8Array;
  hiddenCount: number;
  unlabeledCount: number;
}

export interface ScoringContext {
  pool: Pool;
  /** Without it, nothing is cached. */
  cacheDirectory?: string;
}

/** Problems whose class depends on the columns, and null problems, whose class is a random subset of the rows. */
export type ProblemSet = Record<'problems' | 'nullProblems', ScoredProblem[]>;

type PopulationSource = () => Promise<(random: Sampler) => Population>;

const NULL_PROBLEMS_PER_PROBLEM = 0.2;

export function scoreSimulations(count: number, context: ScoringContext): Promise<ProblemSet> {
  return scoreProblemSet('simulated', count, async () => simulatePopulation, context);
}

export function scoreTable(path: string, truth: string, count: number, context: ScoringContext): Promise<ProblemSet> {
  let population: Population;
  const openPopulation: PopulationSource = async () => {
    population ??= await readPopulation(path, truth, context.pool);
    return () => population;
  };
  return scoreProblemSet(parse(path).name, count, openPopulation, context);
}

async function scoreProblemSet(
  name: string,
  count: number,
  openPopulation: PopulationSource,
  context: ScoringContext,
): Promise<ProblemSet> {
  const openShuffled: PopulationSource = async () => {
    const getPopulation = await openPopulation();
    return (random) => shuffleKinds(getPopulation(random), random);
  };
  const nullCount = Math.round(NULL_PROBLEMS_PER_PROBLEM * count);
  return {
    problems: await scoreProblems(name, count, openPopulation, context),
    nullProblems: await scoreProblems(`${name}.null`, nullCount, openShuffled, context),
  };
}

/** The first `count` problems of the seeded sequence `name`. Only those that the cache lacks are trained on. */
async function scoreProblems(
  name: string,
  count: number,
  openPopulation: PopulationSource,
  { pool, cacheDirectory }: ScoringContext,
): Promise<ScoredProblem[]> {
  const cachePath = cacheDirectory && join(cacheDirectory, `${name}.bin`);
  const problems: ScoredProblem[][] = cachePath && existsSync(cachePath) ? deserialize(readFileSync(cachePath)) : [];
  if (problems.length < count) {
    process.stderr.write(`${name}\n`);
    const getPopulation = await openPopulation();
    while (problems.length < count) {
      const random = createSampler(`${name} ${problems.length}`);
      problems.push(await scoreProblem(getPopulation(random), random, pool));
    }
    if (cachePath) {
      mkdirSync(cacheDirectory, { recursive: true });
      writeFileSync(cachePath, serialize(problems));
    }
  }
  return problems.slice(0, count).flat();
}

/** Samples a problem and trains on it. Returns no problem if training finds no usable column. */
async function scoreProblem(population: Population, random: Sampler, pool: Pool): Promise<ScoredProblem[]> {
  const problem = sampleProblem(population, random);
  try {
    const { set, rankings } = await learnFrom(problem.table, LABEL_COLUMN, pool);
    const truth = Uint8Array.from(set.rows, (row) => problem.truth[row]);
    const hiddenCount = sumValues(problem.truth) - set.totals.known[0];
    return [
      { input: buildEstimatorInput(set, rankings[0], 1), truth, hiddenCount, unlabeledCount: set.totals.unlabeled },
    ];
  } catch (error) {
    if (!(error instanceof HalflitError)) throw error;
    process.stderr.write(`${population.name}: ${error.message}\n`);
    return [];
  }
}
