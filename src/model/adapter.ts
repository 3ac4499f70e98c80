import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { DocqacError, messageOf } from '../core/errors.js';
import { unavailable } from './files.js';
import { type Matrix, Safetensors } from './safetensors.js';

export const ADAPTER_FORMAT = 1;

/**
 * A LoRA adapter: a safetensors file with `NAME.lora_A` [rank, in] and `NAME.lora_B` [out, rank] for any matrix
 * `NAME.weight` of the model, to which it adds B·A. Its metadata gives `format`, `base`, and perhaps `ranking` and
 * `collection`.
 */
export interface Adapter {
  path: string;
  sha256: string;
  /** The ranking that was fitted with it, as JSON. */
  ranking?: string;
}

function metadataOf(path: string): Safetensors['metadata'] {
  try {
    const file = new Safetensors(path);
    file.close();
    return file.metadata;
  } catch (error) {
    throw unavailable(`Cannot read the adapter ${path}: ${messageOf(error)}. Name a file made by docqac train.`, error);
  }
}

/** The collection that an adapter was trained for. */
export const collectionOfAdapter = (path: string): string | undefined => metadataOf(path).collection;

export function readAdapter(path: string, model: string): Adapter {
  const { format, base, ranking } = metadataOf(path);
  if (!format || !base) throw unavailable(`${path} is not an adapter. Name a file made by docqac train.`);
  if (Number(format) > ADAPTER_FORMAT) {
    const message = `The adapter ${path} has format ${format}, and this release reads ${ADAPTER_FORMAT}. Upgrade docqac.`;
    throw new DocqacError('model_unavailable', message);
  }
  if (basename(base) !== basename(model)) {
    const remedy = `Pass --model ${base}, or train an adapter for ${model}.`;
    throw unavailable(`The adapter ${path} was trained for ${base}, not for ${model}. ${remedy}`);
  }
  const sha256 = createHash('sha256').update(readFileSync(path)).digest('hex');
  return { path, sha256, ranking };
}

export function shippedAdapterOf(model: string): string | undefined {
  const weights = createRequire(import.meta.url).resolve('#weights/guided-ranking.json');
  const path = weights.replace(/[^\\/]+$/, `adapter-${basename(model)}.safetensors`);
  return existsSync(path) ? path : undefined;
}

/** Adds the adapter's change, if it has one for `name`, to that matrix. */
export function mergeAdapter(adapter: Safetensors, name: string, { rows, columns, values }: Matrix): void {
  if (!adapter.has(`${name}.lora_A`)) return;
  const [a, b] = [adapter.matrix(`${name}.lora_A`), adapter.matrix(`${name}.lora_B`)];
  if (a.columns !== columns || b.rows !== rows || a.rows !== b.columns || [a, b].some((m) => m.values.includes(NaN))) {
    throw unavailable(`The adapter ${adapter.path} does not fit the model at ${name}. Train it again.`);
  }
  for (let row = 0; row < rows; row++) {
    const target = values.subarray(row * columns, (row + 1) * columns);
    for (let rank = 0; rank < a.rows; rank++) {
      const factor = b.values[row * a.rows + rank];
      const source = a.values.subarray(rank * columns, (rank + 1) * columns);
      for (let column = 0; column < columns; column++) target[column] += factor * source[column];
    }
  }
}
