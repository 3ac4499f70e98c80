import { isDeepStrictEqual } from 'node:util';
import { checkDocument, checkDocumentId } from '../../core/document.js';
import { DocqacError, type Failure, failureOf, refuseNewerFormat } from '../../core/errors.js';
import type { Origin, RecordOrigin } from '../../core/manifest.js';
import { checkMetadata } from '../../core/metadata.js';
import type { CollectionStore } from '../../core/store.js';
import { changeBlocklist } from '../../store/blocked-terms.js';
import { wasNamed } from '../../store/replace-policy.js';
import { changeRules } from '../../store/rules.js';
import { readSource, type SyncSource, writeSource } from '../../store/sync-source.js';
import { EXPORT_FORMAT, type ExportNote } from '../backup/export.js';
import { isInputFault } from '../ingest-run.js';
import type { readRecords } from '../readers/records.js';
import type { Submission } from '../submit.js';

const refusal = (message: string): DocqacError => new DocqacError('conflict', message);

function isOrigin(origin: Origin | undefined): origin is Origin {
  if (origin?.kind === 'index') return Array.isArray(origin.fields) && typeof origin.index === 'string';
  return (
    (origin?.kind === 'file' || origin?.kind === 'record') &&
    [origin.root, origin.path].every((path) => typeof path === 'string')
  );
}

type Read = ReturnType<typeof readRecords> extends AsyncIterable<infer Each> ? Each : never;

/** Turns one stream's records into submissions. Lines of an export also bring back their origins and their protection. */
export class SubmissionReader {
  /** How many logged searches an export held. Only `queries import` reads them. */
  searches = 0;
  readonly #collection: CollectionStore;
  readonly #origin: RecordOrigin | undefined;
  /** False for a file found in a folder, which may set neither the collection's access rules nor documents' origins. */
  readonly #isTrusted: boolean;
  #source: Promise<SyncSource | undefined> | undefined;

  constructor(collection: CollectionStore, origin?: RecordOrigin) {
    this.#collection = collection;
    this.#origin = origin;
    this.#isTrusted = !origin || wasNamed(origin);
  }

  /** The record's submission or its error. Undefined for a line that holds no document. */
  async submissionOf(record: Read): Promise<Submission | { error: Failure } | undefined> {
    if ('error' in record) return { error: record.error };
    if ('document' in record) return { id: record.document.id, document: record.document, origin: this.#origin };
    return this.#restore(record.exported).catch((error) => {
      if (!isInputFault(error)) throw error;
      return { error: failureOf(error) };
    });
  }

  async #restore(line: Record<string, unknown>): Promise<Submission | undefined> {
    const note = line.docqac as ExportNote;
    refuseNewerFormat('The export', note.format, EXPORT_FORMAT);
    if (note.collection) return void (await this.#restoreCollection(note.collection));
    if ('query' in line) return void this.searches++;
    this.#source ??= readSource(this.#collection);
    const source = await this.#source;
    if (note.isProtected && source?.isPublic !== false) {
      throw refusal(
        'It comes from a protected collection, and would be public here. Ingest the whole export into an empty collection.',
      );
    }
    const id = checkDocumentId(line.id);
    const stated = isOrigin(note.origin) && (source || note.origin.kind !== 'index') ? note.origin : undefined;
    if (!note.file) return { id, origin: this.#isTrusted ? stated : this.#origin, document: checkDocument(line) };
    // The origin is dropped. Otherwise, if these bytes failed, `retry` would open any path that the line named.
    const { name, mediaType, base64 } = note.file;
    const metadata = checkMetadata(line.metadata, id);
    return { id, file: { name: String(name), mediaType, metadata, bytes: Buffer.from(String(base64), 'base64') } };
  }

  async #restoreCollection({ source, blocklist, rules }: NonNullable<ExportNote['collection']>): Promise<void> {
    await this.#restoreSource(source);
    if (!this.#isTrusted) return;
    if (rules?.synonyms?.length || rules?.pins?.length) await changeRules(this.#collection, { add: rules });
    if (Array.isArray(blocklist) && blocklist.length > 0)
      await changeBlocklist(this.#collection, { add: blocklist.map(String) });
  }

  async #restoreSource(source: SyncSource | undefined): Promise<void> {
    const current = await readSource(this.#collection);
    if (!source || isDeepStrictEqual(source, current)) return;
    const isEmpty = !current && (await this.#collection.documents.tally()).stored === 0;
    if (isEmpty && this.#isTrusted) {
      await writeSource(this.#collection, source);
      this.#source = undefined;
    } else if (!source.isPublic && !isDeepStrictEqual(source.cluster, current?.cluster)) {
      // Another cluster's rules would decide who reads these rows.
      this.#source = Promise.resolve(undefined);
      throw refusal('The export is of a protected collection. Name the file itself, and an empty collection.');
    }
  }
}
