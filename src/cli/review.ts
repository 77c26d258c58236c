import type { Command } from 'commander';
import { buildLabelArguments } from '../commands/command-line.ts';
import { HalflitError } from '../errors.ts';
import { GOAL_OPTIONS, SERVER_OPTIONS, TABLE_OPTIONS, VERDICT_OPTIONS } from '../schemas/options.ts';
import { formatFlag } from '../schemas/parse-options.ts';
import { addFlags, addLearnFlags, addReadFlags, addRunFlags } from './add-flags.ts';
import { formatReview } from './format-review.ts';
import { runCommand } from './run-command.ts';
import { type ServeFlags, serveUntilInterrupted } from './serve-review.ts';
import { acceptVerdictLists } from './verdict-lists.ts';

export function addReviewCommand(program: Command): void {
  const command = program
    .command('review')
    .summary('pick rows to check, and learn from the verdicts')
    .description(
      'Learn from the known rows and every verdict so far, say how many positives are still hidden, ' +
        'and add the next rows to check to the verdict file.',
    )
    .argument('<input...>', 'Parquet, Arrow, CSV or JSON Lines files, folders of parts or globs');
  addFlags(addFlags(command, 'Labels and columns:', TABLE_OPTIONS), 'Review:', { ...VERDICT_OPTIONS, ...GOAL_OPTIONS });
  acceptVerdictLists(command).option('--serve', 'review in a browser, on a page that only this machine can open');
  addRunFlags(addReadFlags(addLearnFlags(addFlags(command, 'Review:', SERVER_OPTIONS)))).action(
    (input: string[], { serve, ...flags }: ServeFlags & { serve?: boolean }) => {
      if (serve) return serveUntilInterrupted(input, flags);
      const serverOption = Object.keys(SERVER_OPTIONS).find((name) => name in flags);
      if (serverOption) throw new HalflitError(`${formatFlag(serverOption)} is for the review page. Add --serve`);
      return runCommand(
        flags,
        async (options) => (await (await import('../commands/review.ts')).review(input, options)).summary,
        (summary) => formatReview(summary, buildLabelArguments(input, flags)),
      );
    },
  );
}
