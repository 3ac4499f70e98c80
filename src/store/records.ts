import type { DocumentRecord, Mark, PackedBlob, Tally } from '../core/document-store.js';
import { DocqacError, refuseNewerFormat } from '../core/errors.js';
import { asBuffer, type Commit, type SetChange } from '../infra/backend.js';
import { type Bundle, keepOnly } from './blobs/bundles.js';
import { memberOf, UNUSED } from './blobs/ledger.js';
import { RECORD_FORMAT } from './format.js';
import { awaitsStage, type Step } from './transitions.js';

export const recordKey = (id: string): string => `record:${id}`;

/** A blob in the store itself is replaced in the same step as the manifest that names it, so none can be orphaned. */
export const blobKey = (id: string, name: string): string => `${name}:${id}`;

export interface StoredRecord {
  /** What a swap expects to find. */
  value: Uint8Array | undefined;
  record: DocumentRecord | undefined;
  /** Where its blobs are. One that no bundle has is in the store itself. */
  bundles: Bundle[];
}

export function decodeStored(id: string, value: Uint8Array | undefined): StoredRecord {
  if (!value) return { value, record: undefined, bundles: [] };
  let stored: [format: number, record: DocumentRecord, bundles?: Bundle[]];
  try {
    stored = JSON.parse(asBuffer(value).toString());
  } catch (cause) {
    throw new DocqacError('damaged_data', `The record of "${id}" is damaged. Restore the data from an export.`, {
      cause,
    });
  }
  refuseNewerFormat(`The document "${id}"`, stored[0], RECORD_FORMAT.bundled);
  return { value, record: stored[1], bundles: stored[2] ?? [] };
}

function encodeStored(record: DocumentRecord, bundles: Bundle[]): Buffer {
  const stored = bundles.length > 0 ? [RECORD_FORMAT.bundled, record, bundles] : [RECORD_FORMAT.plain, record];
  return Buffer.from(JSON.stringify(stored));
}

export const MARKS: Record<Mark, (record: DocumentRecord) => boolean> = {
  stored: ({ state }) => state !== 'deleted',
  lexical: ({ state, needsOcr, needsRebuild }) => (state === 'queued' ? !needsOcr : needsRebuild === true),
  read: ({ state, needsOcr }) => state === 'queued' && needsOcr === true,
  semantic: ({ state, failure }) => state === 'suggestible' && !failure,
  urgent: (record) => record.isUrgent === true && awaitsStage(record),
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

/** By name, every blob that the record needs, its queued input included. */
export function blobHashesOf(record: DocumentRecord | undefined): Record<string, string> {
  return {
    ...record?.reusable,
    ...record?.manifest?.blobs,
    ...(record?.inputBytes !== undefined && { input: record.digest }),
  };
}

export const blobNamesOf = (record: DocumentRecord | undefined): string[] => Object.keys(blobHashesOf(record));

function isDisplaced(before: DocumentRecord | undefined, after: DocumentRecord | undefined): boolean {
  if (before?.origin?.kind !== 'record') return false;
  return after?.failure !== undefined || JSON.stringify(after?.origin) !== JSON.stringify(before.origin);
}

/**
 * Everything that must change together with a record: its blobs, its marks, the ledger and the partition's counters.
 * `bundle` holds the step's blobs, where they are stored already. `isCopy`: they are not new, but have changed place.
 */
export function commitOf(
  id: string,
  { value, record: before, bundles }: StoredRecord,
  { record, blobs = {} }: Step,
  { bundle, isCopy }: { bundle?: Bundle; isCopy?: boolean } = {},
): Commit {
  const increment: Record<string, number> = {};
  const sets: SetChange[] = [];
  for (const [name, measure] of Object.entries(GAUGES)) {
    const change = Number(record ? measure(record) : 0) - Number(before ? measure(before) : 0);
    if (change === 0) continue;
    increment[name] = change;
    if (name in MARKS) sets.push(change > 0 ? { name, add: [id] } : { name, remove: [id] });
  }
  if (blobs.input && !isCopy) increment.accepted = 1;
  if (blobs.content && !isCopy) increment.indexed = 1;
  if (blobs.vectors && !isCopy) increment.embedded = 1;
  if (isDisplaced(before, record) && !isCopy) increment.displaced = 1;

  const untouched = blobNamesOf(record).filter((name) => !(name in blobs));
  const { kept, released } = keepOnly(bundles, untouched);
  if (released.length > 0) sets.push({ name: UNUSED, add: released.map((each) => memberOf(id, each)) });
  const inStore = bundle ? {} : blobs;
  const gone = blobNamesOf(before).flatMap((name) =>
    untouched.includes(name) || name in inStore ? [] : [blobKey(id, name)],
  );
  const set = Object.entries<PackedBlob>(inStore).map(([name, { bytes }]) => [blobKey(id, name), bytes] as const);
  if (record) set.push([recordKey(id), encodeStored(record, bundle ? [...kept, bundle] : kept)]);
  else gone.push(recordKey(id));
  return { expect: { key: recordKey(id), value }, delete: gone, set, sets, increment };
}
