import type { Command } from 'commander';
import { buildLabelArguments } from '../commands/command-line.ts';
import { LABEL_INPUT_OPTIONS, LABEL_OUTPUT_OPTIONS, type LabelOptions, TABLE_OPTIONS } from '../schemas/options.ts';
import { addFlags, addLearnFlags, addReadFlags, addRunFlags } from './add-flags.ts';
import { formatSummary } from './format-summary.ts';
import { addOutputFlags, type OutputFlags, resolveOutputFlags } from './output-flags.ts';
import { runCommand } from './run-command.ts';
import { acceptVerdictLists } from './verdict-lists.ts';

export function addLabelCommand(program: Command): void {
  const command = program
    .command('label')
    .summary('learn from the known rows, then score every row')
    .description('Learn from the known rows, then add pu_score, pu_probability and pu_guess to every row.')
    .argument('<input...>', 'Parquet, Arrow, CSV, JSON Lines or Excel files, folders of parts or globs');
  addFlags(command, 'Labels and columns:', { ...TABLE_OPTIONS, ...LABEL_INPUT_OPTIONS });
  acceptVerdictLists(command);
  addFlags(addOutputFlags(command), 'Output:', LABEL_OUTPUT_OPTIONS);
  addRunFlags(addReadFlags(addLearnFlags(command))).action((input: string[], flags: LabelOptions & OutputFlags) =>
    runCommand(
      resolveOutputFlags(flags, !flags.explain && Boolean(flags.saveModel || flags.report)),
      async (options, outputs) => {
        const { runLabel } = await import('../commands/label.ts');
        return (await runLabel(input, options, outputs, { returnsModel: false })).summary;
      },
      (summary) => formatSummary(summary, [flags.report, flags.saveModel], buildLabelArguments(input, flags)),
    ),
  );
}
