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
  /** The prompt to teach them under, in place of the mix. */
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
  /** A query's tokens; undefined if it cannot be spelt. A word's tokens must not depend on its neighbours. */
  spell(key: string): number[] | undefined;
}

interface Example {
  context: string[];
  tokens: number[];
  /** How many of the tokens the reader has typed: the rest, and the end, are predicted. */
  typed: number;
  weight: number;
}

/** Every prompt has to work, and the two that guided mode stands for above all. */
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

/** A query as it is served: from its first letter, and perhaps from a later word, with what the earlier ones retrieve. */
function typedPartsOf(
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

async function examplesOf(
  portion: TrainingExample,
  contexts: ContextBuilder,
  { random, spell }: Exporter,
): Promise<Example[]> {
  const prompt = portion.prompt ?? random.weighted(PROMPT_MIX);
  const examples: Example[] = [];
  for (const { key, weight } of portion.queries) {
    for (const prefix of typedPartsOf(key, portion, prompt, random)) {
      const [typed, rest] = [spell(prefix.trimEnd()), spell(key.slice(prefix.length))];
      if (!typed || !rest) continue;
      const context = await contexts.segments({ ...portion, prefix }, prompt);
      examples.push({ context, tokens: [...typed, ...rest], typed: typed.length, weight });
    }
  }
  return examples;
}

function stepOf(examples: readonly Example[], tokeniser: Tokeniser): Step {
  const texts = [...new Set(examples.flatMap(({ context }) => context))];
  return {
    segments: texts.map((text) => tokeniser.segment(text)),
    queries: examples.map(({ context, tokens, typed, weight }) => ({
      ids: [tokeniser.start, ...tokens, tokeniser.end],
      given: 1 + typed,
      sees: context.map((text) => texts.indexOf(text)),
      weight,
    })),
  };
}

function portionsOf(lesson: TrainingExample, random: Random): TrainingExample[] {
  const queries = random.shuffled(lesson.queries);
  const count = Math.ceil(queries.length / QUERIES_A_PORTION);
  const bound = (n: number): number => Math.floor((n * queries.length) / count);
  return Array.from({ length: count }, (_, n) => ({ ...lesson, queries: queries.slice(bound(n), bound(n + 1)) }));
}

/** One shuffled pass over the lessons, with contexts and tokens from the code that serves them. */
export async function* stepsOf(lessons: readonly TrainingExample[], exporter: Exporter): AsyncGenerator<Step> {
  const { tokeniser, embedder, random } = exporter;
  const contexts = new ContextBuilder({ tokeniser, embedder, settings: PROMPT_MIX[0][0] });
  let examples: Example[] = [];
  for (const portion of random.shuffled(lessons.flatMap((lesson) => portionsOf(lesson, random)))) {
    examples.push(...(await examplesOf(portion, contexts, exporter)));
    if (examples.reduce((sum, { tokens }) => sum + tokens.length + 1, 0) < DECODER_TOKENS_A_STEP) continue;
    yield stepOf(examples, tokeniser);
    examples = [];
  }
  if (examples.length > 0) yield stepOf(examples, tokeniser);
}
