import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** The text of a file that the build put below `dist`. */
export function builtFile(path: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`#dist/${path}`), 'utf8');
}
