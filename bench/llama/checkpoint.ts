import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Reporter } from '../../src/core/progress.js';
import type { Step } from '../../src/eval/training/export.js';
import { type Adapter, readAdapter } from '../../src/model/adapter.js';
import { fetchDecoder, loading, type ModelCache } from '../../src/model/files.js';
import { Safetensors } from '../../src/model/safetensors.js';
import { Tokeniser } from '../../src/model/tokeniser.js';
import { WordEncoder } from '../../src/model/word-encoder.js';

export const DEFAULT_LLAMA = 'HuggingFaceTB/SmolLM2-135M-Instruct';
export const EMBEDDINGS = 'embed_tokens.weight';
/** As a byte-level vocabulary writes it. */
const LINE_BREAK = 'Ċ';

interface Rope {
  rope_type?: string;
  rope_theta: number;
  factor: number;
  low_freq_factor: number;
  high_freq_factor: number;
  original_max_position_embeddings: number;
}

export interface LlamaConfig {
  model_type: string;
  hidden_size: number;
  head_dim?: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  rms_norm_eps: number;
  bos_token_id: number;
  /** Transformers 5 writes this in place of the next two. */
  rope_parameters?: Rope;
  rope_theta?: number;
  rope_scaling?: Rope | null;
}

/** A decoder-only model's files, opened. */
export interface LlamaCheckpoint {
  name: string;
  config: LlamaConfig;
  weights: Safetensors;
  tokeniser: LlamaTokeniser;
  adapter?: Adapter;
}

export const headSizeOf = (config: LlamaConfig): number =>
  config.head_dim ?? config.hidden_size / config.num_attention_heads;

/** The radians by which each pair of a head's values turns from one position to the next. */
export function rotaryFrequencies(config: LlamaConfig): Float32Array {
  const rope = { rope_theta: config.rope_theta ?? 10_000, ...(config.rope_parameters ?? config.rope_scaling) } as Rope;
  const pairs = headSizeOf(config) / 2;
  const plain = Float32Array.from({ length: pairs }, (_, pair) => rope.rope_theta ** (-pair / pairs));
  if (rope.rope_type === 'llama3') {
    // Long waves are slowed by the whole factor, short ones not at all, and those between by a part of it.
    return plain.map((frequency) => {
      const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
      const place = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
      const kept = Math.max(0, Math.min(1, place));
      return frequency * (kept + (1 - kept) / rope.factor);
    });
  }
  if (config.rope_scaling || (rope.rope_type ?? 'default') !== 'default')
    throw new Error('its rotary positions are scaled, and not as in Llama 3');
  return plain;
}

/**
 * A prompt has a line for each text of the context, then "search:". The query follows, and a line break ends it.
 * Plain text needs less training than special tokens, which the base model has seen only in chats.
 */
export class LlamaTokeniser extends Tokeniser {
  override readonly start: number;
  /** The prompt's first tokens, and its last ones before `start`. */
  readonly opening: number[];
  readonly cue: number[];

  constructor(file: ConstructorParameters<typeof WordEncoder>[0], opening: number) {
    const { vocabulary } = new WordEncoder(file);
    const end = vocabulary.indexOf(LINE_BREAK);
    if (end < 0) throw new Error('its vocabulary is not one of byte pairs');
    // The base class looks for BART's names, and gives no text to a token that is special by its own.
    const roles = { '<s>': opening, '<unk>': opening, '</s>': end, [LINE_BREAK]: end };
    const named = Object.entries(roles).map(([content, id]) => ({ content, id }));
    super(new WordEncoder({ ...file, added_tokens: [...file.added_tokens, ...named] }));
    this.start = vocabulary.indexOf(':');
    this.opening = [opening];
    this.cue = this.encode('search');
  }

  override segment(text: string): number[] {
    return [...this.encode(text), this.end];
  }

  /** A training step in which each query sees its whole prompt. */
  framed({ segments, queries }: Step): Step {
    return {
      segments: [...segments, this.opening, this.cue],
      queries: queries.map((query) => ({ ...query, sees: [segments.length, ...query.sees, segments.length + 1] })),
    };
  }
}

export async function openLlama(
  { model: name, adapter, models }: ModelCache & { model: string; adapter?: string },
  reporter: Reporter,
): Promise<LlamaCheckpoint> {
  const folder = await fetchDecoder(name, { models }, reporter);
  const json = async (file: string) => JSON.parse(await readFile(join(folder, file), 'utf8'));
  return loading(name, async () => {
    const config: LlamaConfig = await json('config.json');
    if (config.model_type !== 'llama') throw new Error(`its type is ${config.model_type}, not llama`);
    return {
      name,
      config,
      weights: new Safetensors(join(folder, 'model.safetensors')),
      tokeniser: new LlamaTokeniser(await json('tokenizer.json'), config.bos_token_id),
      adapter: adapter === undefined ? undefined : readAdapter(adapter, name),
    };
  });
}
