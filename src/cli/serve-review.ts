import type { ServeOptions } from '../commands/serve-review.ts';
import { escapeControls } from './escape-controls.ts';
import type { RunFlags } from './run-command.ts';
import { showProgress } from './show-progress.ts';

export type ServeFlags = ServeOptions & RunFlags;

/** Serves the review page until SIGINT, which is its normal exit. */
export async function serveUntilInterrupted(input: string[], { json, quiet, ...options }: ServeFlags): Promise<void> {
  const progress = quiet ? undefined : await showProgress();
  const { serveReview } = await import('../commands/serve-review.ts');
  const { url, command, close } = await serveReview(input, { ...options, onProgress: progress?.update }).finally(
    progress?.stop,
  );
  const interrupted = new Promise((resolve) => process.removeAllListeners('SIGINT').once('SIGINT', resolve));
  process.stdout.write(`${json ? JSON.stringify({ url }) : url}\n`);
  if (!quiet && !json) {
    process.stderr.write(
      `Open that address. Each verdict is saved in ${escapeControls([options.verdicts].flat()[0])}. Ctrl-C stops the page.\n`,
    );
  }
  await interrupted;
  const sheetError = await close();
  if (sheetError) {
    const message = `the verdicts are saved, and the next run will write them to the sheet. For now, ${sheetError}`;
    process.stderr.write(`\nwarning: ${escapeControls(message)}\n`);
  }
  if (!quiet) {
    process.stderr.write(`\nTo score every row with what the verdicts have taught:\n${escapeControls(command)}\n`);
  }
}
