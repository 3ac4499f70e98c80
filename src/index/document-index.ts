import type { Document } from '../core/document.js';
import { DocqacError, hasCode } from '../core/errors.js';
import type { BlobName, Manifest, PublishedDocument } from '../core/manifest.js';
import type { CollectionStore } from '../core/store.js';
import type { Sized, StructureCache } from '../core/structure-cache.js';
import { Bm25 } from './bm25.js';
import { decodeOutline } from './chunks.js';
import { decodeContent } from './content.js';
import { PositionalIndex } from './positional-index.js';
import { KEYPHRASES, SUMMARY } from './texts.js';
import { Trie } from './trie.js';
import { type VectorSearch, Vectors } from './vectors.js';

/** An opened structure's memory as a multiple of its blob's size. hnswlib keeps its own fp32 copy of the vectors. */
const GROWTH: Partial<Record<BlobName, number>> = { content: 2, chunks: 2, bm25: 3, hnsw: 13 };

/** The version that was being read has been replaced or deleted. */
export class DocumentReplaced extends DocqacError {
  constructor(id: string) {
    super('unavailable', `"${id}" changed while it was being read. Try again.`);
  }
}

/** Reads one published version of a document. Each blob is opened on first use, and cached under its content hash. */
export class DocumentIndex implements PublishedDocument {
  readonly id: string;
  readonly manifest: Manifest;

  constructor(
    private readonly source: PublishedDocument,
    private readonly cache: StructureCache,
  ) {
    this.id = source.id;
    this.manifest = source.manifest;
  }

  /** `onDamage` is called before the read fails, if the damaged blob can be made again from the text. */
  static stored(collection: CollectionStore, id: string, manifest: Manifest, onDamage?: () => void): DocumentIndex {
    const blob = async (name: BlobName): Promise<Uint8Array> => {
      const bytes = await collection.documents.blob(id, manifest, name).catch((error) => {
        if (name !== 'content' && name !== 'original' && hasCode(error, 'damaged_data')) onDamage?.();
        throw error;
      });
      if (bytes) return bytes;
      throw new DocumentReplaced(id);
    };
    return new DocumentIndex({ id, manifest, blob }, collection.structures);
  }

  blob(name: BlobName): Promise<Uint8Array> {
    return this.source.blob(name);
  }

  /** Builds one cached structure from several blobs, so that they are kept and evicted together. */
  open<Opened extends Sized>(
    names: readonly BlobName[],
    build: (...blobs: Uint8Array[]) => Opened | Promise<Opened>,
    keep = true,
  ): Opened | Promise<Opened> {
    const key = names.map((name) => `${name} ${this.manifest.blobs[name]}`).join();
    return this.cache.get(key, async () => build(...(await Promise.all(names.map((name) => this.blob(name))))), keep);
  }

  /** The phrase trie and the positional index, which every keystroke needs together. */
  async phrases(): Promise<{ content: Trie; positions: PositionalIndex }> {
    return this.open(['trie', 'concordance'], (trie, words) => {
      const positions = new PositionalIndex(words);
      const content = new Trie(trie);
      return { content, positions, byteLength: trie.length + content.expandedBytes + positions.byteLength };
    });
  }

  original(): Promise<Uint8Array> {
    return this.#decoded('original', (bytes) => bytes);
  }

  content(): Promise<Document> {
    return this.#decoded('content', decodeContent);
  }

  outline(): Promise<ReturnType<typeof decodeOutline>> {
    return this.#decoded('chunks', decodeOutline);
  }

  async chunk(place: number): Promise<string> {
    const [{ text }, { chunks }] = await Promise.all([this.content(), this.outline()]);
    return text.slice(...chunks.at(place));
  }

  keyphrases(): Promise<string[]> {
    return this.#decoded('keyphrases', (bytes) => KEYPHRASES.decode(bytes));
  }

  /** The semantic stage's summary, else the one that came with the document. */
  async summary(): Promise<string[] | undefined> {
    if (this.manifest.blobs.summary) return this.#decoded('summary', (bytes) => SUMMARY.decode(bytes));
    const { summary } = await this.content();
    return summary === undefined ? undefined : [summary];
  }

  bm25(): Promise<Bm25> {
    return this.#decoded('bm25', (bytes) => new Bm25(bytes));
  }

  vectors(): Promise<Vectors> {
    return this.#decoded('vectors', (bytes) => new Vectors(bytes));
  }

  /** The HNSW graph of a long document, else an exact scan of its vectors. */
  async neighbours(): Promise<VectorSearch> {
    const vectors = await this.vectors();
    if (!this.manifest.blobs.hnsw) return vectors;
    return this.#decoded('hnsw', async (bytes) => (await import('./hnsw.js')).openHnsw(bytes, vectors));
  }

  async #decoded<Value>(name: BlobName, decode: (bytes: Uint8Array) => Value | Promise<Value>): Promise<Value> {
    const growth = GROWTH[name] ?? 1;
    const opened = this.open([name], async (bytes) => ({
      value: await decode(bytes),
      byteLength: growth * bytes.length,
    }));
    return (await opened).value;
  }
}
