import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Reporter } from '../../core/progress.js';
import { StructureCache } from '../../core/structure-cache.js';
import { DEFAULT_DECODING, type Decoding, GUIDED_DRAFTS } from '../../decoder/guided/decoding.js';
import { type GuidedAnswer, type GuidedRequest, guidedCandidates } from '../../decoder/guided/guided-decoder.js';
import { loadRanking, type Ranking } from '../../decoder/guided/ranking.js';
import { createSpelling, type Spelling } from '../../decoder/guided/spelling.js';
import { instantCandidates } from '../../decoder/instant/candidates.js';
import type { Settings } from '../../infra/settings/settings.js';
import { type Checkpoint, openCheckpoint } from '../../model/checkpoint.js';
import { type Embedder, loadEmbedder } from '../../model/embedder.js';
import { loading } from '../../model/files.js';
import { cachedGraphs, type Graphs } from '../../model/graph-cache.js';
import { type Encoding, LanguageModel } from '../../model/language-model.js';
import { type Evaluation, type TokenNode, TokenTree } from '../../model/token-tree.js';
import { ContextBuilder, type ContextRequest } from '../../rag/context.js';
import type { PromptSettings } from '../../rag/prompts.js';
import { normalisePrefix } from '../../text/normalise.js';
import { likelyFinishedPrefix } from './next-prefix.js';
import { noWork, type Work } from './protocol.js';

const MB = 2 ** 20;
/** A head and three chunks take about 5 MB, and their tree 3 MB, so these serve about sixteen typists. */
const ENCODING_CACHE_BYTES = 84 * MB;
const TREE_CACHE_BYTES = 52 * MB;
/** A tree that outgrows this starts again, so that one busy document cannot push out all others. */
const MOST_TREE_BYTES = 24 * MB;

/** People leave more time between two keys. Requests that come sooner would only wait behind a look-ahead. */
const LOOK_AHEAD_AFTER_MS = 10;

export type Variant = Partial<PromptSettings> & { decoding?: Decoding; ranking?: Ranking };

/** The files that guided suggestions need, downloaded and built if they are missing. */
export async function prepareDecoder(
  settings: Settings,
  reporter: Reporter,
  options?: { rebuild: boolean },
): Promise<{ checkpoint: Checkpoint; graphs: Graphs & { wasStored: boolean } }> {
  const checkpoint = await openCheckpoint(settings, reporter);
  return {
    checkpoint,
    graphs: await loading(settings.model, () => cachedGraphs(checkpoint, settings, reporter, options)),
  };
}

/** The whole guided path in this process: context, encoder, decoder, ranking. It takes one request at a time. */
export class GuidedSuggester {
  /** Opened blobs, within `--cache-mb`. */
  readonly structures: StructureCache;
  #work = noWork();
  readonly #model: LanguageModel;
  readonly #contexts: ContextBuilder;
  readonly #prompt: PromptSettings;
  readonly #spelling: Spelling;
  /** Absent without an adapter: an untrained model has nothing to add to the tries. */
  readonly #ranking?: Ranking;
  readonly #encodings = new LRUCache<string, Encoding>({
    maxSize: ENCODING_CACHE_BYTES,
    sizeCalculation: (encoding) => encoding.byteLength,
  });
  readonly #trees = new LRUCache<string, TokenTree>({ maxSize: TREE_CACHE_BYTES });

  static async load(
    settings: Settings,
    reporter: Reporter,
    prepared?: Awaited<ReturnType<typeof prepareDecoder>>,
  ): Promise<GuidedSuggester> {
    const { checkpoint, graphs } = prepared ?? (await prepareDecoder(settings, reporter));
    const model = await loading(settings.model, () => LanguageModel.open(checkpoint, graphs));
    return new GuidedSuggester(model, await loadEmbedder(settings, reporter), settings);
  }

  private constructor(model: LanguageModel, embedder: Embedder, { prompt, retrieval, cacheMb }: Settings) {
    const { tokeniser, adapter } = model.checkpoint;
    this.#model = model;
    this.#prompt = { prompt, retrieval };
    this.structures = new StructureCache(cacheMb * MB);
    this.#contexts = new ContextBuilder({ tokeniser, embedder, settings: this.#prompt, cache: this.structures });
    this.#spelling = createSpelling(tokeniser);
    this.#ranking = adapter && loadRanking(adapter.ranking);
  }

  /** The work done since the last call. */
  takeWork(): Work {
    const work = this.#work;
    this.#work = noWork();
    return work;
  }

  /** The runtime's first run is slow, so it is made before any request. */
  async warmUp(): Promise<void> {
    await this.complete({ prefix: '', size: 1, candidates: [], related: [] });
  }

  /** An empty prefix only readies the document for the first keystroke. */
  async complete(request: GuidedRequest & ContextRequest, variant: Variant = {}): Promise<GuidedAnswer> {
    const { decoding = DEFAULT_DECODING, ranking = this.#ranking, ...prompt } = variant;
    const segments = await this.#contexts.segments(request, { ...this.#prompt, ...prompt });
    return this.#withTree(segments, async (tree) => {
      if (normalisePrefix(request.prefix) !== '')
        return guidedCandidates(request, { tree, spelling: this.#spelling, ranking }, decoding);
      // A tree can outlive its encodings, and an evaluated root would not ask for them.
      await this.#encodeContext(segments);
      await tree.evaluate([tree.root]);
      return { candidates: [...request.candidates], steps: 0, rankingInput: [] };
    });
  }

  /**
   * Fills the caches for the keystroke that will probably finish the request's last word, which would otherwise have to
   * retrieve, encode and score afresh. Once `signal` has aborted, it rejects before the next of those steps.
   */
  async lookAhead(request: GuidedRequest & ContextRequest, signal: AbortSignal): Promise<void> {
    const prefix = likelyFinishedPrefix(request.prefix, request.candidates);
    if (prefix === undefined) return;
    await sleep(LOOK_AHEAD_AFTER_MS, undefined, { signal });
    const segments = await this.#contexts.segments({ ...request, prefix });
    // A model's run blocks the event loop, which needs a turn to read a request that has come meanwhile.
    await setImmediate(undefined, { signal });
    await this.#encodeContext(segments);
    if (!request.tries) return;
    await setImmediate(undefined, { signal });
    const candidates = instantCandidates(prefix, request.tries, { limit: GUIDED_DRAFTS, typos: false });
    await this.complete({ ...request, prefix, candidates });
  }

  async #withTree<Result>(segments: string[], use: (tree: TokenTree) => Promise<Result>): Promise<Result> {
    const key = segments.join('\0');
    const tree =
      this.#trees.get(key) ?? new TokenTree(this.#model.checkpoint.tokeniser, (nodes) => this.#pass(segments, nodes));
    const result = await use(tree);
    // lru-cache updates an entry's size only when the entry is added again.
    this.#trees.delete(key);
    if (tree.byteLength > 0 && tree.byteLength <= MOST_TREE_BYTES)
      this.#trees.set(key, tree, { size: tree.byteLength });
    return result;
  }

  /** A tree holds no encodings, so each cache's bound is its own. One that has been dropped is made again. */
  async #pass(segments: string[], nodes: TokenNode[]): Promise<Evaluation[]> {
    const encodings = await this.#encodeContext(segments);
    this.#work.passes++;
    this.#work.nodes += nodes.length;
    return this.#model.evaluate(encodings, nodes);
  }

  /** The head is encoded separately: it is as long as all the chunks together, and attention is quadratic. */
  async #encodeContext(segments: string[]): Promise<Encoding[]> {
    return [...(await this.#encode(segments.slice(0, 1))), ...(await this.#encode(segments.slice(1)))];
  }

  async #encode(texts: string[]): Promise<Encoding[]> {
    const cached = texts.map((text) => this.#encodings.get(text));
    const missing = texts.filter((_, n) => !cached[n]);
    this.#work.encodings += missing.length;
    const { tokeniser } = this.#model.checkpoint;
    const made = missing.length > 0 ? await this.#model.encode(missing.map((text) => tokeniser.segment(text))) : [];
    for (const [n, text] of missing.entries()) this.#encodings.set(text, made[n]);
    return cached.map((encoding, n) => encoding ?? made[missing.indexOf(texts[n])]);
  }
}
