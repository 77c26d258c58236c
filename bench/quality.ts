// Runs the CLI on seeded problems from the tables of tables/make_tables.py, and prints its quality as Markdown.

import { Option, program } from 'commander';
import { resolveBenchPath } from './python.ts';
import { formatResults } from './quality/format-results.ts';
import { measureRanking } from './quality/measure-ranking.ts';
import { measureReview } from './quality/measure-review.ts';
import {
  type Problem,
  type ProblemSelection,
  prepareProblems,
  type RankingPeers,
  type ReviewPeer,
} from './quality/problems.ts';

program
  .name('npm run bench:quality --')
  .argument('<directory>', 'the output of bench/tables/make_tables.py')
  .argument('[halflit-options...]', 'after --, options for every run of the CLI, such as --method classic')
  .addOption(new Option('--split <name>', 'the tables to use').choices(['tuning', 'held-out']).default('tuning'))
  .option('--match <pattern>', 'only problems whose name matches: GROUP.TABLE.CLASS.knownN.drawN', '')
  .option('--cli <path>', 'the build to measure', resolveBenchPath('../dist/cli.js'))
  .option('--skip-peers', 'do not measure the peers where their results are not cached')
  .option('--per-problem', 'print a row for each problem instead of each group')
  .parse();

const [directory, ...halflitOptions] = program.args;
const options = program.opts<ProblemSelection & { cli: string; perProblem?: boolean }>();
const cli = { path: options.cli, options: halflitOptions };
const problems = prepareProblems(directory, options);
if (problems.length === 0) program.error(`error: no problem of the ${options.split} split matches "${options.match}"`);

const rankings = problems
  .filter((problem): problem is Problem<RankingPeers> => problem.group !== 'review')
  .map((problem) => measureRanking(cli, problem));
const reviews = problems
  .filter((problem): problem is Problem<ReviewPeer> => problem.group === 'review')
  .map((problem) => measureReview(cli, problem));
process.stdout.write(formatResults(rankings, reviews, options.perProblem ?? false));
