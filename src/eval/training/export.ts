import type { PublishedDocument } from '../../core/manifest.js';
import type { Embedder } from '../../model/embedder.js';
import type { Tokeniser } from '../../model/tokeniser.js';
import { ContextBuilder, retrievalQueryOf } from '../../rag/context.js';
import type { PromptSettings } from '../../rag/prompts.js';
import type { Random } from './random.js';

/** Normalised queries that were made of one document, or of none. */
export interface TrainingExample {
  document?: PublishedDocument;
  related: readonly PublishedDocument[];
  queries: readonly { key: string; weight: number }[];
  /** The prompt to train them with, in place of one drawn from PROMPT_MIX. */
  prompt?: PromptSettings;
}

/** One optimiser step, as training/train_adapter.py reads it. */
export interface Step {
  segments: number[][];
  queries: { ids: number[]; given: number; sees: number[]; weight: number }[];
}

export interface Exporter {
  tokeniser: Tokeniser;
  embedder: Embedder;
  random: Random;
}

interface TokenisedQuery {
  context: string[];
  tokens: number[];
  /** How many of the tokens the reader has typed: the rest, and the end, are predicted. */
  typed: number;
  weight: number;
}

/** How often each prompt is drawn. All must work, but guided mode's two defaults matter most. */
const PROMPT_MIX: [PromptSettings, number][] = [
  [{ prompt: 'P+TUK', retrieval: 'rel+dense' }, 50],
  [{ prompt: 'P+TUS', retrieval: 'rel+dense' }, 15],
  [{ prompt: 'P+TUK', retrieval: 'sparse' }, 6],
  [{ prompt: 'P+TU', retrieval: 'rel+dense' }, 3],
  [{ prompt: 'P+TU', retrieval: 'dense' }, 4],
  [{ prompt: 'P+TU', retrieval: 'sparse' }, 4],
  [{ prompt: 'P+TUK', retrieval: 'none' }, 5],
  [{ prompt: 'P+TUS', retrieval: 'none' }, 3],
  [{ prompt: 'P+TUD', retrieval: 'none' }, 4],
  [{ prompt: 'P+TU', retrieval: 'none' }, 3],
  [{ prompt: 'P', retrieval: 'none' }, 3],
];

/** Queries that share a head in one step. Fewer would mix documents better, but encode each head more often. */
const QUERIES_A_PORTION = 12;
const DECODER_TOKENS_A_STEP = 160;
/** The share of longer queries that are also taught from a later word. Each such example needs chunks of its own. */
const LATER_WORD_SHARE = 0.6;

/** The prefixes to train a query from: the empty one, and perhaps its first words, which retrieve other chunks. */
function choosePrefixes(
  key: string,
  { document }: TrainingExample,
  { retrieval }: PromptSettings,
  random: Random,
): string[] {
  if (!document || retrieval === 'none') return [''];
  const later = [...key.matchAll(/ /g)]
    .map(({ index }) => key.slice(0, index + 1))
    .filter((typed) => retrievalQueryOf(typed, document.manifest.language) !== '');
  return later.length > 0 && random.next() < LATER_WORD_SHARE ? ['', random.pick(later)] : [''];
}

async function tokeniseQueries(
  portion: TrainingExample,
  contexts: ContextBuilder,
  { random, tokeniser }: Exporter,
): Promise<TokenisedQuery[]> {
  const prompt = portion.prompt ?? random.weighted(PROMPT_MIX);
  const batch: TokenisedQuery[] = [];
  for (const { key, weight } of portion.queries) {
    for (const prefix of choosePrefixes(key, portion, prompt, random)) {
      const [typed, rest] = [tokeniser.query(prefix.trimEnd()), tokeniser.query(key.slice(prefix.length))];
      if (!typed || !rest) continue;
      const context = await contexts.segments({ ...portion, prefix }, prompt);
      batch.push({ context, tokens: [...typed, ...rest], typed: typed.length, weight });
    }
  }
  return batch;
}

function encodeStep(batch: readonly TokenisedQuery[], tokeniser: Tokeniser): Step {
  const texts = [...new Set(batch.flatMap(({ context }) => context))];
  return {
    segments: texts.map((text) => tokeniser.segment(text)),
    queries: batch.map(({ context, tokens, typed, weight }) => ({
      ids: [tokeniser.start, ...tokens, tokeniser.end],
      given: 1 + typed,
      sees: context.map((text) => texts.indexOf(text)),
      weight,
    })),
  };
}

function splitIntoPortions(example: TrainingExample, random: Random): TrainingExample[] {
  const queries = random.shuffled(example.queries);
  const count = Math.ceil(queries.length / QUERIES_A_PORTION);
  const bound = (n: number): number => Math.floor((n * queries.length) / count);
  return Array.from({ length: count }, (_, n) => ({ ...example, queries: queries.slice(bound(n), bound(n + 1)) }));
}

/** One shuffled pass over the examples, with contexts and tokens made by the same code as in serving. */
export async function* stepsOf(examples: readonly TrainingExample[], exporter: Exporter): AsyncGenerator<Step> {
  const { tokeniser, embedder, random } = exporter;
  const contexts = new ContextBuilder({ tokeniser, embedder, settings: PROMPT_MIX[0][0] });
  let batch: TokenisedQuery[] = [];
  for (const portion of random.shuffled(examples.flatMap((example) => splitIntoPortions(example, random)))) {
    batch.push(...(await tokeniseQueries(portion, contexts, exporter)));
    if (batch.reduce((sum, { tokens }) => sum + tokens.length + 1, 0) < DECODER_TOKENS_A_STEP) continue;
    yield encodeStep(batch, tokeniser);
    batch = [];
  }
  if (batch.length > 0) yield encodeStep(batch, tokeniser);
}
