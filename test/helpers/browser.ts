import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

function findOnPath(...names: string[]): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => names.map((name) => join(directory, name)))
    .find((path) => existsSync(path));
}

export const CHROMIUM: string | undefined = findOnPath('chromium', 'chromium-browser');
export const FIREFOX: string | undefined = findOnPath('firefox', 'firefox-esr');

export function launchBrowser(): Promise<Browser> {
  if (!CHROMIUM) throw new Error('chromium is not on PATH');
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}
