import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const pathOf = (path: string): string => createRequire(import.meta.url).resolve(`#dist/${path}`);

/** The text of a file that the build put below `dist`. */
export function builtFile(path: string): string {
  return readFileSync(pathOf(path), 'utf8');
}

/** Undefined where the build made no such file. */
export function builtBytes(path: string): Buffer | undefined {
  try {
    return readFileSync(pathOf(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}
