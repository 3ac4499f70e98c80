import { type Caller, OWNER } from '../core/caller.js';
import type { DropResponse } from '../core/collections-wire.js';
import type { Document } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import type { Insights, InsightsRequest } from '../core/insights-wire.js';
import { LIMITS } from '../core/limits.js';
import type { Rules, RulesChange, SomeRules } from '../core/rules-wire.js';
import type { CollectionStore } from '../core/store.js';
import type {
  DocumentListResponse,
  DocumentResponse,
  DocumentSummary,
  ListRequest,
  MatchesResponse,
  PassagesRequest,
  PassagesResponse,
  Search,
  SearchRequest,
  SearchResponse,
  SuggestRequest,
  SuggestResponse,
} from '../core/wire.js';
import { DocumentReplaced } from '../index/document-index.js';
import type { DocumentFile, PutOptions } from '../ingest/edits.js';
import type { IngestOptions, IngestReport } from '../ingest/files/ingest-paths.js';
import type { ReindexOptions, ReindexReport } from '../ingest/reindex.js';
import type { SyncOptions } from '../ingest/sync/options.js';
import type { SyncResult } from '../ingest/sync/sync-index.js';
import { CollectionReader } from '../search/collection-reader.js';
import { IndexIncomplete } from '../search/collection-view.js';
import { getDocument, getFile, listDocuments, summaryOf } from '../search/documents.js';
import { findMatches, findPassages } from '../search/passages.js';
import { suggest } from '../search/suggest.js';
import type { SuggestOptions } from '../search/suggest-options.js';
import { type BlocklistChange, blockedTerms, changeBlocklist } from '../store/blocked-terms.js';
import { changeRules, readRules, replaceRules } from '../store/rules.js';
import { SegmentUnreadable } from '../store/segments.js';
import type { Engine } from './engine.js';
import type { ImportReport, QueryLog } from './searches.js';

const READ_ATTEMPTS = 5;

/**
 * Everything that one caller can do with one collection. The library, the commands and the HTTP routes all go
 * through it. What writes is loaded on first use, so that a process that only suggests starts quickly.
 */
export class Collection {
  readonly #engine: Engine;
  readonly #store: CollectionStore;
  readonly #caller: Caller;

  constructor(engine: Engine, name: string, caller: Caller = OWNER) {
    this.#engine = engine;
    this.#store = engine.store.collection(name);
    this.#caller = caller;
  }

  /** The queries that the reader most likely means, best first. */
  async suggest(request: SuggestRequest, options: SuggestOptions = {}): Promise<SuggestResponse> {
    const startMs = performance.now();
    const { suggestions, mode } = await this.#read((reader) => suggest(reader, request, options));
    return { suggestions, mode, tookMs: Math.round((performance.now() - startMs) * 1000) / 1000 };
  }

  /** Where a query leads, best first. */
  async passages(request: PassagesRequest, options: SuggestOptions = {}): Promise<PassagesResponse> {
    const { document } = request;
    if (document !== undefined) return this.#read((reader) => findPassages(reader, document, request, options));
    const { searchPassages } = await import('../search/search.js');
    return this.#read((reader) => searchPassages(reader, request, options));
  }

  /** The documents that match a query, best first, with their best passages. */
  async search(request: SearchRequest, options: SuggestOptions = {}): Promise<SearchResponse> {
    const { search } = await import('../search/search.js');
    return this.#read((reader) => search(reader, request, options));
  }

  async matches({ query, document }: { query: string; document: string }): Promise<MatchesResponse> {
    return this.#read((reader) => findMatches(reader, query, document));
  }

  /** With `text: false`, only what the list gives. */
  get(id: string, { text }: { text?: boolean } = {}): Promise<DocumentResponse> {
    return this.#read((reader) => getDocument(reader, id, this.#caller, text));
  }

  /** The PDF that a document was read from, where it has a `fileVersion`. Do not change the bytes. */
  file(id: string, { version }: { version?: string } = {}): Promise<Uint8Array> {
    return this.#read((reader) => getFile(reader, id, version));
  }

  list(page: ListRequest = {}): Promise<DocumentListResponse> {
    return this.#read((reader) => listDocuments(reader, page, this.#caller));
  }

  /** Records a search that was made; never call it for a keystroke. It is suggested once three users have made it. */
  async logSearch(search: Search): Promise<void> {
    const { logSearch } = await import('./searches.js');
    const results = search.results ?? (await this.#countResults(search));
    if (await this.#read((reader) => logSearch(reader, { ...search, results }, this.#caller)))
      this.#engine.compileTimer.request(this.#store);
  }

  /** What was searched for in a period, what found nothing, and how suggestions helped. */
  insights(request: InsightsRequest = {}): Promise<Insights> {
    return this.#administer(async () => {
      const { readInsights } = await import('../query-log/insights.js');
      await this.#read((reader) => reader.checkExists());
      return readInsights(this.#store, request);
    });
  }

  /** The queries of `insights` as CSV that is safe to open in a spreadsheet. By default it lists as many as it may. */
  async insightsCsv({ size = LIMITS.insightQueries, ...period }: InsightsRequest = {}): Promise<string> {
    const { insightsCsv } = await import('../query-log/insights-csv.js');
    return insightsCsv(await this.insights({ ...period, size }));
  }

  /** Adds or replaces a document. */
  put(input: Document | DocumentFile, options: PutOptions = {}): Promise<DocumentSummary> {
    return this.#administer(async () => {
      const { putDocument } = await import('../ingest/edits.js');
      return summaryOf(await putDocument(this.#engine, this.#store, input, options), this.#caller);
    });
  }

  /** Queues a document's failed stage again, if its input is still stored. */
  retry(id: string): Promise<DocumentSummary> {
    return this.#administer(async () => {
      const { retryDocument } = await import('../ingest/edits.js');
      return summaryOf(await retryDocument(this.#engine, this.#store, id), this.#caller);
    });
  }

  /** Ingests files and folders. A bad file is listed in the report, and the others are still ingested. */
  ingest(paths: readonly string[], options: IngestOptions = {}): Promise<IngestReport> {
    return this.#administer(async () => {
      const { ingestPaths } = await import('../ingest/files/ingest-paths.js');
      return ingestPaths(this.#engine, this.#store.name, paths, options);
    });
  }

  /** Indexes again, from its stored text, every document that another ranker or embedder made. */
  reindex(options: ReindexOptions = {}): Promise<ReindexReport> {
    return this.#administer(async () => {
      const { reindex } = await import('../ingest/reindex.js');
      return reindex(this.#engine, this.#store.name, options);
    });
  }

  /** Mirrors an index of the cluster that the settings name. The collection is protected unless it is made public. */
  sync(index: string, options: SyncOptions = {}): Promise<SyncResult> {
    return this.#administer(async () => {
      const { syncIndex } = await import('../ingest/sync/sync-index.js');
      return syncIndex(this.#engine, this.#store.name, index, options);
    });
  }

  /** Ends the watch that a sync with `watchSeconds` began. */
  unwatch(): Promise<void> {
    return this.#administer(async () =>
      (await import('../ingest/sync/sync-index.js')).unwatch(this.#engine, this.#store.name),
    );
  }

  /** Removes a document and the searches that were made in it. */
  delete(id: string): Promise<void> {
    return this.#administer(async () =>
      (await import('../ingest/edits.js')).deleteDocument(this.#engine, this.#store, id),
    );
  }

  /** Imports a query log: the path of a JSONL or CSV file, or its records. */
  importQueries(log: QueryLog, options: { encoding?: string } = {}): Promise<ImportReport> {
    return this.#administer(async () => {
      const { importQueries } = await import('./searches.js');
      return importQueries(this.#store, log, this.#engine.reporter, options.encoding);
    });
  }

  /** Erases every search that a user has made, and returns how many there were. */
  eraseUser(user: string): Promise<number> {
    return this.#administer(async () => (await import('./searches.js')).eraseUser(this.#store, user));
  }

  /** The blocked terms, after the change if one is given. */
  blocklist(change?: BlocklistChange): Promise<string[]> {
    return this.#administer(() => (change ? changeBlocklist(this.#store, change) : blockedTerms(this.#store)));
  }

  /** The synonyms and pins. */
  rules(): Promise<Rules> {
    return this.#administer(() => readRules(this.#store));
  }

  /** Replaces each list that is given. One bad rule refuses them all. */
  setRules(rules: SomeRules): Promise<Rules> {
    return this.#administer(() => replaceRules(this.#store, rules));
  }

  /** Adds and removes rules in one step, so that another admin's change is never lost. */
  changeRules(change: RulesChange): Promise<Rules> {
    return this.#administer(() => changeRules(this.#store, change));
  }

  /** 0 or 1, by the query's words, for a client that did not say what it found. A search is logged even if this fails. */
  async #countResults({ query, document }: Search): Promise<number | undefined> {
    try {
      return (await this.passages({ query, document, size: 1, rerank: false })).passages.length;
    } catch {
      return undefined;
    }
  }

  /** Deletes the collection for good: its documents, index, searches, rules, watch and adapter. */
  drop(): Promise<DropResponse> {
    return this.#administer(async () => {
      const { name } = this.#store;
      const { dropCollection } = await import('../ingest/drop-collection.js');
      const { ServedAdapters } = await import('../search/inference/served-adapters.js');
      const documents = await dropCollection(this.#engine, this.#store);
      new ServedAdapters(this.#engine.settings, this.#engine.reporter).remove(name);
      return { name, dropped: true, documents };
    });
  }

  /** Starts again, access check included, if a document or a segment is replaced during the read. */
  async #read<Result>(read: (reader: CollectionReader) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await read(await CollectionReader.of(this.#engine, this.#store, this.#caller));
      } catch (error) {
        if (attempt === READ_ATTEMPTS) throw error;
        if (error instanceof SegmentUnreadable) await this.#engine.onUnreadableSegment(this.#store, error.segment);
        else if (error instanceof IndexIncomplete) await this.#engine.completeIndex(this.#store, error);
        else if (!(error instanceof DocumentReplaced)) throw error;
      }
    }
  }

  async #administer<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.#caller.isAdmin) throw new DocqacError('forbidden', 'Only an admin may do this. Use the admin key.');
    try {
      return await work();
    } finally {
      this.#engine.recent.clear();
    }
  }
}
