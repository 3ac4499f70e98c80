import type { BlobName, Manifest, PublishedDocument } from '../../core/manifest.js';
import type { Reporter } from '../../core/progress.js';
import type { Candidate, Tries } from '../../decoder/candidate.js';
import type { GuidedRequest } from '../../decoder/guided/guided-decoder.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { ContextRequest } from '../../rag/context.js';

export type InferenceRequest = GuidedRequest & ContextRequest;

/** Counts what the model computed. Cache hits are left out. */
export type Work = Record<'encodings' | 'passes' | 'nodes', number>;

export const noWork = (): Work => ({ encodings: 0, passes: 0, nodes: 0 });

export type Structure = 'content' | 'positions' | 'documentLog' | 'globalLog';

/** A request as it crosses to the child. Bytes stay behind under a key, and cross only if the child lacks them. */
export interface Job extends Pick<GuidedRequest, 'prefix' | 'size' | 'candidates'> {
  id: number;
  /** The open document, then those that may be related. */
  documents: { id: string; manifest: Manifest }[];
  tries?: Pick<Tries, 'language' | 'isProtected'> & { keys: Partial<Record<Structure, string>> };
}

export interface Outcome {
  candidates: Candidate[];
  work: Work;
}

export interface ChildFunctions {
  /** `built` means that the child had to build the graphs, and should be restarted to free that memory. */
  load(settings: Settings, mayRestart: boolean): Promise<'ready' | 'built'>;
  /** With `looksAhead`, the child then prepares for the reader's next word until another job comes. */
  complete(job: Job, looksAhead: boolean): Promise<Outcome>;
}

export interface ParentFunctions extends Reporter {
  blob(job: number, document: number, name: BlobName): Promise<Uint8Array>;
  structure(job: number, name: Structure): Uint8Array;
}

const logKeys = new WeakMap<object, string>();
let logsSeen = 0;

function keyOfLog(log: object | undefined): string | undefined {
  if (log && !logKeys.has(log)) logKeys.set(log, `log ${logsSeen++}`);
  return log && logKeys.get(log);
}

export function documentsOf({ document, related }: InferenceRequest): PublishedDocument[] {
  return document ? [document, ...related] : [];
}

export function jobOf(id: number, request: InferenceRequest): Job {
  const { prefix, size, candidates, document, tries } = request;
  const documents = documentsOf(request).map(({ id, manifest }) => ({
    id,
    manifest: { ...manifest, origin: undefined },
  }));
  if (!document || !tries) return { id, prefix, size, candidates, documents };
  const keys = { documentLog: keyOfLog(tries.documentLog), globalLog: keyOfLog(tries.globalLog) };
  const { language, isProtected } = tries;
  return { id, prefix, size, candidates, documents, tries: { keys, language, isProtected } };
}
