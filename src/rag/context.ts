import { LRUCache } from 'lru-cache';
import type { PublishedDocument } from '../core/manifest.js';
import { StructureCache } from '../core/structure-cache.js';
import { DocumentIndex } from '../index/document-index.js';
import type { Embedder } from '../model/embedder.js';
import type { Tokeniser } from '../model/tokeniser.js';
import { normalisePrefix } from '../text/normalise.js';
import { isStopWord } from '../text/stop-words.js';
import { BARE_HEAD, chunkOf, headOf, type PromptSettings } from './prompts.js';
import { retrieve } from './retrieval.js';

const CACHED_CONTEXTS = 2000;

export interface ContextRequest {
  prefix: string;
  document?: PublishedDocument;
  /** Candidates that the caller may read, in any order. */
  related: readonly PublishedDocument[];
}

/** The prefix's finished words, less stop words, so that few keystrokes retrieve anew. Empty before there is one. */
export function retrievalQueryOf(prefix: string, language: string): string {
  const finished = normalisePrefix(prefix).split(' ').slice(0, -1);
  return finished.filter((word) => !isStopWord(word, language)).join(' ');
}

/** All of a document that a context depends on. */
function versionOf({ manifest: { blobs, models } }: PublishedDocument): string {
  return `${blobs.content},${blobs.chunks},${blobs.vectors},${models.embedder}`;
}

/** Makes the encoder's texts for a keystroke. */
export class ContextBuilder {
  readonly #tokeniser: Tokeniser;
  readonly #embedder: Embedder;
  readonly #settings: PromptSettings;
  readonly #cache: StructureCache;
  readonly #contexts = new LRUCache<string, string[]>({ max: CACHED_CONTEXTS });

  constructor(parts: { tokeniser: Tokeniser; embedder: Embedder; settings: PromptSettings; cache?: StructureCache }) {
    this.#cache = parts.cache ?? new StructureCache();
    this.#tokeniser = parts.tokeniser;
    this.#embedder = parts.embedder;
    this.#settings = parts.settings;
  }

  /** The head, then the retrieved chunks. Each text is within its budget, and is encoded alone. */
  async segments({ prefix, document, related }: ContextRequest, settings = this.#settings): Promise<string[]> {
    if (!document) return [BARE_HEAD];
    const query = retrievalQueryOf(prefix, document.manifest.language) || document.manifest.title;
    const key = [settings.prompt, settings.retrieval, ...[document, ...related].map(versionOf), query].join('\n');
    let segments = this.#contexts.get(key);
    if (!segments) {
      segments = await this.#build(query, document, related, settings);
      this.#contexts.set(key, segments);
    }
    return segments;
  }

  async #build(
    query: string,
    published: PublishedDocument,
    candidates: readonly PublishedDocument[],
    { prompt, retrieval: method }: PromptSettings,
  ): Promise<string[]> {
    const [document, ...related] = [published, ...candidates].map((each) => new DocumentIndex(each, this.#cache));
    const [head, chunks] = await Promise.all([
      headOf(prompt, document, this.#tokeniser),
      retrieve({ method, query, document, related, embedder: this.#embedder }),
    ]);
    const texts = new Set([head, ...chunks.map((chunk) => chunkOf(chunk, this.#tokeniser))]);
    // A copy, since a slice of a document would keep the whole text alive in a cache.
    return structuredClone([...texts].filter((text) => text !== ''));
  }
}
