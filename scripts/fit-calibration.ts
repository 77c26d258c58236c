// Fits the prior's weights and the tuned parameters, and prints the estimator's metrics. See docs/calibration.md.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import type { EstimatorOptions } from '../src/estimation/estimate-class.ts';
import { Pool } from '../src/pool/pool.ts';
import { createSampler } from './examples/sampler.ts';
import { evaluateEstimator, type PreparedProblem, prepareProblem } from './fit-calibration/evaluate-estimator.ts';
import { fitPriorWeights } from './fit-calibration/fit-weights.ts';
import { formatConstantsModule, formatResults, type SetResult } from './fit-calibration/format-results.ts';
import { type ProblemSet, scoreSimulations, scoreTable } from './fit-calibration/score-problems.ts';
import { fitSignalThreshold, tuneParameters } from './fit-calibration/tune-parameters.ts';

type PreparedSet = Record<keyof ProblemSet, PreparedProblem[]>;

program
  .name('npm run fit-calibration --')
  .option('--fit <tables...>', 'fully labelled tables to fit on', [])
  .option('--null <tables...>', 'further tables, which only fit the signal threshold', [])
  .option('--confirm <tables...>', 'held-out tables, which are only evaluated', [])
  .option('--truth <column>', "the column with each row's class", 'class')
  .option('--problems <count>', 'problems drawn from each table of --fit', Number, 40)
  .option('--confirm-problems <count>', 'problems drawn from each table of --confirm', Number, 20)
  .option('--simulations <count>', 'simulated problems to fit on', Number, 400)
  .option('--scores <directory>', "a cache of the estimator's inputs, by table name")
  .option('--keep-weights', 'evaluate the current weights and parameters, and fit none')
  .option('--output <directory>', 'where to write prior-weights.ts and tuned-parameters.ts', 'src/estimation')
  .parse();
const options = program.opts();
if (options.fit.length === 0 && !options.keepWeights) program.error('error: pass --fit TABLES, or --keep-weights');

async function scoreSets(): Promise<Record<'simulations' | 'fitted' | 'nullOnly' | 'heldOut', PreparedSet>> {
  await using pool = new Pool();
  const context = { pool, cacheDirectory: options.scores };
  const scoreTables = async (paths: string[], count: number): Promise<PreparedSet> => {
    const sets: ProblemSet[] = [];
    for (const path of paths) sets.push(await scoreTable(path, options.truth, count, context));
    return prepareSets(sets);
  };
  return {
    simulations: prepareSets([await scoreSimulations(options.simulations, context)]),
    fitted: await scoreTables(options.fit, options.problems),
    nullOnly: { ...(await scoreTables(options.null, options.problems)), problems: [] },
    heldOut: await scoreTables(options.confirm, options.confirmProblems),
  };
}

function prepareSets(sets: ProblemSet[]): PreparedSet {
  return {
    problems: sets.flatMap(({ problems }) => problems.map(prepareProblem)),
    nullProblems: sets.flatMap(({ nullProblems }) => nullProblems.map(prepareProblem)),
  };
}

function fitConstants(sets: PreparedSet[]): EstimatorOptions {
  const problems = sets.flatMap((set) => set.problems);
  const priorWeights = fitPriorWeights(problems, createSampler('weights').uniform);
  const parameters = tuneParameters(
    problems,
    priorWeights,
    fitSignalThreshold(sets.flatMap((set) => set.nullProblems)),
  );
  writeFileSync(
    join(options.output, 'prior-weights.ts'),
    formatConstantsModule('PRIOR_WEIGHTS', 'PriorWeights', './posterior.ts', priorWeights),
  );
  writeFileSync(
    join(options.output, 'tuned-parameters.ts'),
    formatConstantsModule('TUNED_PARAMETERS', 'TunedParameters', './parameters.ts', parameters),
  );
  return { priorWeights, parameters };
}

function evaluateSet({ problems, nullProblems }: PreparedSet, constants: EstimatorOptions): SetResult {
  const falseSignal = nullProblems.length > 0 ? evaluateEstimator(nullProblems, constants).signal : Number.NaN;
  return { ...evaluateEstimator(problems, constants), problemCount: problems.length, falseSignal };
}

const { simulations, fitted, nullOnly, heldOut } = await scoreSets();
const constants = options.keepWeights ? {} : fitConstants([simulations, fitted, nullOnly]);
const results = Object.entries({ Simulations: simulations, 'Fitted tables': fitted, 'Held-out tables': heldOut })
  .filter(([, { problems }]) => problems.length > 0)
  .map(([name, set]) => [name, evaluateSet(set, constants)]);
process.stdout.write(formatResults(Object.fromEntries(results)));
