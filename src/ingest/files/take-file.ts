import { readFile } from 'node:fs/promises';
import { basename, relative, sep } from 'node:path';
import { checkDocumentId } from '../../core/document.js';
import type { Acceptance } from '../../core/document-store.js';
import { type DocqacError, type ErrorCode, failureOf, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { DocumentEntry, FileOrigin } from '../../core/manifest.js';
import type { Metadata } from '../../core/metadata.js';
import type { Settings } from '../../infra/settings/settings.js';
import { duplicateId } from '../../store/replace-policy.js';
import { fileMetadata } from '../file-metadata.js';
import type { SubmittedFile } from '../input.js';
import { documentFormatOf } from '../readers/formats.js';
import { tooLarge, unreadable } from '../readers/refusals.js';
import { readerVersionOf } from '../readers/version.js';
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

export async function readSubmittedFile(origin: FileOrigin): Promise<SubmittedFile> {
  const { path, size, reader, encoding, ocr } = origin;
  if (size > LIMITS.fileBytes) throw tooLarge('fileBytes');
  const bytes = await readFile(path).catch((cause) => Promise.reject(cannotRead(cause)));
  // The type `text/plain` leaves the format to the file's name.
  const mediaType = encoding && `text/plain; charset=${encoding}`;
  return { name: basename(path), bytes, mediaType, metadata: metadataOf(origin), reader, ocr };
}

export function cannotRead(cause: unknown): DocqacError {
  return unreadable(
    `The file cannot be read (${messageOf(cause)}). Grant access, or leave it out with --exclude.`,
    cause,
  );
}

/** The other formats state their own encoding. */
const takesEncoding = (path: string): boolean =>
  !['pdf', 'office', 'email', 'rtf', 'compound', 'image'].includes(documentFormatOf(path) ?? 'text');

/** A file keeps the language that was named for it, and is read again only if other settings could give it more text. */
function ocrChoiceOf(
  { ocr, ocrLanguage }: Settings,
  entry: DocumentEntry | undefined,
  isSameFile: boolean,
): string | undefined {
  const before = entry?.origin?.kind === 'file' ? entry.origin.ocr : undefined;
  const mayHaveScans = entry?.failure || entry?.manifest?.ocr || entry?.manifest?.leftOut;
  if (isSameFile && (ocr === 'off' || !mayHaveScans)) return before;
  return ocr === 'off' ? ocr : (ocrLanguage ?? (before === 'off' ? undefined : before));
}

async function take(session: IngestSession, id: string, found: FileOrigin): Promise<Acceptance | undefined> {
  const { context, run, policy } = session;
  const { lexicalOnly, encoding: named } = session.options;
  const { documents, name } = run.collection;
  const entry = await documents.entry(checkDocumentId(id));
  const untouched = entry && isUntouched(entry, found) ? (entry.origin as FileOrigin) : undefined;
  const encoding = takesEncoding(found.path) ? (named ?? untouched?.encoding) : undefined;
  const ocr = ocrChoiceOf(context.settings, entry, untouched !== undefined);
  const origin = { ...found, reader: readerVersionOf(found.path), encoding, ocr };
  const edit = { origin, lexicalOnly, policy };
  // Another reader, encoding or OCR language can change the text of a file that has not changed.
  if (entry && untouched?.reader === origin.reader && untouched.encoding === encoding && untouched.ocr === ocr) {
    if (entry.state !== 'failed') return confirm(context, name, entry, edit);
    if (failsPermanently(entry)) return void run.follow(id);
  }
  const file = await readSubmittedFile(origin).catch(failureOf);
  if ('bytes' in file) return run.submit({ id, origin, file }, policy);
  await documents.reject(id, file, edit);
  return void run.follow(id);
}

/** Ingests a file that is one document. It is opened only if its size, its time or its reader has changed. */
export async function takeFile(session: IngestSession, ownId: string, origin: FileOrigin): Promise<void> {
  const { run, seen } = session;
  const id = session.idOf(ownId);
  if (seen.add(id)) return run.start({ id, path: origin.path }, origin.size, () => take(session, id, origin));
  await run.stored();
  const first = await run.withRetries(() => run.collection.documents.entry(id));
  if (!first || !isUntouched(first, origin)) run.fail({ path: origin.path, error: failureOf(duplicateId(id)) });
}
