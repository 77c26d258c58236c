import { type Command, InvalidArgumentError, Option } from 'commander';
import * as v from 'valibot';
import type { FlagMetadata } from '../schemas/option-values.ts';
import { CLASSIC_OPTIONS, METHOD_OPTIONS, READ_OPTIONS, RUN_OPTIONS } from '../schemas/options.ts';
import { formatFlag } from '../schemas/parse-options.ts';

const SHORT_FLAGS: Record<string, string> = { label: '-l, ', output: '-o, ', model: '-m, ' };

/** Checks only the syntax. The schema checks the range. */
function parseNumber(text: string): number {
  const value = text.trim() === '' ? Number.NaN : Number(text);
  if (Number.isNaN(value)) throw new InvalidArgumentError('It must be a number, such as 5 or 0.25.');
  return value;
}

/** Accumulates numbers given as separate arguments or joined by commas. */
function parseNumberList(text: string, previous: number[] = []): number[] {
  return [...previous, ...text.split(',').map(parseNumber)];
}

/** Accumulates a repeated flag. One path stays a string. */
function collectPaths(path: string, previous?: string | string[]): string | string[] {
  return previous === undefined ? path : [previous, path].flat();
}

/** Adds a flag for each option in `entries`, under `heading` in the help. */
export function addFlags(command: Command, heading: string, entries: v.ObjectEntries): Command {
  command.optionsGroup(heading);
  for (const [name, schema] of Object.entries(entries) as [string, v.GenericSchema][]) {
    const { placeholder, help }: FlagMetadata = v.getMetadata(schema);
    if (placeholder === undefined) continue;
    const usage = `${SHORT_FLAGS[name] ?? ''}${formatFlag(name)} ${placeholder}`.trim();
    const fallback = [v.getDefault(schema) ?? false].flat().join(' ');
    const option = new Option(usage, fallback === 'false' ? help : `${help} (default: ${fallback})`).hideHelp(!help);
    if (/<[npx]>/.test(usage)) option.argParser(parseNumber);
    if (/<[npx]\.\.\.>/.test(usage)) option.argParser(parseNumberList);
    if (placeholder === '<files>') option.argParser(collectPaths);
    command.addOption(option.makeOptionMandatory(schema.type !== 'optional'));
  }
  return command;
}

export function addLearnFlags(command: Command): Command {
  return addFlags(addFlags(command, 'Learning:', METHOD_OPTIONS), 'With --method classic:', CLASSIC_OPTIONS);
}

export function addReadFlags(command: Command): Command {
  addFlags(command, 'Text input (detected, unless given):', READ_OPTIONS);
  return command.option('--no-header', 'the first row is data: the columns are 1, 2, ...');
}

export function addRunFlags(command: Command): Command {
  return addFlags(command, 'Running:', RUN_OPTIONS)
    .option('--json', 'print the summary as JSON on standard output')
    .option('-q, --quiet', 'print no progress or summary')
    .helpOption('-h, --help', 'show this help');
}
