import type { Pool, Tasks } from '../../src/pool/pool.ts';

const tasks = await import('../../workers/tasks.ts');

/** A pool that runs its tasks on this thread, so that they see changes to `TUNED`. */
export const INLINE_POOL = {
  size: 1,
  isClosed: false,
  growToFit: (): void => {},
  run: async (name: keyof Tasks, input: never): Promise<unknown> => tasks[name](structuredClone(input)),
} as unknown as Pool;
