import { DocqacError } from '../core/errors.js';

/** Of the store's keys, its document records and the wrapping of its blobs. */
export const STORE_FORMAT = 1;

export function refuseNewerFormat(what: string, format: number): void {
  if (format <= STORE_FORMAT) return;
  throw new DocqacError(
    'newer_format',
    `${what} is in format ${format}, newer than the format ${STORE_FORMAT} that this release reads. It was left untouched. Upgrade docqac.`,
  );
}
