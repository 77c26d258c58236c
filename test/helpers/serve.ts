import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export interface ServerProcess {
  url: string;
  /** Resolves to the exit code. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** Starts the built `halflit review ... --serve`, and waits for its address. */
export async function startServer(args: string[]): Promise<ServerProcess> {
  const command = [CLI, 'review', ...args, '--serve', '--quiet'];
  const child = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const stop = async (signal: NodeJS.Signals = 'SIGINT'): Promise<number | null> => {
    child.kill(signal);
    return (await exited)[0];
  };
  for await (const url of createInterface(child.stdout)) return { url, stop };
  throw new Error(`halflit review ${args.join(' ')} --serve ended with no address`);
}
