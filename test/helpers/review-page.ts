// Drives the review page with Puppeteer, since Playwright can't drive a stock Firefox.
import { setTimeout } from 'node:timers/promises';
import { type Browser, type KeyInput, launch, type Page } from 'puppeteer-core';
import { MIN_READING_MS } from '../../src/review/server/page/input-guard.ts';
import { CHROMIUM, FIREFOX } from './browser.ts';

export const BROWSER_PATHS = { chromium: CHROMIUM, firefox: FIREFOX };

const ROUND_TIMEOUT_MS = 120_000;

/** Launches a headless browser that makes no request of its own. It saves downloads in `downloadDirectory`. */
export function launchReviewBrowser(name: keyof typeof BROWSER_PATHS, downloadDirectory?: string): Promise<Browser> {
  const executablePath = BROWSER_PATHS[name];
  if (!executablePath) throw new Error(`${name} is not on PATH`);
  if (name === 'firefox') {
    const extraPrefsFirefox = {
      'network.dns.disabled': true,
      'network.captive-portal-service.enabled': false,
      'browser.download.alwaysOpenPanel': false,
      ...(downloadDirectory && { 'browser.download.folderList': 2, 'browser.download.dir': downloadDirectory }),
    };
    return launch({ browser: 'firefox', executablePath, extraPrefsFirefox });
  }
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  // Chromium's sandbox does not start as root.
  if (process.getuid?.() === 0) args.push('--no-sandbox');
  const downloadBehavior = downloadDirectory
    ? ({ policy: 'allow', downloadPath: downloadDirectory } as const)
    : undefined;
  return launch({ executablePath, args, downloadBehavior });
}

/** The text of each element that matches `selector`, with whitespace collapsed. */
export function readTexts(page: Page, selector: string): Promise<string[]> {
  return page.$$eval(selector, (elements) =>
    // biome-ignore lint/performance/useDomNodeTextContent: hidden text must be left out
    elements.map((element) => (element as HTMLElement).innerText.replaceAll(/\s+/g, ' ').trim()),
  );
}

export async function readText(page: Page, selector: string): Promise<string> {
  return (await readTexts(page, selector)).join(' ');
}

/** Waits until the page shows a row, and returns its name. */
export async function getCurrentRowName(page: Page): Promise<string> {
  await page.waitForSelector('article h2', { timeout: ROUND_TIMEOUT_MS });
  return readText(page, 'article h2');
}

async function waitUntilAbsent(page: Page, pattern: RegExp): Promise<void> {
  await page.waitForFunction(`!${pattern}.test(document.body.textContent)`, { polling: 20, timeout: ROUND_TIMEOUT_MS });
}

export function waitUntilSaved(page: Page): Promise<void> {
  return waitUntilAbsent(page, /Saving…/);
}

/** Waits until every verdict is saved and no round is running. */
export function waitUntilIdle(page: Page): Promise<void> {
  return waitUntilAbsent(page, /Saving…|Learning from your/);
}

/** Waits until the page accepts a verdict on the current row, and returns that row's name. */
export async function readRow(page: Page): Promise<string> {
  const name = await getCurrentRowName(page);
  await setTimeout(MIN_READING_MS + 20);
  return name;
}

/** Reads the current row, presses `keys` together and waits for the save. Returns the name of that row. */
export async function pressKey(page: Page, ...keys: KeyInput[]): Promise<string> {
  const name = await readRow(page);
  for (const key of keys) await page.keyboard.down(key);
  for (const key of keys.toReversed()) await page.keyboard.up(key);
  await waitUntilSaved(page);
  return name;
}
