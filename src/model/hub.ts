import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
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

function request({ model, revision, file }: HubFile, init: RequestInit): Promise<Response> {
  if (readSwitch('HF_HUB_OFFLINE', process.env.HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  const token = process.env.HF_TOKEN;
  // fetch drops the token when a redirect leads to another origin.
  const headers = { 'accept-encoding': 'identity', ...(token && { authorization: `Bearer ${token}` }) };
  return fetch(`${endpoint}/${model}/resolve/${revision}/${file}`, { ...init, headers });
}

/** The hub tags a large file with its SHA-256, on the redirect to its storage if there is one. */
async function statedChecksum(source: HubFile, signal: AbortSignal): Promise<string | undefined> {
  const { headers } = await request(source, { method: 'HEAD', redirect: 'manual', signal });
  return (headers.get('x-linked-etag') ?? headers.get('etag'))?.match(/\b[\da-f]{64}\b/)?.[0];
}

export async function download(source: HubFile, path: string, reporter: Reporter): Promise<void> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error('the hub stopped answering')), STALL_MS);
  try {
    const expected = source.sha256 ?? (await statedChecksum(source, stalled.signal));
    const { ok, status, headers, body } = await request(source, { signal: stalled.signal });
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
  }
}
