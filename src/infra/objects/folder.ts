import { type FileHandle, mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { type Address, type ByteRange, type ObjectStore, unreachable } from './object-store.js';

/** Calls beyond this many wait, so that a large batch cannot use up the process's file descriptors. */
const MOST_OPEN = 64;

async function withFile<Result>(path: string, flags: string, use: (file: FileHandle) => Promise<Result>) {
  const file = await open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

async function syncFolder(folder: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform !== 'win32') await withFile(folder, 'r', (file) => file.sync());
}

async function readRange(file: FileHandle, [start, length]: ByteRange): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await file.read(bytes, filled, length - filled, start + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** One file for each object. Nothing names an object before `put` has resolved, so it is written in place. */
export class Folder implements ObjectStore {
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  constructor(private readonly address: Address) {}

  get(name: string, range?: ByteRange): Promise<Uint8Array | undefined> {
    return this.#inTurn(() =>
      withFile(join(this.address.url, name), 'r', (file) => (range ? readRange(file, range) : file.readFile())).catch(
        (error) => (error.code === 'ENOENT' ? undefined : Promise.reject(error)),
      ),
    );
  }

  put(name: string, bytes: Uint8Array): Promise<void> {
    const { url } = this.address;
    const path = join(url, name);
    return this.#inTurn(async () => {
      // It holds documents, which other users of the machine may have no right to.
      if (dirname(path) === url) await mkdir(url, { recursive: true, mode: 0o700 });
      await mkdir(dirname(path), { recursive: true });
      await withFile(path, 'w', (file) => file.writeFile(bytes).then(() => file.datasync()));
      for (let entry = path; entry.length > url.length; entry = dirname(entry)) await syncFolder(dirname(entry));
    });
  }

  delete(name: string): Promise<void> {
    return this.#inTurn(() => rm(join(this.address.url, name), { force: true }));
  }

  async #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#running < MOST_OPEN) this.#running++;
    else await new Promise<void>((resume) => this.#waiting.push(resume));
    try {
      return await work();
    } catch (cause) {
      throw unreachable(this.address, `${messageOf(cause)}.`, cause);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }
}
