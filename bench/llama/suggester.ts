import { LRUCache } from 'lru-cache';
import { DEFAULT_DECODING } from '../../src/decoder/guided/decoding.js';
import { type GuidedAnswer, type GuidedRequest, guidedCandidates } from '../../src/decoder/guided/guided-decoder.js';
import { loadRanking } from '../../src/decoder/guided/ranking.js';
import { createSpelling, type Spelling } from '../../src/decoder/guided/spelling.js';
import { LocalDecoder, readerOf } from '../../src/eval/local-decoder.js';
import type { DecoderLoader } from '../../src/eval/paper-systems.js';
import { loadEmbedder } from '../../src/model/embedder.js';
import { loading } from '../../src/model/files.js';
import { fastestPrecision } from '../../src/model/graph/probe.js';
import { TokenTree } from '../../src/model/token-tree.js';
import { ContextBuilder, type ContextRequest } from '../../src/rag/context.js';
import type { Variant } from '../../src/search/inference/guided-suggester.js';
import { openLlama } from './checkpoint.js';
import { buildLlamaGraphs } from './graphs.js';
import { LlamaModel, type Prompt } from './model.js';

/** Enough for one typist. SmolLM2's keys and values take 46 KB a token. */
const CACHED = { heads: 2, trees: 4 };

/** The guided path with a decoder-only model. It takes one request at a time. */
export class LlamaSuggester {
  readonly #spelling: Spelling;
  /** T5's: a benchmark has no ranking fitted for each model. */
  readonly #ranking = loadRanking();
  readonly #heads = new LRUCache<string, Prompt>({ max: CACHED.heads });
  readonly #trees = new LRUCache<string, TokenTree>({ max: CACHED.trees });

  constructor(
    private readonly model: LlamaModel,
    private readonly contexts: Pick<ContextBuilder, 'segments'>,
  ) {
    this.#spelling = createSpelling(model.checkpoint.tokeniser);
  }

  async complete(request: GuidedRequest & ContextRequest, variant: Variant = {}): Promise<GuidedAnswer> {
    const { decoding = DEFAULT_DECODING, ranking = this.#ranking } = variant;
    const tree = await this.treeAfter(await this.contexts.segments(request));
    return guidedCandidates(request, { tree, spelling: this.#spelling, ranking }, decoding);
  }

  /** The head is read once for a document, and the chunks after it once for each finished word. */
  async treeAfter([head, ...chunks]: string[]): Promise<TokenTree> {
    const key = [head, ...chunks].join('\0');
    const known = this.#trees.get(key);
    if (known) return known;
    const { tokeniser } = this.model.checkpoint;
    const start = this.#heads.get(head) ?? (await this.model.read([...tokeniser.opening, ...tokeniser.segment(head)]));
    this.#heads.set(head, start);
    const rest = [...chunks.flatMap((chunk) => tokeniser.segment(chunk)), ...tokeniser.cue];
    const prompt = await this.model.read(rest, start);
    const tree = new TokenTree(tokeniser, (nodes) => this.model.evaluate(prompt, nodes));
    this.#trees.set(key, tree);
    return tree;
  }
}

export function llamaLoader(name: string, adapter?: string): DecoderLoader {
  return async (engine, collection) => {
    const { settings, reporter } = engine;
    const checkpoint = await openLlama({ model: name, adapter, models: settings.models }, reporter);
    const precision = await fastestPrecision();
    const model = await loading(name, () => LlamaModel.open(checkpoint, buildLlamaGraphs(checkpoint, precision)));
    const embedder = await loadEmbedder(settings, reporter);
    const contexts = new ContextBuilder({ tokeniser: checkpoint.tokeniser, embedder, settings });
    return new LocalDecoder(await readerOf(engine, collection), new LlamaSuggester(model, contexts));
  };
}
