import { createWriteStream, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Document, noSuchCollection } from '../../core/document.js';
import type { DocumentStore } from '../../core/document-store.js';
import { DocqacError, failureOf, hasCode, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { DocumentEntry, Origin } from '../../core/manifest.js';
import type { Rules } from '../../core/rules-wire.js';
import type { CollectionStore, Store } from '../../core/store.js';
import type { QueryRecord } from '../../core/wire.js';
import { decodeContent } from '../../index/content.js';
import { asBuffer } from '../../infra/backend.js';
import { exportSearches } from '../../query-log/transfer.js';
import { blockedTerms } from '../../store/blocked-terms.js';
import { hasCollection } from '../../store/collections.js';
import { readRules } from '../../store/rules.js';
import { fetchBlob, openBlob } from '../../store/stored-blob.js';
import { isProtected, readSource, type SyncSource, sourceLost } from '../../store/sync-source.js';
import type { InputFailure } from '../ingest-run.js';
import { decodeInput } from '../input.js';
import { findLosses } from '../losses.js';
import type { ExportFrame } from '../readers/records/export-end.js';

/** Format 2 may hold a sync source that joins rows. Other exports stay format 1, which 0.1.0 reads too. */
export const EXPORT_FORMAT = 2;

/** The `docqac` field, which every line of an export has. The rest of a line is a plain document or search. */
export interface ExportNote extends ExportFrame {
  format: number;
  /** On every line, so that no part of the file can be made public by being cut from the rest. */
  isProtected?: boolean;
  /** On the first line. */
  collection?: { source?: SyncSource; blocklist?: string[]; rules?: Rules };
  origin?: Origin;
  /** In place of the text, for a file that no worker has read yet. */
  file?: { name: string; mediaType?: string; base64: string };
}

type Line = Partial<Document & QueryRecord> & { docqac: Omit<ExportNote, 'format'> };

const ENTRIES_PER_PAGE = 200;

/** The last accepted edit if it is still queued, else the version that serves, else input that is kept for a retry. */
async function lineOf(documents: DocumentStore, entry: DocumentEntry): Promise<Line | undefined> {
  const { id, manifest, state } = entry;
  if (manifest && state !== 'queued') {
    const content = openBlob(await fetchBlob(documents, entry, 'content'));
    return { ...decodeContent(content), docqac: { origin: manifest.origin } };
  }
  if (entry.inputBytes === undefined) return undefined;
  const input = decodeInput(openBlob(await fetchBlob(documents, entry, 'input')));
  if ('document' in input) return { id, ...input.document, docqac: { origin: entry.origin } };
  const { bytes, metadata, ...file } = input.file;
  return { id, metadata, docqac: { file: { ...file, base64: asBuffer(bytes).toString('base64') } } };
}

/** A blob also looks damaged if the document changed after its entry was read, so that case is read again. */
async function currentLineOf(documents: DocumentStore, entry: DocumentEntry): Promise<Line | undefined> {
  try {
    return await lineOf(documents, entry);
  } catch (error) {
    const now = await documents.entry(entry.id);
    if (!hasCode(error, 'damaged_data') || (now?.generation === entry.generation && now.state === entry.state))
      throw error;
    return now && currentLineOf(documents, now);
  }
}

/** A collection as JSON Lines: its settings, its documents, its searches, then a line that counts the others. */
async function* exportCollection(
  store: Store,
  collection: CollectionStore,
  onFailure: (failure: InputFailure) => void,
): AsyncGenerator<string> {
  const source = await readSource(collection);
  const losses = await findLosses(store, collection.name, { verify: true });
  if (!source && (losses?.isSourceLost || (await isProtected(collection)))) throw sourceLost(collection.name);
  const format = source?.fields.parent === undefined ? 1 : EXPORT_FORMAT;
  const common = { format, isProtected: source?.isPublic === false || undefined };
  const written = (line: Line): string => `${JSON.stringify({ ...line, docqac: { ...common, ...line.docqac } })}\n`;
  const end = { lines: 1, faults: 0 };
  if (losses?.isMiscounted) {
    const message = "Redis has lost parts of the collection's lists, so documents may be missing. See docqac status.";
    end.faults++;
    onFailure({ id: collection.name, error: { code: 'damaged_data', message } });
  }

  yield written({
    docqac: {
      hasEnd: true,
      collection: { source, blocklist: await blockedTerms(collection), rules: await readRules(collection) },
    },
  });
  for await (const entries of collection.documents.entries(ENTRIES_PER_PAGE)) {
    for (const entry of entries) {
      try {
        const line = await currentLineOf(collection.documents, entry);
        if (!line) continue;
        yield checkLength(written(line));
        end.lines++;
      } catch (error) {
        if (!(error instanceof DocqacError) || error.retryable) throw error;
        end.faults++;
        onFailure({ id: entry.id, error: failureOf(error) });
      }
    }
  }
  for await (const search of exportSearches(collection)) {
    yield written({ ...search, docqac: {} });
    end.lines++;
  }
  // Release 0.1.0 passes over a line with empty settings, so it can still restore this export.
  yield written({ docqac: { end, collection: {} } });
}

function checkLength(line: string): string {
  if (Buffer.byteLength(line) <= LIMITS.recordBytes) return line;
  throw new DocqacError('too_large', 'It is too long for one line of an export. Ingest it again from its own file.');
}

/** A file is readable by its owner alone, and replaces an earlier export only once it is whole. */
export async function exportTo(
  target: string | Writable,
  store: Store,
  name: string,
  onFailure: (failure: InputFailure) => void,
): Promise<void> {
  const collection = store.collection(name);
  // Redis may have evicted the list of collections, and what is left of the documents must still be exported.
  const isListed = await hasCollection(store, collection);
  if (!isListed && (await collection.documents.ids({ limit: 1 })).ids.length === 0) throw noSuchCollection(name);
  const lines = exportCollection(store, collection, onFailure);
  if (typeof target !== 'string') return pipeline(lines, target, { end: false });
  // A pipe or a device must not be replaced by a file.
  if (statSync(target, { throwIfNoEntry: false })?.isFile() === false)
    return pipeline(lines, createWriteStream(target));
  const partial = `${target}.${process.pid}.partial`;
  try {
    await pipeline(lines, createWriteStream(partial, { mode: 0o600, flush: true }));
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true });
    if (cause instanceof DocqacError) throw cause;
    throw new DocqacError('invalid_input', `Cannot write ${target} (${messageOf(cause)}). Name another file.`, {
      cause,
    });
  }
}
