import type { DocumentRecord, Mark, Tally } from '../core/document-store.js';
import { DocqacError, refuseNewerFormat } from '../core/errors.js';
import { asBuffer, type Commit, type SetChange } from '../infra/backend.js';
import { VALUE_FORMAT } from './format.js';
import type { Step } from './transitions.js';

export const recordKey = (id: string): string => `record:${id}`;

/** A blob is replaced in the same step as the manifest that names it, so none can be orphaned. */
export const blobKey = (id: string, name: string): string => `${name}:${id}`;

export function decodeRecord(id: string, bytes: Uint8Array): DocumentRecord {
  let stored: [format: number, record: DocumentRecord];
  try {
    stored = JSON.parse(asBuffer(bytes).toString());
  } catch (cause) {
    throw new DocqacError('damaged_data', `The record of "${id}" is damaged. Restore the data from an export.`, {
      cause,
    });
  }
  refuseNewerFormat(`The document "${id}"`, stored[0], VALUE_FORMAT);
  return stored[1];
}

export const MARKS: Record<Mark, (record: DocumentRecord) => boolean> = {
  stored: ({ state }) => state !== 'deleted',
  lexical: ({ state, needsOcr, needsRebuild }) => (state === 'queued' ? !needsOcr : needsRebuild === true),
  read: ({ state, needsOcr }) => state === 'queued' && needsOcr === true,
  semantic: ({ state, failure }) => state === 'suggestible' && !failure,
  untidy: ({ leftovers }) => leftovers !== undefined,
  parked: ({ state, failure }) => state === 'suggestible' && failure !== undefined,
  partial: ({ manifest }) => manifest?.leftOut !== undefined,
  failed: ({ state }) => state === 'failed',
};

export const GAUGES = {
  ...MARKS,
  queued: ({ state }) => state === 'queued',
  ready: ({ state }) => state === 'ready',
  queuedBytes: ({ state, needsOcr, inputBytes = 0 }) => (state === 'queued' && !needsOcr ? inputBytes : 0),
} satisfies Partial<Record<keyof Tally, (record: DocumentRecord) => number | boolean>>;

export const COUNTERS = [...Object.keys(GAUGES), 'accepted', 'indexed', 'embedded', 'displaced'] as (keyof Tally)[];

export function blobNamesOf(record: DocumentRecord | undefined): string[] {
  return [...Object.keys(record?.manifest?.blobs ?? {}), ...(record?.inputBytes === undefined ? [] : ['input'])];
}

function isDisplaced(before: DocumentRecord | undefined, after: DocumentRecord | undefined): boolean {
  if (before?.origin?.kind !== 'record') return false;
  return after?.failure !== undefined || JSON.stringify(after?.origin) !== JSON.stringify(before.origin);
}

/** Everything that must change together with a record: its blobs, its marks and the partition's counters. */
export function commitOf(id: string, before: DocumentRecord | undefined, { record, blobs = {} }: Step): Commit {
  const increment: Record<string, number> = {};
  const sets: SetChange[] = [];
  for (const [name, measure] of Object.entries(GAUGES)) {
    const change = Number(record ? measure(record) : 0) - Number(before ? measure(before) : 0);
    if (change === 0) continue;
    increment[name] = change;
    if (name in MARKS) sets.push(change > 0 ? { name, add: [id] } : { name, remove: [id] });
  }
  if (blobs.input) increment.accepted = 1;
  if (blobs.content) increment.indexed = 1;
  if (blobs.vectors) increment.embedded = 1;
  if (isDisplaced(before, record)) increment.displaced = 1;

  const kept = blobNamesOf(record);
  const gone = blobNamesOf(before).flatMap((name) => (kept.includes(name) ? [] : [blobKey(id, name)]));
  const set = Object.entries(blobs).map(([name, { bytes }]) => [blobKey(id, name), bytes] as const);
  if (record) set.push([recordKey(id), Buffer.from(JSON.stringify([VALUE_FORMAT, record]))]);
  else gone.push(recordKey(id));
  return { delete: gone, set, sets, increment };
}
