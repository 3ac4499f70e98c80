import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { DocqacError } from '../../core/errors.js';
import type { DocumentEntry, FileOrigin, Origin, RecordOrigin } from '../../core/manifest.js';

export type DiskOrigin = FileOrigin | RecordOrigin;

export const isOnDisk = (origin: Origin | undefined): origin is DiskOrigin =>
  origin?.kind === 'file' || origin?.kind === 'record';

/** The file was named itself, not found in a folder. */
export const wasNamed = ({ root, path }: DiskOrigin): boolean => root === path;

function isSamePlace(a: string, b: string): boolean {
  try {
    return a === b || realpathSync.native(a) === realpathSync.native(b);
  } catch {
    return false;
  }
}

/** Records carry ids of their own, so a file of them that is named updates its neighbours' and the API's documents. */
function isUpdateByRecord(theirs: DiskOrigin | undefined, mine: DiskOrigin): boolean {
  if (mine.kind !== 'record' || !wasNamed(mine)) return false;
  return !theirs || (theirs.kind === 'record' && wasNamed(theirs) && dirname(theirs.path) === dirname(mine.path));
}

/**
 * The origin that a document gets when input from `mine` meets its id. It throws where that would overwrite another
 * source's text, and leaves equal text with the source that had it.
 */
export function originOver(
  current: DocumentEntry,
  mine: DiskOrigin | undefined,
  isSameInput: boolean,
): Origin | undefined {
  const theirs = isOnDisk(current.origin) ? current.origin : undefined;
  if (!mine && !theirs) return undefined;
  // Naming one file of a folder does not take it out of that folder's next prune.
  if (mine && theirs && isSamePlace(theirs.path, mine.path))
    return wasNamed(mine) ? { ...mine, root: theirs.root } : mine;
  if (mine && (theirs?.root === mine.root || isUpdateByRecord(theirs, mine))) return mine;
  if (isSameInput) return theirs ?? mine;
  const owner = theirs ? `came from ${theirs.path}` : 'was written through the API';
  const message = `The document "${current.id}" ${owner}. Keep both with --id-prefix, or replace it with --force.`;
  throw new DocqacError('conflict', message);
}

export function duplicateId(id: string): DocqacError {
  const remedy = 'Give each its own id, or ingest the sources one by one with --id-prefix.';
  return new DocqacError(
    'conflict',
    `The id "${id}" came earlier in this run, with other content, which is kept. ${remedy}`,
  );
}

/** An id that comes twice in one run keeps what came first. */
export function originOfRepeat(first: DocumentEntry, isSameInput: boolean): Origin | undefined {
  if (isSameInput) return first.origin;
  throw duplicateId(first.id);
}
