import { readFile } from 'node:fs/promises';
import { checkDocumentId } from '../../core/document.js';
import type { Acceptance } from '../../core/document-store.js';
import { type ErrorCode, failureOf, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { DocumentEntry, FileOrigin } from '../../core/manifest.js';
import { tooLarge, unreadable } from '../../ingest/readers/refusals.js';
import { confirm, refuseToReplaceRow } from '../../worker/submit.js';
import type { Intake } from './intake.js';
import { duplicateId, originOver } from './ownership.js';

/** The same bytes would fail in the same way again. */
const LASTING: ErrorCode[] = ['unreadable_file', 'unsupported_format', 'too_large', 'invalid_input'];

function isUntouched(entry: DocumentEntry, { path, size, modifiedMs }: FileOrigin): boolean {
  const { origin } = entry;
  return origin?.kind === 'file' && origin.path === path && origin.size === size && origin.modifiedMs === modifiedMs;
}

/** A file that could not even be opened has no stored input, and granting access does not change its time. */
function failsForGood({ failure, inputBytes }: DocumentEntry): boolean {
  return failure !== undefined && inputBytes !== undefined && LASTING.includes(failure.code);
}

async function bytesOf({ path, size }: FileOrigin): Promise<Uint8Array> {
  if (size > LIMITS.fileBytes) throw tooLarge('fileBytes');
  return readFile(path).catch((cause) => {
    throw unreadable(
      `The file cannot be opened (${messageOf(cause)}). Grant access, or leave it out with --exclude.`,
      cause,
    );
  });
}

async function take(
  { context, run, options }: Intake,
  id: string,
  name: string,
  origin: FileOrigin,
): Promise<Acceptance | undefined> {
  const { documents } = run.collection;
  const over = (current: DocumentEntry, isSame: boolean) =>
    options.force ? origin : originOver(current, origin, isSame);
  const entry = await documents.entry(checkDocumentId(id));
  if (entry && isUntouched(entry, origin)) {
    if (entry.state !== 'failed') {
      return confirm(context, run.collection.name, entry, {
        origin: over(entry, true),
        lexicalOnly: options.lexicalOnly,
      });
    }
    if (failsForGood(entry)) return void run.follow(id);
  }
  const bytes = await bytesOf(origin).catch(failureOf);
  if (bytes instanceof Uint8Array) return run.submit({ id, origin, file: { name, bytes } }, over);
  if (entry) refuseToReplaceRow(entry, origin);
  await documents.reject(id, bytes, entry ? over(entry, false) : origin);
  return void run.follow(id);
}

/** Takes a file that is one document. It is opened only if its size or time has changed. */
export async function takeFile(intake: Intake, name: string, origin: FileOrigin): Promise<void> {
  const { run, met } = intake;
  const id = intake.idOf(name);
  if (met.add(id))
    return run.start({ id, path: origin.path }, Math.min(origin.size, LIMITS.fileBytes), () =>
      take(intake, id, name, origin),
    );
  await run.stored();
  const first = await run.patiently(() => run.collection.documents.entry(id));
  if (!first || !isUntouched(first, origin)) run.fail({ path: origin.path, error: failureOf(duplicateId(id)) });
}
