import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Edit } from '../core/document-store.js';
import { DocqacError } from '../core/errors.js';
import type { DocumentEntry, FileOrigin, Origin, RecordOrigin } from '../core/manifest.js';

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

/** Records have their own ids, so a named record file may update documents from the API or from named files beside it. */
function isUpdateByRecord(theirs: DiskOrigin | undefined, mine: DiskOrigin): boolean {
  if (mine.kind !== 'record' || !wasNamed(mine)) return false;
  return !theirs || (theirs.kind === 'record' && wasNamed(theirs) && dirname(theirs.path) === dirname(mine.path));
}

/** Refuses to overwrite another source's text. Equal text stays with the source that had it. */
function originWithinSource(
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

/** The origin that a document has after an edit. Throws `conflict` where the edit's policy forbids replacing it. */
export function applyReplacePolicy(
  current: DocumentEntry | undefined,
  { origin, policy }: Edit,
  isSameInput: boolean,
): Origin | undefined {
  if (!current) return origin;
  // Access to a synced document is decided by its row, so other text must never take its place.
  if (current.origin?.kind === 'index' && origin?.kind !== 'index') {
    const message = `The document "${current.id}" mirrors a row of the index ${current.origin.index}. Change it there, or use another id.`;
    throw new DocqacError('conflict', message);
  }
  const { replaces = 'any', keptFiles } = policy ?? {};
  if (replaces === 'none' || (isOnDisk(current.origin) && keptFiles?.has(current.origin.path))) {
    if (isSameInput) return current.origin;
    throw duplicateId(current.id);
  }
  if (replaces === 'synced' && current.origin?.kind !== 'index') {
    throw new DocqacError('conflict', 'A document that came from no index has this id. Delete it to sync the row.');
  }
  return replaces === 'same-source' && origin?.kind !== 'index'
    ? originWithinSource(current, origin, isSameInput)
    : origin;
}
