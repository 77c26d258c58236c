// Tunes src/learners/tuned-parameters.ts by coordinate search on fully labelled tables. See docs/method.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { program } from 'commander';
import { TUNED } from '../src/learners/tuned-parameters.ts';
import { mean } from '../src/math/statistics.ts';
import { readPopulation } from './fit-calibration/population.ts';
import { INLINE_POOL } from './tune-ranking/inline-pool.ts';
import { measureRanking } from './tune-ranking/measure.ts';
import { type RankingProblem, sampleProblems } from './tune-ranking/problems.ts';

type Parameters = typeof TUNED;

/** The search starts here, and visits the parameters in this order. */
const INITIAL: Parameters = {
  unlabeledCostRatio: 4,
  cost: 0.3,
  shortTextLength: 100,
  similarityHalfCount: 4,
  tokenSimilarityWeight: 3,
  topicSimilarityWeight: 1.5,
  neighborWeight: 2,
  neighborCount: 25,
  secondaryTokenWeight: 0.5,
  ownTokenWeight: 0.2,
  lengthExponent: 0.3,
  proseWeight: 60,
  burstZScore: 0.8,
};
/** A step doubles or halves a parameter. A smaller gain in the objective is taken for noise. */
const MIN_GAIN = 0.004;
const MAX_ROWS = 30_000;
/** A table of over `maxSmallRows` rows costs more, and gets fewer problems. */
const KNOWN_COUNTS = { maxSmallRows: 6_000, small: [1, 5, 30, 300], large: [30, 30, 300] };
/** A problem with at most `maxKnown` known rows is measured again after this many rounds of review. */
const REVIEW = { maxKnown: 1, roundCount: 3 };

program
  .name('npm run tune-ranking --')
  .argument('<tables...>', 'fully labelled tables with text, ids or times')
  .option('--truth <column>', "the column with each row's class", 'class')
  .option('--output <file>', 'the file whose values are replaced', 'src/learners/tuned-parameters.ts')
  .parse();
const { truth, output } = program.opts();

const problems: RankingProblem[] = [];
for (const path of program.args) {
  const population = await readPopulation(path, truth, INLINE_POOL);
  const size = population.kinds.length > KNOWN_COUNTS.maxSmallRows ? 'large' : 'small';
  problems.push(...sampleProblems(population, KNOWN_COUNTS[size], MAX_ROWS));
}

/** The mean log of the average precision, which measures the top, over the area missed, which measures the rest. */
async function measureObjective(parameters: Parameters): Promise<number> {
  Object.assign(TUNED, parameters);
  const values: number[] = [];
  for (const problem of problems) {
    for (const roundCount of problem.knownCount <= REVIEW.maxKnown ? [0, REVIEW.roundCount] : [0]) {
      const { averagePrecision, missed } = await measureRanking(problem, roundCount);
      values.push(Math.log(averagePrecision / missed));
    }
  }
  return mean(values);
}

let best = { parameters: INITIAL, objective: await measureObjective(INITIAL) };
console.log(`start: ${best.objective.toFixed(4)}`);
for (const name of Object.keys(INITIAL) as (keyof Parameters)[]) {
  for (const factor of [2, 0.5]) {
    const start = best;
    for (;;) {
      const parameters = { ...best.parameters, [name]: factor * best.parameters[name] };
      const objective = await measureObjective(parameters);
      console.log(`${name} ${parameters[name]}: ${objective.toFixed(4)}`);
      if (objective < best.objective + MIN_GAIN) break;
      best = { parameters, objective };
    }
    if (best !== start) break;
  }
}
const replaceValue = (_: string, name: keyof Parameters): string => `  ${name}: ${best.parameters[name]},`;
writeFileSync(output, readFileSync(output, 'utf8').replace(/^ {2}(\w+): .*,$/gm, replaceValue));
