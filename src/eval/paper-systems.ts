import { LRUCache } from 'lru-cache';
import type { Engine } from '../api/engine.js';
import { type Decoding, type GuideName, PAPER_DECODING } from '../decoder/guided/decoding.js';
import type { Annealing } from '../decoder/guided/guidance.js';
import type { Trie } from '../index/trie.js';
import { dot } from '../index/vectors.js';
import type { Settings } from '../infra/settings/settings.js';
import { loadEmbedder } from '../model/embedder.js';
import type { PromptSettings } from '../rag/prompts.js';
import { ngramTrie, queryTrie } from './baselines.js';
import type { Bench } from './bench.js';
import { LocalDecoder, readerOf } from './local-decoder.js';
import { LIST_SIZE } from './metrics.js';
import type { System } from './system.js';

// The rows of the DocQAC paper's table. Each is a configuration of served parts.

interface PaperTrie {
  name: string;
  usesLog: boolean;
  /** The trie weighted by counts, for most popular completion. */
  counted(bench: Bench, id: string): Trie;
  /** The served trie that guides the model. */
  guide: GuideName;
  annealing: Annealing;
}

const TRIES: readonly PaperTrie[] = [
  {
    name: 'docc',
    usesLog: false,
    counted: ({ documents }, id) =>
      ngramTrie(documents.find((each) => each.id === id)?.text ?? '', { stopWordsAtEnds: true }),
    guide: 'content',
    annealing: PAPER_DECODING.annealing,
  },
  {
    name: 'docq',
    usesLog: true,
    counted: ({ log }, id) => queryTrie(log.filter(({ document }) => document === id)),
    guide: 'documentLog',
    annealing: { alpha: 0.1, beta: 0.2, bias: 40 },
  },
  {
    name: 'global',
    usesLog: true,
    counted: ({ log }) => queryTrie(log),
    guide: 'globalLog',
    annealing: { alpha: 0.1, beta: 0.05, bias: 40 },
  },
];

const HARD: Annealing = { alpha: 0, beta: 0, bias: Infinity };
const SWEPT = { rates: [0.05, 0.1, 0.2, 0.5], biases: [20, 30, 40] };
const RERANKED = 30;
const CACHED_EMBEDDINGS = 100_000;
const BART = { model: 'facebook/bart-base', adapter: undefined };

/** Fills the list by keeping ever more typed words and completing the rest from the entries' suffixes. */
export function withSuffixes(trie: Trie, prefix: string): string[] {
  const found = new Set(trie.top(prefix, LIST_SIZE + 1).map(({ key }) => key));
  for (const { index } of prefix.matchAll(/(?<= )\S/g)) {
    const [head, tail] = [prefix.slice(0, index), prefix.slice(index)];
    const entries = [...trie.top(tail, LIST_SIZE), ...trie.topByLaterWord(tail, LIST_SIZE)];
    for (const { key } of entries.sort((a, b) => b.weight - a.weight))
      found.add(head + key.slice(` ${key}`.indexOf(` ${tail}`)));
  }
  found.delete(prefix);
  return [...found].slice(0, LIST_SIZE);
}

function suffixSystem({ name, usesLog, counted }: PaperTrie): System {
  return {
    name: `${name}+suffix`,
    usesLog,
    start: async (bench) => ({
      openDocument(id) {
        const trie = counted(bench, id);
        return (prefix) => withSuffixes(trie, prefix);
      },
    }),
  };
}

/** The most popular completions, ordered by their cosine to the mean of the document's chunks. */
function rerankedSystem({ name, usesLog, counted }: PaperTrie): System {
  return {
    name: `${name}+rerank`,
    usesLog,
    async start(bench) {
      const embedder = await loadEmbedder(bench.settings, bench.reporter);
      const embeddings = new LRUCache<string, Float32Array>({
        max: CACHED_EMBEDDINGS,
        fetchMethod: (text) => embedder.embed([text]),
      });
      const { engine, collectionName, close } = await bench.serve('semantic', usesLog);
      const reader = await readerOf(engine, collectionName);
      return {
        close,
        async openDocument(id) {
          const trie = counted(bench, id);
          const { centroid } = await (await reader.open(id)).vectors();
          return async (prefix) => {
            const scored = [];
            for (const { text } of trie.top(prefix, RERANKED).filter(({ key }) => key !== prefix))
              scored.push({ text, cosine: dot(centroid, await embeddings.forceFetch(text)) });
            return scored.sort((a, b) => b.cosine - a.cosine).map(({ text }) => text);
          };
        },
      };
    },
  };
}

export type DecoderLoader = (engine: Engine, collection: string) => Promise<LocalDecoder>;

export const loaderWith =
  (settings: Partial<Settings>): DecoderLoader =>
  (engine, collection) =>
    LocalDecoder.load(engine, collection, settings);

/** The served pipeline with a model in this process. */
export function decoderSystem(name: string, load: DecoderLoader, decoding: Decoding, usesLog = false): System {
  return {
    name,
    usesLog,
    async start(bench) {
      const { engine, collectionName, close } = await bench.serve('semantic', usesLog);
      const decoder = await load(engine, collectionName).catch(async (error) => {
        await close();
        throw error;
      });
      return { close, openDocument: (id) => async (prefix) => (await decoder.suggest(id, prefix, { decoding })).texts };
    },
  };
}

/** Plain beam search, ranked by the model alone. */
function beamSystem(name: string, load: DecoderLoader, trie?: PaperTrie, annealing = trie?.annealing): System {
  const decoding = { ...PAPER_DECODING, guides: trie ? [trie.guide] : [], ...(annealing && { annealing }) };
  return decoderSystem(name, load, decoding, trie?.usesLog);
}

/** A model's rows: unguided, and guided by each trie. */
export function beamSystems(name: string, load: DecoderLoader): System[] {
  return [beamSystem(name, load), ...TRIES.map((trie) => beamSystem(`${name}+${trie.name}`, load, trie))];
}

const T5 = loaderWith({});

const PROMPTS: Record<string, PromptSettings> = {
  P: { prompt: 'P', retrieval: 'none' },
  'P+TU': { prompt: 'P+TU', retrieval: 'none' },
  'P+TUD': { prompt: 'P+TUD', retrieval: 'none' },
  'P+TUK': { prompt: 'P+TUK', retrieval: 'none' },
  'P+TUS': { prompt: 'P+TUS', retrieval: 'none' },
  Sparse: { prompt: 'P+TU', retrieval: 'sparse' },
  Dense: { prompt: 'P+TU', retrieval: 'dense' },
  'Rel+Dense': { prompt: 'P+TU', retrieval: 'rel+dense' },
};

export const PAPER_SYSTEMS: readonly System[] = [
  ...TRIES.flatMap((trie) => [suffixSystem(trie), rerankedSystem(trie)]),
  ...beamSystems('t5', T5),
  ...TRIES.map((trie) => beamSystem(`t5+${trie.name}-hard`, T5, trie, HARD)),
  ...Object.entries(PROMPTS).map(([name, settings]) => beamSystem(name, loaderWith(settings))),
  ...beamSystems('bart', loaderWith(BART)),
];

const SWEPT_NAME = /^t5\+(\w+):(\d*\.?\d+)\/(\d*\.?\d+)\/(\d*\.?\d+)$/;

/** A row named `t5+TRIE:ALPHA/BETA/BIAS`. */
export function sweptSystem(name: string): System | undefined {
  const [, trieName, alpha, beta, bias] = SWEPT_NAME.exec(name) ?? [];
  const trie = TRIES.find((each) => each.name === trieName);
  return trie && beamSystem(name, T5, trie, { alpha: Number(alpha), beta: Number(beta), bias: Number(bias) });
}

/** The rows of the paper's grid, if the name is `sweep-TRIE`. */
export function sweepOf(name: string): string[] | undefined {
  const trie = TRIES.find((each) => name === `sweep-${each.name}`);
  const { rates, biases } = SWEPT;
  return (
    trie &&
    rates.flatMap((alpha) => rates.flatMap((beta) => biases.map((bias) => `t5+${trie.name}:${alpha}/${beta}/${bias}`)))
  );
}
