import { createRequire } from 'node:module';

/** Where a file of the package's `weights` folder is. */
export const weightsPath = (file: string): string => createRequire(import.meta.url).resolve(`#weights/${file}`);
