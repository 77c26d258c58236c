import { spawnSync } from 'node:child_process';
import type { Summary } from '../../src/schemas/results.ts';
import type { Problem } from './problems.ts';

export interface Cli {
  path: string;
  /** Appended to every command. */
  options: string[];
}

/** Returns the summary, or null if the CLI rejects the problem with an `error:` message. Throws if it crashes. */
export function runCli(cli: Cli, command: string, problem: Problem, args: string[]): Summary | null {
  const input = [`${problem.path}.parquet`, '--label', 'label'];
  const { status, signal, stdout, stderr } = spawnSync(
    process.execPath,
    [cli.path, command, ...input, '--json', '--quiet', ...args, ...cli.options],
    { encoding: 'utf8' },
  );
  if (status === 0) return JSON.parse(stdout);
  if (!/^error: /m.test(stderr))
    throw new Error(`${problem.name}: ${command} ended with ${status ?? signal}\n${stderr}`);
  process.stderr.write(`${problem.name}: ${stderr}`);
  return null;
}
