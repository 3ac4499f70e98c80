import { type Caller, OWNER, type Restriction } from '../core/caller.js';
import { checkDocumentId, noSuchCollection, noSuchDocument } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import type { DocumentEntry, Manifest } from '../core/manifest.js';
import type { RecentReads } from '../core/recent-reads.js';
import type { CollectionStore, Store } from '../core/store.js';
import { DocumentIndex } from '../index/document-index.js';
import { hasCollection } from '../store/collections.js';
import { hasSource, isSourceLost, sourceLost } from '../store/sync-source.js';
import { expedited } from '../store/transitions.js';
import type { InferencePools } from './inference/pools.js';
import type { Reranker } from './reranking/reranker.js';

/** All that the read use cases need beyond their collection. They report problems here, and repair nothing themselves. */
export interface SearchContext {
  /** Facts from the store, kept for about a second. Never holds an access decision. */
  readonly recent: RecentReads;
  readonly store: Pick<Store, 'collections'>;
  inference(): Promise<InferencePools>;
  reranker(): Promise<Reranker>;
  noticeNoModel(error: unknown): void;
  /** A blob that can be made again from the document's text has failed its checksum. */
  onDamagedBlob(collection: CollectionStore, id: string): void;
  /** A reader has opened a document whose stages are still pending. */
  onPendingOpened(collection: CollectionStore, id: string): void;
  /** An earlier release compiled this scope's log trie. */
  onOutdatedLog(collection: CollectionStore, scope: string): void;
}

/** A collection as one caller sees it, for the length of one request. Every way to a document passes through here. */
export class CollectionReader {
  private constructor(
    readonly context: SearchContext,
    readonly collection: CollectionStore,
    readonly restriction: Restriction | undefined,
    private readonly isOwner: boolean,
  ) {}

  static async of(context: SearchContext, collection: CollectionStore, caller: Caller): Promise<CollectionReader> {
    return new CollectionReader(context, collection, await caller.restrictionIn(collection), caller === OWNER);
  }

  /** Remembers a fact about the collection for a moment. It must not depend on the caller. */
  recent<Value>(key: string, read: () => Promise<Value>): Promise<Value> {
    return this.context.recent.get(`${this.collection.name}/${key}`, read);
  }

  /** Tells a mistyped collection name from an empty answer. */
  async checkExists(): Promise<void> {
    const { name } = this.collection;
    if (await this.recent('exists', () => hasCollection(this.context.store, this.collection))) return;
    throw noSuchCollection(name);
  }

  /** The entry as it stands now. Forbidden and missing look the same. */
  async entry(id: string): Promise<DocumentEntry> {
    const entry = await this.collection.documents.entry(checkDocumentId(id));
    // A missing id is asked about too, or a failing or slow access check would tell it from a forbidden one.
    const [readable] = await this.readable([entry ?? { id, generation: 0, state: 'queued' }]);
    if (entry && readable) return readable;
    throw noSuchDocument(this.collection, id);
  }

  async open(id: string): Promise<DocumentIndex> {
    const remembered = await this.collection.documents.recentEntry(checkDocumentId(id));
    const [entry = await this.entry(id)] = remembered?.manifest ? await this.readable([remembered]) : [];
    this.noteOpened(entry);
    if (entry.manifest) return this.indexOf(id, entry.manifest);
    if (entry.state === 'failed') {
      const message = `"${id}" could not be ingested. Its entry in the list of documents says why.`;
      throw new DocqacError('unreadable_file', message);
    }
    throw new DocqacError('still_indexing', `"${id}" is still being indexed. Try again in a moment.`);
  }

  /** The caller's right to read the document must have been checked. */
  noteOpened(entry: DocumentEntry): void {
    if (expedited(entry)) this.context.onPendingOpened(this.collection, entry.id);
  }

  /** Those of the documents that are published and that the caller may read, in the same order. */
  async openAll(ids: readonly string[]): Promise<DocumentIndex[]> {
    const entries = await this.readable(await Promise.all(ids.map((id) => this.collection.documents.recentEntry(id))));
    return entries.flatMap(({ id, manifest }) => (manifest ? this.indexOf(id, manifest) : []));
  }

  /** The caller's right to read the document must have been checked. */
  indexOf(id: string, manifest: Manifest): DocumentIndex {
    return DocumentIndex.stored(this.collection, id, manifest, () => this.context.onDamagedBlob(this.collection, id));
  }

  async readable(entries: readonly (DocumentEntry | undefined)[]): Promise<DocumentEntry[]> {
    const present = entries.filter((entry) => entry !== undefined);
    if (this.restriction) return present.length > 0 ? this.restriction.readable(present) : present;
    // Whatever else Redis has lost, a document's own record says that it mirrors a row.
    const mirror = this.isOwner ? undefined : present.find(({ origin }) => origin?.kind === 'index');
    if (mirror && !(await hasSource(this.collection)) && (await isSourceLost(this.collection, mirror))) {
      throw sourceLost(this.collection.name);
    }
    return present;
  }
}
