import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import { writeAtomically } from './atomic-file.js';
import type { Stack } from './backbone.js';
import type { Checkpoint } from './checkpoint.js';
import type { ModelCache } from './files.js';
import { buildGraphs } from './graph/build.js';
import type { Precision } from './graph/layers.js';
import { fastestPrecision } from './graph/probe.js';
import { GRAPH_VERSION } from './graph-inputs.js';
import type { Safetensors } from './safetensors.js';

/** Each is a file's path or its bytes. */
export type Graphs<Part extends string = Stack> = Record<Part, string | Uint8Array>;

/** Every trained adapter has graphs of its own, so old ones are removed. */
const KEPT_FILES = 24;

async function removeOldest(folder: string): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => name.endsWith('.onnx')).map((name) => join(folder, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, madeMs: (await stat(path)).mtimeMs })));
  for (const { path } of files.sort((a, b) => b.madeMs - a.madeMs).slice(KEPT_FILES)) await rm(path, { force: true });
}

interface Recipe<Part extends string> {
  name: string;
  weights: Safetensors;
  adapter?: { sha256: string };
  parts: readonly Part[];
  build(precision: Precision): Record<Part, Uint8Array>;
}

/**
 * A model's integer graphs, built on first use. `wasStored` says that this call built and stored them:
 * the caller then holds memory that a fresh process would not.
 */
export async function storedGraphs<Part extends string>(
  { name, weights, adapter, parts, build }: Recipe<Part>,
  { models }: ModelCache,
  reporter: Reporter,
  { rebuild = false } = {},
): Promise<Graphs<Part> & { wasStored: boolean }> {
  const precision = await fastestPrecision();
  const { size, mtimeMs } = await stat(weights.path);
  // Image layers and archives keep only whole seconds.
  const key = [GRAPH_VERSION, precision, name, size, Math.floor(mtimeMs / 1000), adapter?.sha256];
  const folder = join(models, 'graphs');
  const stem = join(folder, createHash('sha256').update(key.join()).digest('hex').slice(0, 24));
  const paths = Object.fromEntries(parts.map((part) => [part, `${stem}-${part}.onnx`])) as Record<Part, string>;
  if (!rebuild && parts.every((part) => existsSync(paths[part]))) return { ...paths, wasStored: false };

  const graphs = build(precision);
  try {
    for (const part of parts) {
      await writeAtomically(paths[part], (partial) => writeFile(partial, graphs[part], { flush: true }));
    }
    await removeOldest(folder);
    return { ...paths, wasStored: true };
  } catch (error) {
    reporter.notice(`The model's graphs will be built again at each start: ${messageOf(error)}.`);
    return { ...graphs, wasStored: false };
  }
}

/** The stored graphs of a decoder. */
export function cachedGraphs(
  checkpoint: Checkpoint,
  cache: ModelCache,
  reporter: Reporter,
  options?: { rebuild: boolean },
): Promise<Graphs & { wasStored: boolean }> {
  const build = (precision: Precision): Record<Stack, Uint8Array> => buildGraphs(checkpoint, precision);
  return storedGraphs({ ...checkpoint, parts: ['encoder', 'decoder'], build }, cache, reporter, options);
}
