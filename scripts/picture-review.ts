// Remakes docs/review.png from a real review of the example connections, answered from their truth. It needs a build,
// and Chromium on PATH.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Papa from 'papaparse';
import { getCurrentRowName, launchReviewBrowser, pressKey, waitUntilIdle } from '../test/helpers/review-page.ts';
import { startServer } from '../test/helpers/serve.ts';

const VERDICT_COUNT = 60;

const truth = Papa.parse<string[]>(readFileSync('fixtures/connections-truth.csv', 'utf8')).data;
const attackIds = new Set(truth.filter((cells) => cells.at(-1) !== 'normal').map(([connection]) => connection));

const directory = mkdtempSync(join(tmpdir(), 'halflit-picture-'));
const command = 'fixtures/connections.csv --label attack --id connection --verdicts';
const server = await startServer([
  ...command.split(' '),
  join(directory, 'review.csv'),
  '--question',
  'Is this an attack?',
]);
const browser = await launchReviewBrowser('chromium');
try {
  const page = await browser.newPage();
  await page.setViewport({ width: 1100, height: 760 });
  await page.goto(server.url);
  for (let verdictIndex = 0; verdictIndex < VERDICT_COUNT; verdictIndex++) {
    await pressKey(page, attackIds.has(await getCurrentRowName(page)) ? 'y' : 'n');
    await waitUntilIdle(page);
  }
  await page.waitForFunction('document.getAnimations().length === 0');
  await page.screenshot({ path: 'docs/review.png' });
} finally {
  await browser.close();
  await server.stop();
  rmSync(directory, { recursive: true });
}
