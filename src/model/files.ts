import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DocqacError, messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import { fullNameOf, PINNED_MODELS } from './catalogue.js';
import { download, type HubFile, reasonOf } from './hub.js';

export interface ModelCache {
  /** The folder in which downloads and built graphs are kept. */
  models: string;
}

export const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];
export const EMBEDDER_GRAPH = 'onnx/model_quantized.onnx';
export const EMBEDDER_FILES = ['tokenizer.json', EMBEDDER_GRAPH];

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** Whether a name is that of a hub model. An existing folder of that name takes precedence. */
export const isHubModel = (name: string): boolean => !existsSync(name) && HUB_NAME.test(fullNameOf(name));

export function unavailable(message: string, cause?: unknown): DocqacError {
  return new DocqacError('model_unavailable', message, { cause });
}

/** Runs `load`, and explains any failure as a fault of the model's files. */
export async function loading<Loaded>(name: string, load: () => Promise<Loaded>): Promise<Loaded> {
  try {
    return await load();
  } catch (error) {
    if (error instanceof DocqacError) throw error;
    const remedy = 'Run "docqac models pull" to repair its files, or name another model.';
    throw unavailable(`Cannot load the model ${name}: ${messageOf(error)}. ${remedy}`, error);
  }
}

function checkFolder(folder: string, files: string[]): string {
  const missing = files.filter((file) => !existsSync(join(folder, file)));
  if (missing.length === 0) return folder;
  const remedy = 'Name a folder that holds the model, or a hub model such as google-t5/t5-small.';
  throw unavailable(`The model folder ${folder} lacks ${missing.join(', ')}. ${remedy}`);
}

async function isIntact(path: string, { sha256 }: HubFile): Promise<boolean> {
  if (!sha256) return true;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex') === sha256;
}

function downloadFailure({ model, file }: HubFile, error: unknown): DocqacError {
  const remedy =
    'Check the name, the network, HTTPS_PROXY, HF_ENDPOINT and HF_TOKEN, or run "docqac models pull --models DIR" on a ' +
    'connected machine, copy that folder here and pass --models DIR. Instant suggestions need no model.';
  return unavailable(`Cannot download ${file} of the model ${model}: ${reasonOf(error)}. ${remedy}`, error);
}

/**
 * The folder that holds a model's files. `name` is such a folder, or a hub name whose missing files are downloaded.
 * A download is always verified; `recheck` also verifies the files that are already here, and replaces damaged ones.
 */
export async function fetchModel(
  name: string,
  files: string[],
  { models }: ModelCache,
  reporter: Reporter,
  { recheck = false } = {},
): Promise<string> {
  if (!isHubModel(name)) return checkFolder(resolve(name), files);
  const model = fullNameOf(name);
  const { revision = 'main', sha256 } = PINNED_MODELS.get(model) ?? {};
  const folder = resolve(models, model, revision);
  for (const file of files) {
    const source = { model, revision, file, sha256: sha256?.[file] };
    const path = join(folder, file);
    if (existsSync(path) && (!recheck || (await isIntact(path, source)))) continue;
    await download(source, path, reporter).catch((error) => {
      throw downloadFailure(source, error);
    });
  }
  return folder;
}

export function fetchDecoder(name: string, cache: ModelCache, reporter: Reporter): Promise<string> {
  return fetchModel(name, CHECKPOINT_FILES, cache, reporter);
}
