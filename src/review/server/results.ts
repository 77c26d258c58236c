import { existsSync, mkdirSync, openAsBlob } from 'node:fs';
import { join } from 'node:path';
import { HalflitError } from '../../errors.ts';
import { createTemporaryPath, removeTemporary } from '../../temporary.ts';
import type { ResultFormat } from './protocol.ts';

/** Writes the scored table or the report to `path`, replacing any file there. */
export type ResultWriter = (format: ResultFormat, path: string) => Promise<unknown>;

export function getResultName(format: ResultFormat): string {
  return format === 'html' ? 'report.html' : `scored.${format}`;
}

/** The latest result in each format, in a temporary directory that only its owner can read. */
export class ResultFiles {
  readonly #writeResult: ResultWriter;
  #directory?: string;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(writeResult: ResultWriter) {
    this.#writeResult = writeResult;
  }

  /** Writes are serialized, since each one trains a model. */
  async write(format: ResultFormat): Promise<void> {
    this.#directory ??= createTemporaryPath('-results');
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    const path = join(this.#directory, getResultName(format));
    const result = this.#lastWrite.then(() => this.#writeResult(format, path));
    this.#lastWrite = result.catch(() => {});
    await result;
  }

  async open(format: ResultFormat): Promise<Blob> {
    const path = this.#directory && join(this.#directory, getResultName(format));
    if (!path || !existsSync(path)) throw new HalflitError(`${getResultName(format)} has not been written yet`);
    return openAsBlob(path);
  }

  async close(): Promise<void> {
    await this.#lastWrite;
    if (this.#directory) removeTemporary(this.#directory);
  }
}
