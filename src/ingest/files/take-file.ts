import { readFile } from 'node:fs/promises';
import { basename, relative, sep } from 'node:path';
import { checkDocumentId } from '../../core/document.js';
import type { Acceptance } from '../../core/document-store.js';
import { type DocqacError, type ErrorCode, failureOf, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { DocumentEntry, FileOrigin } from '../../core/manifest.js';
import type { Metadata } from '../../core/metadata.js';
import { duplicateId } from '../../store/replace-policy.js';
import { fileMetadata } from '../file-metadata.js';
import type { SubmittedFile } from '../input.js';
import { documentFormatOf } from '../readers/formats.js';
import { tooLarge, unreadable } from '../readers/refusals.js';
import { confirm } from '../submit.js';
import type { IngestSession } from './ingest-session.js';

/** Errors that the same bytes would cause again. */
const PERMANENT_ERRORS: ErrorCode[] = ['unreadable_file', 'unsupported_format', 'too_large', 'invalid_input'];

function isUntouched(entry: DocumentEntry, { path, size, modifiedMs }: FileOrigin): boolean {
  const { origin } = entry;
  return origin?.kind === 'file' && origin.path === path && origin.size === size && origin.modifiedMs === modifiedMs;
}

/** A file that could not be opened has no digest. It is always retried, as granting access does not change its time. */
function failsPermanently({ failure, digest }: DocumentEntry): boolean {
  return failure !== undefined && digest !== undefined && PERMANENT_ERRORS.includes(failure.code);
}

/** Folders are counted from the one that was named. */
function metadataOf({ root, path }: FileOrigin): Metadata | undefined {
  return fileMetadata(relative(root, path).replaceAll(sep, '/') || basename(path));
}

/** Release 0.1.0 stored files without metadata. */
function lacksMetadata({ state, manifest }: DocumentEntry, origin: FileOrigin): boolean {
  return state !== 'failed' && !manifest?.metadata && metadataOf(origin) !== undefined;
}

export async function readSubmittedFile(origin: FileOrigin): Promise<SubmittedFile> {
  const { path, size } = origin;
  if (size > LIMITS.fileBytes) throw tooLarge('fileBytes');
  const bytes = await readFile(path).catch((cause) => Promise.reject(cannotRead(cause)));
  return { name: basename(path), bytes, metadata: metadataOf(origin) };
}

export function cannotRead(cause: unknown): DocqacError {
  return unreadable(
    `The file cannot be read (${messageOf(cause)}). Grant access, or leave it out with --exclude.`,
    cause,
  );
}

/** The type `text/plain` leaves the format to the file's name. The other formats state their own encoding. */
function mediaTypeFor(path: string, encoding?: string): string | undefined {
  const isText = !['pdf', 'office', 'email'].includes(documentFormatOf(path) ?? 'text');
  return encoding && isText ? `text/plain; charset=${encoding}` : undefined;
}

async function take(session: IngestSession, id: string, origin: FileOrigin): Promise<Acceptance | undefined> {
  const { context, run, policy } = session;
  const { lexicalOnly, encoding } = session.options;
  const mediaType = mediaTypeFor(origin.path, encoding);
  const { documents, name } = run.collection;
  const edit = { origin, lexicalOnly, policy };
  const entry = await documents.entry(checkDocumentId(id));
  // A named encoding can change the text of a file that has not changed.
  if (entry && !mediaType && isUntouched(entry, origin) && !lacksMetadata(entry, origin)) {
    if (entry.state !== 'failed') return confirm(context, name, entry, edit);
    if (failsPermanently(entry)) return void run.follow(id);
  }
  const file = await readSubmittedFile(origin).catch(failureOf);
  if ('bytes' in file) return run.submit({ id, origin, file: { ...file, mediaType } }, policy);
  await documents.reject(id, file, edit);
  return void run.follow(id);
}

/** Ingests a file that is one document. It is opened only if its size or time has changed. */
export async function takeFile(session: IngestSession, ownId: string, origin: FileOrigin): Promise<void> {
  const { run, seen } = session;
  const id = session.idOf(ownId);
  if (seen.add(id)) return run.start({ id, path: origin.path }, origin.size, () => take(session, id, origin));
  await run.stored();
  const first = await run.withRetries(() => run.collection.documents.entry(id));
  if (!first || !isUntouched(first, origin)) run.fail({ path: origin.path, error: failureOf(duplicateId(id)) });
}
