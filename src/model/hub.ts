import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { Dispatcher, RequestInit, Response } from 'undici';
import { messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import { readSwitch } from '../core/switches.js';
import { writeAtomically } from './atomic-file.js';

export interface HubFile {
  model: string;
  revision: string;
  file: string;
  /** Absent for a model that is not pinned: the hub's own checksum is used. */
  sha256?: string;
}

/** A transfer that brings nothing for this long has failed. */
const STALL_MS = 120_000;

/** As for curl, a proxy with no scheme speaks HTTP. */
function proxyIn(variable: string): string | undefined {
  const proxy = process.env[variable.toLowerCase()] || process.env[variable];
  return !proxy || proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** Node's own fetch ignores the proxy variables. This agent reads NO_PROXY by itself, for each redirect too. */
async function openAgent(): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import('undici');
  const proxies = { httpProxy: proxyIn('HTTP_PROXY'), httpsProxy: proxyIn('HTTPS_PROXY') };
  // Company proxies seldom tunnel to a port other than 443, so plain HTTP is forwarded instead.
  return new EnvHttpProxyAgent({ ...proxies, proxyTunnel: false });
}

/** Why a download failed. fetch reports every network fault as "fetch failed", with the reason at the end of its causes. */
export function reasonOf(error: unknown): string {
  const { cause } = error as Error;
  return cause instanceof Error ? reasonOf(cause) : messageOf(error);
}

async function request({ model, revision, file }: HubFile, init: RequestInit): Promise<Response> {
  const { fetch } = await import('undici');
  if (readSwitch('HF_HUB_OFFLINE', process.env.HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  const token = process.env.HF_TOKEN;
  // fetch drops the token when a redirect leads to another origin.
  const headers = { 'accept-encoding': 'identity', ...(token && { authorization: `Bearer ${token}` }) };
  return fetch(`${endpoint}/${model}/resolve/${revision}/${file}`, { ...init, headers });
}

/** The hub tags a large file with its SHA-256, on the redirect to its storage if there is one. */
async function statedChecksum(source: HubFile, init: RequestInit): Promise<string | undefined> {
  const { headers } = await request(source, { ...init, method: 'HEAD', redirect: 'manual' });
  return (headers.get('x-linked-etag') ?? headers.get('etag'))?.match(/\b[\da-f]{64}\b/)?.[0];
}

export async function download(source: HubFile, path: string, reporter: Reporter): Promise<void> {
  const stalled = new AbortController();
  const init = { dispatcher: await openAgent(), signal: stalled.signal };
  const timer = setTimeout(() => stalled.abort(new Error('the hub stopped answering')), STALL_MS);
  try {
    const expected = source.sha256 ?? (await statedChecksum(source, init));
    const { ok, status, headers, body } = await request(source, init);
    if (!ok || !body) throw new Error(`the hub answered ${status}`);
    const task = `Downloading ${source.model} (${source.file})`;
    const progress = { task, unit: 'bytes', done: 0, total: Number(headers.get('content-length')) || undefined };
    const hash = createHash('sha256');
    async function* watched(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      for await (const chunk of chunks) {
        timer.refresh();
        hash.update(chunk);
        progress.done += chunk.length;
        reporter.progress({ ...progress });
        yield chunk;
      }
    }
    await writeAtomically(path, async (partial) => {
      await writeFile(partial, watched(body), { flush: true });
      if (expected && hash.digest('hex') !== expected) throw new Error('what arrived has the wrong checksum');
    });
  } finally {
    clearTimeout(timer);
    stalled.abort();
    await init.dispatcher.destroy();
  }
}
