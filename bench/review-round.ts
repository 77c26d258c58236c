import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compareWithLabel, LABEL_COMPARISON_HEADER } from './commands.ts';
import { type BenchmarkGroup, createCases } from './group.ts';
import { buildHalflitCommand } from './processes.ts';
import type { Runner } from './runner.ts';

const VERDICT_COUNT = 300;

function buildReviewRound(runner: Runner, table: string, ...flags: string[]): { file: string; command: string[] } {
  const file = join(runner.directory, 'verdicts.csv');
  return { file, command: buildHalflitCommand(['review', table, '--label', 'label', '--verdicts', file, ...flags]) };
}

/** Returns the path of a first round's verdict file, filled in from the ground truth. Creates it if absent. */
function prepareVerdictFile(runner: Runner, table: string): string {
  const path = table.replace(/parquet$/, 'verdicts.csv');
  if (existsSync(path)) return path;
  const { file, command } = buildReviewRound(runner, table, '--next', String(VERDICT_COUNT));
  rmSync(file, { force: true });
  runner.run(command);
  const truth = readFileSync(table.replace(/parquet$/, 'truth'));
  const openRowPattern = /^(\d+),,/gm;
  const csvText = readFileSync(file, 'utf8');
  if (csvText.match(openRowPattern)?.length !== VERDICT_COUNT)
    throw new Error(`${file} does not have ${VERDICT_COUNT} open rows`);
  writeFileSync(
    path,
    csvText.replace(openRowPattern, (_, row) => `${row},${truth[row - 1] ? 'yes' : 'no'},`),
  );
  return path;
}

export const reviewRounds: BenchmarkGroup = {
  header: LABEL_COMPARISON_HEADER,
  cases: createCases({ 'review-5k': { rows: 5_000 }, 'review-10m': { rows: 1e7 } }, (spec) => ({
    prepare: (runner) => prepareVerdictFile(runner, runner.prepareTable(spec)),
    measure(runner) {
      const table = runner.prepareTable(spec);
      const { file, command } = buildReviewRound(runner, table);
      const reset = (): void => {
        // Otherwise the store would restore the rows that the last run added.
        rmSync(`${file}.sqlite`, { force: true });
        copyFileSync(prepareVerdictFile(runner, table), file);
        runner.run([...command, '--next', '0']);
      };
      return compareWithLabel(runner, spec, {
        [`\`review\`, with ${VERDICT_COUNT} verdicts`]: { command, table, reset },
      });
    },
  })),
};
