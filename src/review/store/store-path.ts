import { existsSync, realpathSync } from 'node:fs';

/** The store lies beside the target of a symbolic link, so that every link to a sheet shares it. */
export function getStorePath(sheetPath: string): string {
  return `${existsSync(sheetPath) ? realpathSync(sheetPath) : sheetPath}.sqlite`;
}
