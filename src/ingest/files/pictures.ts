import type { Failure } from '../../core/errors.js';
import type { Origin } from '../../core/manifest.js';
import { documentFormatOf } from '../readers/formats.js';

/** An image that was found in a folder, rather than named. Most are no documents, so one with no text is no failure. */
export function isFolderPicture(origin: Origin | undefined): boolean {
  return origin?.kind === 'file' && origin.path !== origin.root && documentFormatOf(origin.path) === 'image';
}

export const skippedPicture = (name: string, { message }: Failure): string => `Skipped ${name}: ${message}`;
