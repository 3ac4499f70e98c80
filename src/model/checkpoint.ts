import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Reporter } from '../core/progress.js';
import { type Adapter, readAdapter, shippedAdapterOf } from './adapter.js';
import { type Backbone, EMBEDDINGS } from './backbone.js';
import { type BartConfig, bart } from './bart.js';
import { PINNED_MODELS } from './catalogue.js';
import { fetchDecoder, loading, type ModelCache } from './files.js';
import { Safetensors } from './safetensors.js';
import { type T5Config, t5 } from './t5.js';
import { loadTokeniser, type Tokeniser } from './tokeniser.js';

interface DecoderChoice extends ModelCache {
  model: string;
  /** The adapter's file. By default, the adapter that ships for this model is used. */
  adapter?: string;
}

/** A decoder's files, opened. */
export interface Checkpoint {
  /** The hub name of a pinned model, wherever its files lie; else the name that it was given by. */
  name: string;
  backbone: Backbone;
  weights: Safetensors;
  tokeniser: Tokeniser;
  adapter?: Adapter;
}

const FINGERPRINT_VALUES = 16_384;

function backboneOf(config: T5Config | BartConfig): Backbone {
  if (config.model_type === 't5') return t5(config);
  if (config.model_type === 'bart') return bart(config);
  throw new Error(`its type is ${(config as { model_type: unknown }).model_type}, not t5 or bart`);
}

function pinnedNameOf(weights: Safetensors): string | undefined {
  const { values } = weights.matrix(EMBEDDINGS, 0, 64);
  const digest = createHash('sha256').update(values.subarray(0, FINGERPRINT_VALUES)).digest('hex');
  return [...PINNED_MODELS].find(([, { fingerprint }]) => fingerprint && digest.startsWith(fingerprint))?.[0];
}

export async function openCheckpoint(choice: DecoderChoice, reporter: Reporter): Promise<Checkpoint> {
  const folder = await fetchDecoder(choice.model, choice, reporter);
  return loading(choice.model, async () => {
    const backbone = backboneOf(JSON.parse(await readFile(join(folder, 'config.json'), 'utf8')));
    const weights = new Safetensors(join(folder, 'model.safetensors'));
    const name = pinnedNameOf(weights) ?? choice.model;
    const adapterPath = choice.adapter ?? (PINNED_MODELS.has(name) ? shippedAdapterOf(name) : undefined);
    const adapter = adapterPath === undefined ? undefined : readAdapter(adapterPath, name);
    return { name, backbone, weights, adapter, tokeniser: await loadTokeniser(folder, choice, reporter) };
  });
}
