import { stat } from 'node:fs/promises';
import type { DocumentEntry, FileOrigin } from '../../core/manifest.js';
import { packInput } from '../input.js';
import { readerVersionOf } from '../readers/version.js';
import type { Submission } from '../submit.js';
import { readSubmittedFile } from './take-file.js';

type FileSubmission = Extract<Submission, { file: unknown }>;

export const hasOutdatedReader = (origin: FileOrigin): boolean => origin.reader !== readerVersionOf(origin.path);

/** A document's file as it is on disk now, for today's reader. Undefined where it is gone. */
export async function reread(id: string, was: FileOrigin): Promise<FileSubmission | undefined> {
  const stats = await stat(was.path).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  const origin = { ...was, size: stats.size, modifiedMs: stats.mtimeMs, reader: readerVersionOf(was.path) };
  return { id, origin, file: await readSubmittedFile(origin) };
}

/**
 * The same, but only if these very bytes made the document. A line of an export can name any path as its origin, so
 * the path alone is no reason to store a file.
 */
export async function rereadUnchanged(
  { id, digest }: DocumentEntry,
  was: FileOrigin,
): Promise<FileSubmission | undefined> {
  const submission = await reread(id, was).catch(() => undefined);
  if (!submission) return undefined;
  // Release 0.1.0 stored files without metadata.
  const earlier = [submission.file.metadata, undefined].map((metadata) => ({
    ...submission.file,
    reader: was.reader,
    metadata,
  }));
  return earlier.some((file) => packInput({ file }).hash === digest) ? submission : undefined;
}
