import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HalflitError } from '../errors.ts';
import { createTemporaryPath, removeTemporary } from '../temporary.ts';
import { runWriteStep } from './write-errors.ts';

/** An output that is written to `temporaryPath`, in the same directory, until it is committed. */
export interface StagedOutput {
  /** As the user gave it. */
  path: string;
  /** With symbolic links resolved. */
  realPath: string;
  temporaryPath: string;
  isDirectory: boolean;
  /** If set, the output does not inherit the mode of the file that it replaces. */
  isPrivate?: boolean;
}

const PART_FILE_PATTERN = /^part-\d{5,}\.(?:parquet|arrow|csv|tsv|jsonl|xlsx)$/;

/** The outputs of one run. `commit` publishes them all, and disposal removes those that were not committed. */
export class OutputTransaction implements Disposable {
  readonly #outputs: StagedOutput[] = [];
  readonly force: boolean;

  constructor(force = false) {
    this.force = force;
  }

  get count(): number {
    return this.#outputs.length;
  }

  /** Stages a file at `path` or, with `allowsDirectory`, a directory of parts if `path` names one. */
  reserve(path: string, allowsDirectory = false): StagedOutput {
    return runWriteStep(path, () => {
      const existing = statIfExists(path);
      const isDirectory = /[\\/]$/.test(path) || existing?.isDirectory() === true;
      if (isDirectory && !allowsDirectory) throw new HalflitError(`${path} is a folder. Name a file`);
      if (existing && !isDirectory && !existing.isFile())
        throw new HalflitError(`${path} is a pipe or a device. Name a file`);
      if (!existsSync(dirname(path)))
        throw new HalflitError(`can't write ${path}: there is no folder ${dirname(path)}`);
      const realPath = existing ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
      if (isDirectory && existing && existing.dev !== statIfExists(dirname(realPath))?.dev) {
        throw new HalflitError(`${path} is a mount point, which can't be replaced as a whole. Name a folder inside it`);
      }
      if (this.#outputs.some((other) => [realPath, dirname(realPath)].includes(other.realPath))) {
        throw new HalflitError(`${path} is at or in the place of another output. Give each its own`);
      }
      // The extension, which selects the format, is preserved.
      const output = {
        path,
        realPath,
        isDirectory,
        temporaryPath: createTemporaryPath(`-${basename(path).slice(-40)}`, dirname(realPath)),
      };
      this.#outputs.push(output);
      mkdirSync(output.temporaryPath);
      if (!isDirectory) rmdirSync(output.temporaryPath);
      return output;
    });
  }

  /** Throws if an output would replace one of `inputs`, through any link, or any other file without `force`. */
  assertReplaceable(inputs: string[]): void {
    for (const { path, realPath, isDirectory } of this.#outputs.filter((output) => existsSync(output.realPath))) {
      const names = isDirectory ? readdirSync(realPath) : [];
      const replaced = new Set([realPath, ...names.map((name) => join(realPath, name))].map(getFileIdentity));
      const input = inputs.find((file) => replaced.has(getFileIdentity(file)));
      if (input) throw new HalflitError(`writing ${path} would overwrite the input ${input}. Choose another name`);
      const unrelatedName = names.find((name) => !PART_FILE_PATTERN.test(name));
      if (unrelatedName)
        throw new HalflitError(
          `the folder ${path} holds other files, such as ${unrelatedName}. Name a new folder or a file`,
        );
      if (!this.force && !(isDirectory && names.length === 0))
        throw new HalflitError(`${path} exists. Pass --force to replace it`);
    }
  }

  /** Renames each `temporaryPath` to its `realPath`, and returns `result`. Synchronous, so no signal handler interrupts it. */
  commit<Result = void>(result?: Result): Result {
    this.assertReplaceable([]);
    for (const { path, realPath, temporaryPath, isDirectory, isPrivate } of this.#outputs) {
      runWriteStep(path, () => {
        const existing = statIfExists(realPath);
        if (existing && !isPrivate) chmodSync(temporaryPath, existing.mode);
        if (!existing || !isDirectory) return renameSync(temporaryPath, realPath);
        const backupPath = createTemporaryPath('', dirname(realPath));
        renameSync(realPath, backupPath);
        renameSync(temporaryPath, realPath);
        removeTemporary(backupPath);
      });
    }
    return result as Result;
  }

  [Symbol.dispose](): void {
    for (const { temporaryPath } of this.#outputs) removeTemporary(temporaryPath);
  }
}

function statIfExists(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

/** The device and inode, which are equal for all paths of one file. */
function getFileIdentity(path: string): string {
  const stats = existsSync(path) && statSync(path, { bigint: true });
  return stats ? `${stats.dev} ${stats.ino}` : path;
}

/** A directory or a glob may include the verdict file. */
export function assertVerdictsAreNoInput(verdictPaths: string | string[] | undefined, inputPaths: string[]): void {
  const verdictPath = [verdictPaths ?? []]
    .flat()
    .find((path) => inputPaths.map(getFileIdentity).includes(getFileIdentity(path)));
  if (verdictPath === undefined) return;
  throw new HalflitError(
    `${verdictPath} is both the verdict file and an input. Keep the verdicts in a file apart from the input`,
  );
}
