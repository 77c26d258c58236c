import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { formatInteger } from '../src/format-text.ts';
import { LIMITS } from '../src/limits.ts';
import { getCurrentRowName, launchReviewBrowser } from '../test/helpers/review-page.ts';
import { startServer } from '../test/helpers/serve.ts';
import { computeMedian } from './format-cells.ts';
import { type BenchmarkGroup, createCases } from './group.ts';
import { buildHalflitCommand } from './processes.ts';
import type { Runner } from './runner.ts';

const VERDICT_COUNT = 40;
/** The interval between verdicts, which models a very fast reviewer. */
const PAUSE_MS = 500;
const TABLE = { rows: 1e6 };

interface LatencySample {
  milliseconds: number;
  /** True if a round was running when the key was pressed. */
  learning: boolean;
}

/** Measures, for `verdictCount` verdicts, the time from key press to the end of the frame that shows the next row. */
async function measureLatencies(args: string[], verdictCount: number): Promise<LatencySample[]> {
  const server = await startServer(args);
  const browser = await launchReviewBrowser('chromium');
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 720 });
    await page.goto(server.url);
    // The listener stores a promise in `window.step`, which resolves after the frame that changes the row heading.
    await page.evaluate(`addEventListener('keydown', ({ timeStamp }) => {
      const getHeading = () => document.querySelector('article h2')?.textContent;
      const [before, learning] = [getHeading(), document.body.textContent.includes('Learning from')];
      window.step = new Promise((resolve) => {
        const pollHeading = () => getHeading() && getHeading() !== before
          ? setTimeout(() => resolve({ milliseconds: performance.now() - timeStamp, learning }))
          : requestAnimationFrame(pollHeading);
        requestAnimationFrame(pollHeading);
      });
    }, true)`);
    const samples: LatencySample[] = [];
    await getCurrentRowName(page);
    while (samples.length < verdictCount) {
      await setTimeout(PAUSE_MS);
      await page.keyboard.press(samples.length % 2 ? 'n' : 'y');
      samples.push((await page.evaluate('window.step')) as LatencySample);
    }
    return samples;
  } finally {
    await browser.close();
    await server.stop();
  }
}

/** Starts a review with `storedCount` verdicts, which answer real rounds from the ground truth. Returns its arguments. */
function prepareReview(runner: Runner, storedCount: number): string[] {
  const [table, directory] = [runner.prepareTable(TABLE), join(runner.directory, 'page')];
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory);
  const file = join(directory, 'verdicts.csv');
  const args = [table, '--label', 'label', '--verdicts', file];
  const truth = readFileSync(table.replace(/parquet$/, 'truth'));
  for (let answeredCount = 0; answeredCount < storedCount;) {
    const batchSize = Math.min(LIMITS.openRows, storedCount - answeredCount);
    runner.run(buildHalflitCommand(['review', ...args, '--next', String(batchSize)]));
    const csvText = readFileSync(file, 'utf8');
    const answeredText = csvText.replace(/^(\d+),,/gm, (_, row) => {
      answeredCount++;
      return `${row},${truth[row - 1] ? 'yes' : 'no'},`;
    });
    if (answeredText === csvText) throw new Error(`${table} has too few rows for ${storedCount} verdicts`);
    writeFileSync(file, answeredText);
  }
  return args;
}

async function measureReviewPage(runner: Runner, storedCount: number): Promise<string[][]> {
  const samples = await measureLatencies(prepareReview(runner, storedCount), VERDICT_COUNT);
  const sizes = [runner.formatRowCount(TABLE), formatInteger(storedCount)];
  return [false, true].flatMap((learning) => {
    const times = samples.flatMap((sample) => (sample.learning === learning ? sample.milliseconds : []));
    if (times.length === 0) return [];
    const cells = [computeMedian(times), Math.max(...times)].map((time) => `${time.toFixed(0)} ms`);
    return [[...sizes, learning ? 'Learning' : 'Idle', String(times.length), ...cells]];
  });
}

export const reviewPage: BenchmarkGroup = {
  header: ['Rows', 'Verdicts stored', 'While the server is', 'Key presses', 'Median', 'Longest'],
  cases: createCases({ 'next-row': 0, 'next-row-10k': 10_000 }, (storedCount) => ({
    prepare: (runner) => runner.prepareTable(TABLE),
    measure: (runner) => measureReviewPage(runner, storedCount),
  })),
};
