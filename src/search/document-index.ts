import type { Engine } from '../api/engine.js';
import { DocqacError, hasCode } from '../core/errors.js';
import type { BlobName, Manifest, PublishedDocument } from '../core/manifest.js';
import type { CollectionStore } from '../core/store.js';
import type { Tries } from '../decoder/candidate.js';
import { PositionalIndex } from '../index/positional-index.js';
import { Trie } from '../index/trie.js';
import type { PassageFinder } from '../rag/passages.js';

/** The version that was being read has been replaced or deleted. */
class Replaced extends DocqacError {
  constructor(id: string) {
    super('unavailable', `"${id}" changed while it was being read. Try again.`);
  }
}

const ATTEMPTS = 3;
const REBUILD_WAIT_MS = 10_000;

type Phrases = Pick<Tries, 'content' | 'positions'> & { byteLength: number };

/** Runs a read from its start again, access check included, if a document is replaced under it. */
export async function rereading<Result>(read: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Replaced) || attempt === ATTEMPTS) throw error;
    }
  }
}

/** One published version of a document that the caller may read, with its blobs opened on demand. */
export class DocumentIndex implements PublishedDocument {
  constructor(
    private readonly engine: Engine,
    private readonly collection: CollectionStore,
    readonly id: string,
    readonly manifest: Manifest,
  ) {}

  async blob(name: BlobName): Promise<Uint8Array> {
    const bytes = await this.collection.documents.blob(this.id, this.manifest, name).catch(async (error) => {
      if (name === 'content' || !hasCode(error, 'damaged_data')) throw error;
      await this.#rebuild().catch(() => Promise.reject(error));
    });
    if (bytes) return bytes;
    throw new Replaced(this.id);
  }

  phrases(): Phrases | Promise<Phrases> {
    const { trie, concordance: positions } = this.manifest.blobs;
    return this.engine.structures.get(`${trie}/${positions}`, async () => {
      const blobs = await Promise.all([this.blob('trie'), this.blob('concordance')]);
      const opened = { content: new Trie(blobs[0]), positions: new PositionalIndex(blobs[1]) };
      return { ...opened, byteLength: blobs[0].length + opened.positions.byteLength };
    });
  }

  passageFinder(): PassageFinder | Promise<PassageFinder> {
    return this.engine.structures.get(`passages/${this.id}/${this.manifest.blobs.content}`, async () => {
      const [{ PassageFinder }, { decodeContent }, content, chunks, bm25] = await Promise.all([
        import('../rag/passages.js'),
        import('../index/content.js'),
        this.blob('content'),
        this.blob('chunks'),
        this.blob('bm25'),
      ]);
      return new PassageFinder(decodeContent(content), { chunks, bm25 }, this.manifest.language);
    });
  }

  async #rebuild(): Promise<void> {
    const { rebuild, settled } = await import('../ingest/submit.js');
    await rebuild(await this.engine.writer(), this.collection.name, this.id);
    await settled(this.collection, this.id, { stage: 'lexical', signal: AbortSignal.timeout(REBUILD_WAIT_MS) });
  }
}
