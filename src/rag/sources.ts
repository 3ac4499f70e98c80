import type { BlobName, PublishedDocument } from '../core/manifest.js';
import { StructureCache } from '../core/structure-cache.js';
import { Bm25 } from '../index/bm25.js';
import { decodeOutline } from '../index/chunks.js';
import { decodeContent } from '../index/content.js';
import { openHnsw } from '../index/hnsw.js';
import { KEYPHRASES, SUMMARY } from '../index/texts.js';
import { type NearestRows, Vectors } from '../index/vectors.js';
import { isSameEmbedder } from '../model/embedder-id.js';
import type { HeadSource } from './prompts.js';

const CACHE_BYTES = 48 * 2 ** 20;
/** How much more memory than its blob an opened structure holds. hnswlib keeps its own fp32 copy of the vectors. */
const GROWTH: Partial<Record<BlobName, number>> = { content: 2, chunks: 2, bm25: 3, hnsw: 13 };

/** Opened blobs, by content hash. */
export class OpenedBlobs {
  readonly #cache = new StructureCache(CACHE_BYTES, CACHE_BYTES);

  async get<Opened extends object>(
    document: PublishedDocument,
    name: BlobName,
    open: (bytes: Uint8Array) => Opened | Promise<Opened>,
  ): Promise<Opened> {
    const { opened } = await this.#cache.get(`${name} ${document.manifest.blobs[name]}`, async () => {
      const bytes = await document.blob(name);
      return { opened: await open(bytes), byteLength: bytes.length * (GROWTH[name] ?? 1) };
    });
    return opened;
  }
}

/** A published document as prompts read it. Each blob is fetched only when it is first needed. */
export class Source implements HeadSource {
  readonly title: string;
  readonly url?: string;
  readonly language: string;

  constructor(
    private readonly document: PublishedDocument,
    private readonly opened: OpenedBlobs,
  ) {
    ({ title: this.title, url: this.url, language: this.language } = document.manifest);
  }

  /** Whether it has vectors that compare with this embedder's. */
  isEmbeddedBy(embedder: string): boolean {
    const { blobs, models } = this.document.manifest;
    return blobs.vectors !== undefined && isSameEmbedder(models.embedder ?? '', embedder);
  }

  async text(): Promise<string> {
    return (await this.opened.get(this.document, 'content', decodeContent)).text;
  }

  async chunk(place: number): Promise<string> {
    const [text, { chunks }] = await Promise.all([
      this.text(),
      this.opened.get(this.document, 'chunks', decodeOutline),
    ]);
    return text.slice(...chunks.at(place));
  }

  keyphrases(): Promise<string[]> {
    return this.opened.get(this.document, 'keyphrases', (bytes) => KEYPHRASES.decode(bytes));
  }

  async summary(): Promise<string[] | undefined> {
    if (this.document.manifest.blobs.summary)
      return this.opened.get(this.document, 'summary', (bytes) => SUMMARY.decode(bytes));
    const { summary } = await this.opened.get(this.document, 'content', decodeContent);
    return summary === undefined ? undefined : [summary];
  }

  bm25(): Promise<Bm25> {
    return this.opened.get(this.document, 'bm25', (bytes) => new Bm25(bytes));
  }

  vectors(): Promise<Vectors> {
    return this.opened.get(this.document, 'vectors', (bytes) => new Vectors(bytes));
  }

  /** The graph of a long document, else the exact scan. */
  async neighbours(): Promise<NearestRows> {
    const vectors = await this.vectors();
    return this.document.manifest.blobs.hnsw
      ? this.opened.get(this.document, 'hnsw', (bytes) => openHnsw(bytes, vectors))
      : vectors;
  }
}
