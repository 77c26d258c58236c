import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import axe from 'axe-core';
import type { Browser } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { ROLLBACK_GUARD_MS } from '../src/review/server/page/input-guard.ts';
import { getStorePath } from '../src/review/store/store-path.ts';
import { runCli } from './helpers/cli.ts';
import { fillOpenVerdicts } from './helpers/review.ts';
import { buildReviewArgs, MARKUP, readVerdicts, writeAbstracts, writeClusters } from './helpers/review-input.ts';
import {
  BROWSER_PATHS,
  getCurrentRowName,
  launchReviewBrowser,
  pressKey,
  readRow,
  readText,
  readTexts,
  waitUntilIdle,
  waitUntilSaved,
} from './helpers/review-page.ts';
import { type ServerProcess, startServer } from './helpers/serve.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';
import { readRecords, writeRecords } from './helpers/verdicts.ts';

const temporary = createTemporaryDirectory();
const INPUT = writeClusters(temporary.path('one.csv'));
const WAIT = { timeout: 30_000 };

const pollText = (page, selector) => expect.poll(() => readText(page, selector), WAIT);
/** The sheet is written shortly after the store. */
const pollVerdicts = (file) => expect.poll(() => readVerdicts(file), WAIT);
const pairWithVerdicts = (names, verdicts) => verdicts.map((verdict, index) => [names[index], verdict]);
const findButton = (page, label) =>
  page.locator(`button::-p-text(${label})`).filter((button) => button.checkVisibility());

/** Holds back the page's requests to `route` until `releaseRequests()` is evaluated in it. */
function holdRequests(page, route) {
  return page.evaluate(`{
    const [send, { promise, resolve }] = [fetch, Promise.withResolvers()];
    window.releaseRequests = resolve;
    window.fetch = async (url, options) => (url.startsWith('${route}') && (await promise), send(url, options));
  }`);
}

/** Dispatches the key presses in one task, so that no delay of the driver separates them. */
async function dispatchKeys(page, ...events) {
  const name = await readRow(page);
  await page.evaluate(
    `for (const event of ${JSON.stringify(events)}) dispatchEvent(new KeyboardEvent('keydown', event))`,
  );
  await waitUntilSaved(page);
  return name;
}

async function expectAccessible(page) {
  await page.waitForFunction('document.getAnimations().length === 0');
  const { violations } = await page.evaluate(`${axe.source}; axe.run()`);
  expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth - document.documentElement.clientWidth')).toBe(0);
}

describe.for(['chromium', 'firefox'])('the page in %s', (browserName) => {
  const testPage = test.skipIf(!BROWSER_PATHS[browserName]);
  const path = (name) => temporary.path(`${browserName}/${name}`);
  let browser: Browser;
  let server: ServerProcess;
  let errors: string[] = [];
  const pages = [];
  beforeAll(async () => {
    mkdirSync(path('downloads'), { recursive: true });
    if (BROWSER_PATHS[browserName]) browser = await launchReviewBrowser(browserName, path('downloads'));
  });
  afterEach(async () => {
    for (const page of pages.splice(0)) await page.close();
    await server.stop();
    expect(errors).toEqual([]);
  });
  afterAll(() => browser?.close());

  /** Each page has its own window, since a tab in the background does not poll. */
  async function openPage() {
    const [page, { url }] = [await browser.newPage({ type: 'window' }), server];
    pages.push(page);
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => /Content.Security/.test(message.text()) && errors.push(message.text()));
    page.on(
      'request',
      (sent) => sent.url().startsWith(url) || sent.url().startsWith('data:') || errors.push(sent.url()),
    );
    await page.setViewport({ width: 1280, height: 740 });
    await page.goto(url);
    await getCurrentRowName(page);
    return page;
  }

  async function startReview(name, input = INPUT, ...flags) {
    errors = [];
    server = await startServer([...buildReviewArgs(input, path(name)), ...flags]);
    return { file: path(name), page: await openPage() };
  }

  testPage('shows the total of an audit, and how far its margin is', async () => {
    const { page } = await startReview('audit.csv', INPUT, '--goal', 'count', '--margin', '0.1');
    const hitIds = new Set(readRecords(INPUT).flatMap(({ id }, row) => (row % 8 === 0 ? id : [])));
    for (let count = 0; count < 20; count++) {
      await pressKey(page, hitIds.has(await getCurrentRowName(page)) ? 'y' : 'n');
      await waitUntilIdle(page);
    }
    const text = await readText(page, 'body');
    expect(text).toMatch(/\d+ to \d+ in total 90% interval from \d+ sampled verdicts alone/);
    expect(text).toContain('The margin of ±10% is not met yet');
    const axisTitles = await page.$$eval('[aria-label$="axis label"]', (all) => all.map((each) => each.textContent));
    expect(axisTitles).toEqual(['Hits', 'Verdicts', 'In total', 'Verdicts']);
  });

  testPage('saves each verdict, undoes across a reload, and escapes input text', async () => {
    const { file, page } = await startReview('keys.csv', INPUT, '--question', `Is this ${MARKUP}?`);
    const first = readRecords(file)[0];
    expect(await readText(page, '.reasons')).toContain(`${MARKUP} = `);
    expect(await readText(page, '#question')).toBe(`Is this ${MARKUP}?`);
    const known = readRecords(INPUT).find(({ id }) => first.pu_resembles.startsWith(`${id} `));
    expect(await readTexts(page, 'tbody tr')).toContain(`text ${first.text} ${known.text}`);
    expect(await page.$$('img, h2 bdi b')).toEqual([]);

    const names = [await pressKey(page, 'y'), await pressKey(page, 'Shift', 'N'), await pressKey(page, 'u')];
    await pollVerdicts(file).toEqual(pairWithVerdicts(names, ['yes', 'no', 'unsure']));
    expect((await readTexts(page, 'aside h2'))[0]).toBe('1 hit in 2 verdicts, and 1 unsure');
    await page.reload();
    // A verdict that follows an undo is meant for the row that is still loading.
    await getCurrentRowName(page);
    await holdRequests(page, 'card');
    await pressKey(page, 'z');
    await pressKey(page, 'n');
    await page.evaluate('releaseRequests()');
    await pollText(page, 'article h2').toBe(names[2]);
    await pressKey(page, 'Control', 'z');
    await pollText(page, 'article h2').toBe(names[1]);
    await pollVerdicts(file).toEqual([[first.id, 'yes']]);
  });

  testPage('lets no key or click answer an unread row', async () => {
    const { file, page } = await startReview('unread.csv');
    const names = [await readRow(page)];
    await page.click('.buttons .miss');
    await pressKey(page, 'Space');
    await pressKey(page, 'Enter');
    await dispatchKeys(page, { key: 'y', repeat: true }, { key: 'y', altKey: true });
    await dispatchKeys(page, { key: 'Z', ctrlKey: true, shiftKey: true });
    names.push(await dispatchKeys(page, { key: 'y' }, { key: 'y' }, { key: 'n' }));
    expect(await readText(page, '.too-fast')).toContain('ignored');
    names.push(await dispatchKeys(page, { key: 'г', code: 'KeyU' }));
    await pressKey(page, 'r');
    await pressKey(page, 'y');
    await pressKey(page, 'Escape');
    await page.click('#keys');
    await pressKey(page, 'y');
    names.push(await readRow(page));
    await page.click('.buttons .miss', { count: 2 });
    await waitUntilSaved(page);
    await server.stop();
    expect(readVerdicts(file)).toEqual(pairWithVerdicts(names, ['no', 'yes', 'unsure', 'no']));
  });

  testPage('lists, searches and changes any verdict after a restart, with its note', async () => {
    await runCli(['review', ...buildReviewArgs(INPUT, path('list.csv')), '--next', '60']);
    const records = fillOpenVerdicts(path('list.csv'), (row) => (row % 8 === 0 ? 'yes' : 'no'));
    const { file, page } = await startReview('list.csv');
    const note = `=ask Yun ${MARKUP}`;
    await pressKey(page, 'm');
    await page.keyboard.type(note);
    await page.keyboard.press('Enter');
    const noted = await pressKey(page, 'u');
    await server.stop('SIGKILL');

    const { page: resumed } = await startReview('list.csv');
    const openName = await pressKey(resumed, 'k');
    await pollText(resumed, '.row-status').toContain('Its verdict is unsure');
    expect(await resumed.$eval('#note', ({ value }) => value)).toBe(note);
    await pressKey(resumed, 'k');
    await pollText(resumed, 'article h2').toBe(records[59].id);
    await pressKey(resumed, 'j');
    expect(await pressKey(resumed, 'v')).toBe(openName);
    await pollText(resumed, '.pager [role=status]').toBe('1 to 50 of 61 verdicts');
    await expectAccessible(resumed);
    await resumed.keyboard.type('YUN');
    await expect.poll(() => readTexts(resumed, '.matches b, .matches .note'), WAIT).toEqual([noted, `Note: ${note}`]);
    expect(await resumed.$$('img')).toEqual([]);
    for (const _ of 'YUN') await resumed.keyboard.press('Backspace');
    await pollText(resumed, '.pager [role=status]').toBe('1 to 50 of 61 verdicts');
    await findButton(resumed, 'Older').click();
    await expect.poll(() => readTexts(resumed, '.matches b'), WAIT).toHaveLength(11);
    await resumed.locator('.matches li:last-child button').click();
    await pollText(resumed, 'article h2').toBe(records[0].id);
    expect(await readText(resumed, 'article')).toContain(records[0].text);
    await pressKey(resumed, 'n');
    await pollText(resumed, '.matches li:last-child .verdict').toBe('no');
    const expected = records.map(({ id, verdict }) => [id, verdict]).with(0, [records[0].id, 'no']);
    expect(records[0].verdict).toBe('yes');
    await pollVerdicts(file).toEqual([...expected, [noted, 'unsure']]);
  });

  testPage('keeps a verdict whose row has left the input, and clears it on request', async () => {
    await runCli(['review', ...buildReviewArgs(INPUT, path('months.csv')), '--next', '3']);
    const [first, second, departed] = fillOpenVerdicts(path('months.csv'), () => 'yes');
    const nextMonth = writeRecords(
      path('next-month.csv'),
      readRecords(INPUT).filter(({ id }) => id !== departed.id),
    );
    const { file, page } = await startReview('months.csv', nextMonth);
    expect(await readText(page, 'aside')).toMatch(/2 hits in 2 verdicts.* 1 verdict on rows that have left the input/);
    await pressKey(page, 'k');
    await pollText(page, '.row-heading').toContain(`${departed.id} No longer in the input`);
    expect(await readText(page, 'tbody')).toContain(departed[MARKUP]);
    await readRow(page);
    await findButton(page, 'Clear it').click();
    await pollVerdicts(file).toEqual(pairWithVerdicts([first.id, second.id], ['yes', 'yes']));
    await pressKey(page, 'j');
    expect(await getCurrentRowName(page)).toBe(readRecords(file)[3].id);
  });

  testPage('accepts input during training, with verdicts that follow a reordered input', async () => {
    copyFileSync(INPUT, path('moving.csv'));
    const { file, page } = await startReview('learning.csv', path('moving.csv'), '--next', '8');
    writeRecords(path('moving.csv'), readRecords(INPUT).toReversed());
    const expected = [];
    for (const key of 'yyyyyny') expected.push([await pressKey(page, key), key === 'y' ? 'yes' : 'no']);
    await pollText(page, 'aside').toMatch(/interval after [1-7] verdict/);
    await waitUntilIdle(page);
    await pollVerdicts(file).toEqual(expected);
    const [lines, rows] = [readRecords(file), readRecords(path('moving.csv'))];
    expect(lines.length).toBeGreaterThan(8);
    expect(lines.map(({ pu_row }) => rows[pu_row - 1].id)).toEqual(lines.map(({ id }) => id));
    expect([await pressKey(page, 'n'), await pressKey(page, 'n')]).toEqual([lines[7].id, lines[8].id]);
  });

  testPage('shows the next row without waiting for the server', async () => {
    const { file, page } = await startReview('waiting.csv');
    const ids = readRecords(file).map(({ id }) => id);
    await holdRequests(page, 'verdict');
    for (const [key, nextIndex] of Object.entries({ y: 1, n: 2, z: 1, u: 2 })) {
      await readRow(page);
      await page.keyboard.press(key);
      await pollText(page, 'article h2').toBe(ids[nextIndex]);
    }
    expect(await readText(page, '.saved')).toBe('Saving…');
    await page.evaluate('releaseRequests()');
    await pollVerdicts(file).toEqual(pairWithVerdicts(ids, ['yes', 'unsure']));
  });

  testPage('returns to a row whose save failed, and says so until it is saved', async () => {
    const { file, page } = await startReview('failing.csv');
    await page.type('#note', 'keep this');
    renameSync(getStorePath(file), path('moved'));
    await holdRequests(page, 'verdict');
    const name = await readRow(page);
    await page.click('.buttons .hit');
    expect(await getCurrentRowName(page)).not.toBe(name);
    await page.evaluate('releaseRequests()');
    await waitUntilSaved(page);
    expect(await readTexts(page, '.saved, article h2')).toEqual(['Not saved', name]);
    expect(await readText(page, '.answers')).toContain(`Not saved: yes for ${name}`);
    renameSync(path('moved'), getStorePath(file));
    await setTimeout(ROLLBACK_GUARD_MS);
    await pressKey(page, 'u');
    await pollText(page, '.saved').toBe('Saved');
    await pollVerdicts(file).toEqual([[name, 'unsure']]);
    expect(readRecords(file)[0].note).toBe('keep this');
  });

  testPage('never replaces the verdict of another tab or an editor unasked', async () => {
    const { file, page } = await startReview('tabs.csv');
    const other = await openPage();
    const first = await pressKey(page, 'y');
    await pollText(other, '.answers').toContain('has been answered yes');
    expect([await pressKey(other, 'n'), await pressKey(other, 'j')]).toEqual([first, first]);
    await pollVerdicts(file).toEqual([[first, 'yes']]);

    // The edit happens after this tab's key press, and before its request.
    await holdRequests(other, 'verdict');
    const second = await readRow(other);
    await other.keyboard.press('y');
    writeRecords(
      file,
      readRecords(file).map((line, index) => ({ ...line, verdict: index === 1 ? 'NO' : line.verdict, own: 'mine' })),
    );
    await other.evaluate('releaseRequests()');
    await pollText(other, '.answers').toMatch(new RegExp(`Not saved: yes for ${second}.* has been answered no`));
    await pressKey(other, 'j');
    const third = await pressKey(other, 'u');
    await pollVerdicts(file).toEqual(pairWithVerdicts([first, second, third], ['yes', 'NO', 'unsure']));
    expect(readRecords(file)[19].own).toBe('mine');
    expect(await readText(other, '.saved')).toBe('Saved');

    await findButton(page, 'Change it').click();
    await pressKey(page, 'y');
    await pollVerdicts(file).toContainEqual([second, 'yes']);
  });

  testPage('restores the verdicts that an older copy of the sheet erased, and says so', async () => {
    const { file, page } = await startReview('older.csv');
    const olderCopy = readFileSync(file);
    const expected = [];
    while (expected.length < 15) expected.push([await pressKey(page, 'y'), 'yes']);
    await waitUntilIdle(page);
    await pollVerdicts(file).toEqual(expected);
    writeFileSync(file, olderCopy);
    await pollText(page, '.alerts').toContain('restored 15 verdicts');
    expect([readVerdicts(file), (await readTexts(page, 'aside h2'))[0]]).toEqual([expected, '15 hits in 15 verdicts']);
    await findButton(page, 'Dismiss').click();
    expect(await readText(page, '.alerts')).toBe('');
  });

  testPage('shows a disagreement between reviewers, and records the decision', async () => {
    const files = [path('first.csv'), path('second.csv')];
    const args = [...buildReviewArgs(INPUT, files[0]), '--verdicts', files[1]];
    await runCli(['review', ...args]);
    const [own, others] = ['yes', 'no'].map((verdict, index) => fillOpenVerdicts(files[index], () => verdict));
    const sharedIds = own.flatMap(({ id }) => (others.some((other) => other.id === id) ? id : []));
    const { page } = await startReview('first.csv', INPUT, '--verdicts', files[1]);
    expect(await readText(page, '.disagreements')).toContain(`disagree on ${sharedIds.length} row`);
    await findButton(page, 'Decide').click();
    await expect.poll(() => readTexts(page, '.matches b'), WAIT).toEqual(sharedIds.toReversed());
    await page.click('.matches button');
    await pollText(page, '.row-status').toContain('first says yes, second says no');
    await pressKey(page, 'y');
    await expect.poll(() => readTexts(page, '.matches b'), WAIT).toEqual(sharedIds.toReversed().slice(1));
    await server.stop();
    const { review } = JSON.parse((await runCli(['review', ...args, '--json'])).stdout);
    expect(review.disagreements).toHaveLength(sharedIds.length - 1);
  });

  testPage('reports errors in the sheet or the input, and recovers once they are fixed', async () => {
    copyFileSync(INPUT, path('leaving.csv'));
    const { file, page } = await startReview('trouble.csv', path('leaving.csv'));
    const original = readFileSync(file);
    writeRecords(
      file,
      readRecords(file).map((line, index) => ({ ...line, verdict: index === 5 ? 'yess' : '' })),
    );
    await pollText(page, '.alerts').toContain('line 7');
    const name = await pressKey(page, 'y');
    expect(await readText(page, '.saved')).toBe('Saved, but not yet in trouble.csv');
    writeFileSync(file, original);
    await pollText(page, '.saved').toBe('Saved');
    expect(readVerdicts(file)).toEqual([[name, 'yes']]);

    renameSync(path('leaving.csv'), path('left.csv'));
    await findButton(page, 'Learn now').click();
    await pollText(page, '.alerts').toContain('leaving.csv');
    await pressKey(page, 'r');
    await findButton(page, 'Parquet').click();
    await pollText(page, '#results .error').toContain('leaving.csv');
    await pressKey(page, 'Escape');
    renameSync(path('left.csv'), path('leaving.csv'));
    await findButton(page, 'Learn now').click();
    await pollText(page, 'aside').toContain('interval after 1 verdict.');
    expect(await readText(page, '.alerts')).toBe('');
  });

  testPage('reports a killed server, and resumes on a new one', async () => {
    const { page } = await startReview('killed.xlsx');
    await pressKey(page, 'y');
    await holdRequests(page, 'verdict');
    const second = await readRow(page);
    await page.keyboard.press('n');
    await server.stop('SIGKILL');
    await page.evaluate('releaseRequests()');
    await pollText(page, '.answers').toContain(`Not saved: no for ${second}`);
    expect(await readText(page, '.alerts')).toContain('halflit has stopped');
    const readStatus = async (tab) => (await readTexts(tab, '.saved, article h2, aside h2')).slice(0, 3);
    expect(await readStatus(page)).toEqual(['Not saved', second, '1 hit in 1 verdict']);
    const { page: resumed } = await startReview('killed.xlsx');
    expect(await readStatus(resumed)).toEqual(['Saved', second, '1 hit in 1 verdict']);
  });

  testPage('downloads the labelled table and the report, and copies the command', async () => {
    const { page } = await startReview('results.csv');
    const name = await pressKey(page, 'n');
    await pressKey(page, 'r');
    await expectAccessible(page);
    const readDownload = (file) =>
      existsSync(path(`downloads/${file}`)) ? readFileSync(path(`downloads/${file}`), 'utf8') : '';
    await findButton(page, 'CSV').click();
    await expect.poll(() => readDownload('scored.csv'), WAIT).toContain('<b>r239');
    expect(readRecords(path('downloads/scored.csv')).find(({ id }) => id === name).pu_guess).toBe('negative');
    await findButton(page, 'Report').click();
    await expect.poll(() => readDownload('report.html'), WAIT).toContain('</html>');

    const command = await readText(page, '#results code');
    await findButton(page, 'Copy the command').click();
    await pollText(page, '#results .status').toBe('Copied.');
    await pressKey(page, 'Escape');
    await pressKey(page, 'm');
    await pressKey(page, 'Control', 'v');
    expect(await page.$eval('#note', ({ value }) => value)).toBe(command);
    expect(command).toMatch(/^halflit label .* --verdicts .*results\.csv .*-o scored\.csv --report report\.html$/);
  });

  testPage('shows long text at full width, with its title, the question and the advice in view', async () => {
    const { page } = await startReview('abstracts.csv', writeAbstracts(path('papers.csv')));
    const name = await getCurrentRowName(page);
    const { title, abstract } = readRecords(path('papers.csv')).find(({ id }) => id === name);
    expect(await readTexts(page, '.title, article > .long-text')).toEqual([title, abstract]);
    expect(await readText(page, '.long-text mark')).toContain('Zolpidem');
    expect(await readText(page, '#question')).toBe('Does this count as “relevant”?');
    for (const width of [1280, 390]) {
      await page.setViewport({ width, height: 740 });
      await page.$eval('.long-text', (text) => text.scrollIntoView({ block: 'center' }));
      const visibleCounts = await page.evaluate(`['.title', '#question', '.advice', '.buttons'].map((selector) =>
        [...document.querySelectorAll(selector)].filter((element) => {
          const { x, y, width, height } = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }).length)`);
      expect(visibleCounts).toEqual([1, 1, 1, 1]);
      const [rowWidth, textWidth] = await page.$$eval('.row, .long-text', (all) => all.map((each) => each.offsetWidth));
      expect(textWidth).toBeGreaterThan(0.9 * rowWidth);
      await expectAccessible(page);
    }
  });

  testPage('accepts class verdicts, fits a narrow viewport, and is accessible in both colour schemes', async () => {
    const classes = ['<i>scan', 'unsure'];
    const { file, page } = await startReview(
      'classes.csv',
      writeClusters(path('two.csv'), classes),
      '--positive',
      ...classes,
    );
    const [first, second] = readRecords(file);
    await pressKey(page, 'y');
    await pressKey(page, '2');
    await pollVerdicts(file).toEqual([
      [first.id, `class ${first.pu_class}`],
      [second.id, 'class unsure'],
    ]);
    await pressKey(page, 'k');
    await page.waitForSelector('.row-status');
    for (const [colorScheme, width] of [
      ['light', 1200],
      ['light', 340],
      ['dark', 340],
    ]) {
      await page.evaluate(`document.documentElement.style.colorScheme = '${colorScheme}'`);
      await page.setViewport({ width, height: 740 });
      await expectAccessible(page);
    }
  });
});
