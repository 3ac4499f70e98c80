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
import { fastestPrecision } from './graph/probe.js';
import { GRAPH_VERSION } from './graph-inputs.js';

/** Each is a file's path or its bytes. */
export type Graphs = Record<Stack, string | Uint8Array>;

/** Every trained adapter has graphs of its own, so old ones are removed. */
const KEPT_FILES = 24;

async function removeOldest(folder: string): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => name.endsWith('.onnx')).map((name) => join(folder, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, madeMs: (await stat(path)).mtimeMs })));
  for (const { path } of files.sort((a, b) => b.madeMs - a.madeMs).slice(KEPT_FILES)) await rm(path, { force: true });
}

/**
 * A checkpoint's integer graphs, built on first use. `wasStored` says that this call built and stored them:
 * the caller then holds memory that a fresh process would not.
 */
export async function cachedGraphs(
  checkpoint: Checkpoint,
  { models }: ModelCache,
  reporter: Reporter,
  { rebuild = false } = {},
): Promise<Graphs & { wasStored: boolean }> {
  const precision = await fastestPrecision();
  const { size, mtimeMs } = await stat(checkpoint.weights.path);
  const recipe = [GRAPH_VERSION, precision, checkpoint.name, size, mtimeMs, checkpoint.adapter?.sha256];
  const folder = join(models, 'graphs');
  const stem = join(folder, createHash('sha256').update(recipe.join()).digest('hex').slice(0, 24));
  const paths = { encoder: `${stem}-encoder.onnx`, decoder: `${stem}-decoder.onnx` };
  if (!rebuild && Object.values(paths).every(existsSync)) return { ...paths, wasStored: false };

  const graphs = buildGraphs(checkpoint, precision);
  try {
    for (const stack of ['encoder', 'decoder'] as const) {
      await writeAtomically(paths[stack], (partial) => writeFile(partial, graphs[stack], { flush: true }));
    }
    await removeOldest(folder);
    return { ...paths, wasStored: true };
  } catch (error) {
    reporter.notice(`The model's graphs will be built again at each start: ${messageOf(error)}.`);
    return { ...graphs, wasStored: false };
  }
}
