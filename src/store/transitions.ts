import { isDeepStrictEqual } from 'node:util';
import type {
  DocumentRecord,
  Edit,
  LexicalResult,
  PackedBlob,
  PackedBlobs,
  SemanticResult,
} from '../core/document-store.js';
import { DocqacError, type Failure } from '../core/errors.js';
import type { Manifest, Origin } from '../core/manifest.js';

/**
 * The life of a document, as pure functions of its record:
 *
 *     accepted ─→ queued ─→ suggestible ─→ ready          removed ─→ deleted ─→ (no record)
 *                   └─→ failed   └─→ parked (suggestible, with a failure)
 *
 * Each returns the next step, or undefined where there is nothing to write.
 */
export interface Step {
  /** Undefined removes the record. */
  record: DocumentRecord | undefined;
  /** Written with the record. Blobs and input that the record no longer names are deleted with it. */
  blobs?: PackedBlobs & { input?: PackedBlob };
}

type Current = DocumentRecord | undefined;

let lastGeneration = 0;

/** A deleted document leaves no counter behind, so generations follow the clock, in microseconds. */
function generationAfter(current: Current): number {
  lastGeneration = Math.max(lastGeneration + 1, (current?.generation ?? 0) + 1, Date.now() * 1000);
  return lastGeneration;
}

/** The fields that a new edit inherits from the previous record. */
function successorOf(id: string, current: Current): Omit<DocumentRecord, 'state'> {
  const { manifest, leftovers, needsRebuild } = current ?? {};
  return { id, generation: generationAfter(current), manifest, leftovers, needsRebuild };
}

export function accepted(id: string, current: Current, { input, origin, lexicalOnly }: Edit): Step | undefined {
  if (input && (input.hash !== current?.digest || current.state === 'failed')) {
    const edit = { origin, lexicalOnly, digest: input.hash, inputBytes: input.bytes.length };
    return {
      record: { ...successorOf(id, current), ...edit, reusable: current?.reusable, state: 'queued' },
      blobs: { input },
    };
  }
  if (!current || current.state === 'deleted') {
    throw new DocqacError('not_found', `The document "${id}" was deleted meanwhile. Ingest it again.`);
  }
  const record = withOrigin(lexicalOnly ? current : withSemanticStage(current), origin);
  return record === current ? undefined : { record };
}

function withOrigin(record: DocumentRecord, origin: Origin | undefined): DocumentRecord {
  if (isDeepStrictEqual(record.origin, origin && JSON.parse(JSON.stringify(origin)))) return record;
  const { manifest } = record;
  return {
    ...record,
    origin,
    manifest: manifest?.generation === record.generation ? { ...manifest, origin } : manifest,
  };
}

function withSemanticStage(record: DocumentRecord): DocumentRecord {
  if (record.state === 'suggestible' && record.failure) return { ...record, failure: undefined };
  if (!record.lexicalOnly) return record;
  return { ...record, lexicalOnly: undefined, state: record.state === 'ready' ? 'suggestible' : record.state };
}

export function rejected(id: string, current: Current, failure: Failure, edit: Omit<Edit, 'input'>): Step {
  return { record: { ...successorOf(id, current), ...edit, failure, state: 'failed' } };
}

export function removed(current: DocumentRecord): Step {
  const leftovers = { searches: true };
  return { record: { id: current.id, generation: generationAfter(current), state: 'deleted', leftovers } };
}

export function retried(current: Current): Step | undefined {
  if (!current?.failure) return undefined;
  if (current.state === 'suggestible') return { record: { ...current, failure: undefined } };
  return current.inputBytes === undefined ? undefined : { record: { ...current, failure: undefined, state: 'queued' } };
}

export function rebuildRequested(current: Current): Step | undefined {
  if (!current?.manifest || current.needsRebuild || current.failure?.code === 'damaged_data') return undefined;
  return { record: { ...current, needsRebuild: true } };
}

/** Whether the lexical or the semantic stage of the last edit is still to run. A scan waits for OCR first. */
export const awaitsStage = ({ state, needsOcr, failure }: DocumentRecord): boolean =>
  state === 'queued' ? !needsOcr : state === 'suggestible' && !failure;

export function expedited(current: Current): Step | undefined {
  return current && awaitsStage(current) && !current.isUrgent ? { record: { ...current, isUrgent: true } } : undefined;
}

/** Whether the job that started from `from` still has its work to do. */
function isStillWanted(current: Current, from: DocumentRecord): current is DocumentRecord {
  if (current?.generation !== from.generation) return false;
  if (from.state === 'queued') return current.state === 'queued';
  if (from.needsRebuild) return current.needsRebuild === true && current.state !== 'queued';
  return current.state === 'suggestible' && current.manifest?.blobs.chunks === from.manifest?.blobs.chunks;
}

function hashesOf(blobs: PackedBlobs): Manifest['blobs'] {
  return Object.fromEntries(Object.entries(blobs).map(([name, { hash }]) => [name, hash]));
}

export function deferredToOcr(current: Current, from: DocumentRecord): Step | undefined {
  return isStillWanted(current, from) ? { record: { ...current, needsOcr: true } } : undefined;
}

/** An edit may follow one that was never embedded. A rebuild does not keep those older blobs, which may be the lost ones. */
function reusableOf({ manifest, state, reusable }: DocumentRecord): DocumentRecord['reusable'] {
  const { vectors, mentions } = manifest?.blobs ?? {};
  if (vectors && mentions) return { vectors, mentions };
  return state === 'queued' ? reusable : undefined;
}

export function lexicalPublished(current: Current, from: DocumentRecord, result: LexicalResult): Step | undefined {
  if (!isStillWanted(current, from)) return undefined;
  // A rebuild remakes the version that serves, which may be older than a failed edit.
  const { generation, origin } = (current.state !== 'queued' && current.manifest) || current;
  const original = current.state !== 'queued' && current.manifest?.blobs.original;
  const blobs = { ...(original && { original }), ...hashesOf(result.blobs) };
  const manifest: Manifest = { ...result, generation, origin, stage: 'lexical', blobs };
  const record = { ...current, manifest, needsRebuild: undefined, leftovers: current.leftovers ?? {} };
  // A failed edit stays failed. A successful rebuild clears only the failure of an earlier rebuild.
  if (generation !== current.generation) return { record, blobs: result.blobs };
  const next = current.lexicalOnly
    ? ({ state: 'ready', isUrgent: undefined, reusable: undefined } as const)
    : ({ state: 'suggestible', reusable: reusableOf(current) } as const);
  return {
    record: { ...record, ...next, failure: undefined, inputBytes: undefined, needsOcr: undefined },
    blobs: result.blobs,
  };
}

export function semanticPublished(current: Current, from: DocumentRecord, result: SemanticResult): Step | undefined {
  if (!isStillWanted(current, from) || !current.manifest) return undefined;
  const manifest: Manifest = {
    ...current.manifest,
    stage: 'semantic',
    blobs: { ...current.manifest.blobs, ...hashesOf(result.blobs) },
    models: { ...current.manifest.models, embedder: result.embedder },
  };
  // The collection index takes the phrases that this stage has ranked again.
  const leftovers = result.blobs.trie ? (current.leftovers ?? {}) : current.leftovers;
  return {
    record: {
      ...current,
      manifest,
      leftovers,
      state: 'ready',
      failure: undefined,
      isUrgent: undefined,
      reusable: undefined,
    },
    blobs: result.blobs,
  };
}

export function failed(
  current: Current,
  from: DocumentRecord,
  failure: Failure,
  keepsInput: boolean,
): Step | undefined {
  if (!isStillWanted(current, from)) return undefined;
  // What an edit has removed must not outlive it in vectors that no stage will come for.
  const record = { ...current, failure, reusable: undefined };
  if (from.state === 'queued') {
    return {
      record: { ...record, state: 'failed', inputBytes: keepsInput ? current.inputBytes : undefined },
    };
  }
  if (from.needsRebuild) return { record: { ...record, state: 'failed', needsRebuild: undefined } };
  return { record };
}

/** Marks a document whose text is lost as failed, so that even the same input or row replaces it. */
export function textLost(current: DocumentRecord): Step | undefined {
  if (current.state === 'failed' && current.failure?.code === 'damaged_data') return undefined;
  const failure: Failure = { code: 'damaged_data', message: 'Redis has lost its text. Ingest or sync it again.' };
  const origin = current.origin?.kind === 'index' ? { ...current.origin, version: '' } : current.origin;
  return {
    record: {
      ...current,
      origin,
      failure,
      state: 'failed',
      inputBytes: undefined,
      needsRebuild: undefined,
      reusable: undefined,
    },
  };
}

/** Equal for two records of a document only if the collection index should hold the same for both. */
export function indexedVersionOf(record: Current): string {
  const { manifest, leftovers } = record ?? {};
  return JSON.stringify([manifest?.generation, manifest?.blobs.trie, leftovers?.searches && record?.generation]);
}

export function leftoversCleared(current: Current, from: DocumentRecord): Step | undefined {
  if (!current || indexedVersionOf(current) !== indexedVersionOf(from)) return undefined;
  return { record: current.state === 'deleted' ? undefined : { ...current, leftovers: undefined } };
}
