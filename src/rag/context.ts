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

/** The prefix's finished words without stop words, so that most keystrokes reuse the last retrieval. May be empty. */
export function retrievalQueryOf(prefix: string, language: string): string {
  const finished = normalisePrefix(prefix).split(' ').slice(0, -1);
  return finished.filter((word) => !isStopWord(word, language)).join(' ');
}

/** A cache key that changes whenever the document's context would. */
function versionOf({ manifest: { blobs, models } }: PublishedDocument): string {
  return `${blobs.content},${blobs.chunks},${blobs.vectors},${models.embedder}`;
}

/** Makes the encoder's texts for a keystroke. */
export class ContextBuilder {
  readonly #contexts = new LRUCache<string, string[]>({ max: CACHED_CONTEXTS });
  readonly #cache: StructureCache;

  constructor(
    private readonly parts: {
      tokeniser: Tokeniser;
      embedder: Embedder;
      settings: PromptSettings;
      cache?: StructureCache;
    },
  ) {
    this.#cache = parts.cache ?? new StructureCache();
  }

  /** The head, then the retrieved chunks. Each text is within its budget, and is encoded alone. */
  async segments({ prefix, document, related }: ContextRequest, settings = this.parts.settings): Promise<string[]> {
    if (!document) return [BARE_HEAD];
    const query = retrievalQueryOf(prefix, document.manifest.language) || document.manifest.title;
    const key = [settings.prompt, settings.retrieval, ...[document, ...related].map(versionOf), query].join('\n');
    const known = this.#contexts.get(key);
    if (known) return known;

    const { tokeniser, embedder } = this.parts;
    const [index, ...others] = [document, ...related].map((each) => new DocumentIndex(each, this.#cache));
    const [head, chunks] = await Promise.all([
      headOf(settings.prompt, index, tokeniser),
      retrieve({ method: settings.retrieval, query, document: index, related: others, embedder }),
    ]);
    const texts = new Set([head, ...chunks.map((chunk) => chunkOf(chunk, tokeniser))]);
    // A copy, since a slice of a document would keep the whole text alive in the cache.
    const segments = structuredClone([...texts].filter((text) => text !== ''));
    this.#contexts.set(key, segments);
    return segments;
  }
}
