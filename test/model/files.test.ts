import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { openCheckpoint } from '../../src/model/checkpoint.js';
import { CHECKPOINT_FILES, EMBEDDER_FILES, fetchDecoder, fetchModel } from '../../src/model/files.js';
import { runCommand } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

const settings = resolveSettings();
const real = {
  [settings.model]: await fetchDecoder(settings.model, settings, SILENT),
  [settings.embedder]: await fetchModel(settings.embedder, EMBEDDER_FILES, settings, SILENT),
  [settings.reranker]: await fetchModel(settings.reranker, CHECKPOINT_FILES, settings, SILENT),
};
const CONFIG = readFileSync(join(real[settings.model], 'config.json'));

let answer = mirror;
let requests = [];
const hub = createServer((request, response) => {
  requests.push(request);
  answer(request, response);
}).listen(0, '127.0.0.1');
await once(hub, 'listening');
afterAll(() => hub.close());

function mirror({ url }, response) {
  const [, model, file] = url.match(/^\/(.+)\/resolve\/\w+\/(.+)$/);
  response.end(readFileSync(join(real[model], file)));
}

let models = '';
beforeEach(() => {
  [answer, requests, models] = [mirror, [], scratchFolder()];
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${hub.address().port}/`);
  vi.stubEnv('HF_HUB_OFFLINE', '');
  vi.stubEnv('HF_TOKEN', 'hf_test');
});
afterEach(() => vi.unstubAllEnvs());

const fetchConfig = (name = 't5-small', reporter = SILENT, options = {}) =>
  fetchModel(name, ['config.json'], { models }, reporter, options);
const filesLeft = () =>
  readdirSync(models, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name);

describe('a download', () => {
  it('asks HF_ENDPOINT once for the pinned revision, with HF_TOKEN, and reports progress', async () => {
    const progress = vi.fn();
    const folder = await fetchConfig('t5-small', { ...SILENT, progress });
    await fetchConfig();
    expect(readFileSync(join(folder, 'config.json'))).toEqual(CONFIG);
    expect(requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ['/google-t5/t5-small/resolve/df1b051c49625cf57a3d0d8d3863ed4d13564fe4/config.json', 'Bearer hf_test'],
    ]);
    expect(progress).toHaveBeenLastCalledWith(expect.objectContaining({ done: CONFIG.length, total: CONFIG.length }));
  });

  it.each([
    ['wrong checksum', (_, response) => response.end('{}')],
    ['answered 404', (_, response) => response.writeHead(404).end()],
    [
      'Cannot download',
      (_, response) => response.writeHead(200, { 'content-length': 999 }).write('{', () => response.destroy()),
    ],
  ])('that fails (%s) leaves nothing, and can be tried again', async (cause, fault) => {
    answer = fault;
    await expect(fetchConfig()).rejects.toMatchObject({
      code: 'model_unavailable',
      message: expect.stringContaining(cause),
    });
    expect(filesLeft()).toEqual([]);
    answer = mirror;
    await fetchConfig();
    expect(filesLeft()).toEqual(['config.json']);
  });

  it('can run twice at once, and clears away what a killed one left', async () => {
    const folder = await fetchConfig();
    writeFileSync(join(folder, 'config.json'), 'damaged');
    writeFileSync(join(folder, 'config.json.old.partial'), '{');
    utimesSync(join(folder, 'config.json.old.partial'), 0, 0);
    await Promise.all([1, 2].map(() => fetchConfig('t5-small', SILENT, { recheck: true })));
    expect(filesLeft()).toEqual(['config.json']);
    expect(readFileSync(join(folder, 'config.json'))).toEqual(CONFIG);
  });

  it('of a model that is not pinned is checked against the hub’s checksum', async () => {
    const etag = `"${createHash('sha256').update('right').digest('hex')}"`;
    answer = (_, response) => response.writeHead(200, { etag }).end('wrong');
    await expect(fetchConfig('team/model')).rejects.toThrow('wrong checksum');
    answer = (_, response) => response.writeHead(200, { etag }).end('right');
    await fetchConfig('team/model');
    expect(filesLeft()).toEqual(['config.json']);
  });

  it('is not tried under HF_HUB_OFFLINE, and the message says what to do', async () => {
    vi.stubEnv('HF_HUB_OFFLINE', '1');
    await expect(fetchConfig()).rejects.toThrow(/HF_HUB_OFFLINE is set.*docqac models pull/);
    expect(requests).toEqual([]);
  });
});

describe('a model in a folder', () => {
  it('is recognised under any name, and gets its shipped adapter', async () => {
    const model = join(models, 'my copy');
    symlinkSync(real[settings.model], model);
    const { name, adapter } = await openCheckpoint({ models, model }, SILENT);
    expect(name).toBe('google-t5/t5-small');
    expect(adapter.path).toMatch(/adapter-t5-small/);
  });

  it('names the file that it lacks, or that is cut short', async () => {
    const model = join(models, 'broken');
    mkdirSync(model);
    await expect(openCheckpoint({ models, model }, SILENT)).rejects.toThrow('lacks config.json, tokenizer.json');
    cpSync(real[settings.model], model, { recursive: true });
    truncateSync(join(model, 'model.safetensors'), 100_000);
    await expect(openCheckpoint({ models, model }, SILENT)).rejects.toThrow(/model.safetensors is cut short/);
  });
});

it('docqac models pull prepares a folder that serves guided suggestions and questions with no network', async () => {
  const pulled = await runCommand(['models', 'pull', '--models', models, '--json']);
  expect(JSON.parse(pulled.stdout).models.map(({ name }) => name)).toEqual([
    settings.embedder,
    settings.model,
    settings.reranker,
  ]);
  requests = [];
  const flags = ['--models', models, '--data', scratchFolder(), '--json'];
  await runCommand(['ingest', 'samples/lease.md', ...flags]);
  const reply = JSON.parse((await runCommand(['suggest', 'ind', '--document', 'lease.md', ...flags])).stdout);
  expect(reply.mode).toBe('guided');
  expect(reply.suggestions[0].text).toMatch(/^ind/i);
  const answer = await runCommand(['passages', 'who fixes the roof', '--document', 'lease.md', ...flags]);
  expect(JSON.parse(answer.stdout).mode).toBe('semantic');
  expect(requests).toEqual([]);
});
