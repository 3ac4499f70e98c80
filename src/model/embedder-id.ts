import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { fullNameOf, PINNED_MODELS } from './catalogue.js';
import { EMBEDDER_FILES, isHubModel } from './files.js';

const MINI_LM = 'Xenova/all-MiniLM-L6-v2';
const ID = /^(.*)@([\da-f]{16})$/s;

const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');
const fingerprintOf = (parts: string[]): string => sha256(parts.join()).slice(0, 16);

/** A pinned model's fingerprint comes from its files, so a copy in any folder counts as the same embedder. */
function hubFingerprintOf(model: string): string {
  const pinned = PINNED_MODELS.get(model);
  return fingerprintOf(pinned ? EMBEDDER_FILES.map((file) => pinned.sha256[file]) : [model]);
}

const fileHashes = new Map<string, string>();

function hashOfFile(path: string): string {
  const { size, ctimeMs } = statSync(path);
  const key = `${size} ${ctimeMs} ${path}`;
  const hash = fileHashes.get(key) ?? sha256(readFileSync(path));
  fileHashes.set(key, hash);
  return hash;
}

/** Undefined for a folder that is not here, as when only Redis's workers have it. */
function folderFingerprintOf(folder: string): string | undefined {
  const paths = EMBEDDER_FILES.map((file) => resolve(folder, file));
  return paths.every(existsSync) ? fingerprintOf(paths.map(hashOfFile)) : undefined;
}

/** Parses an id. The default embedder's name without a fingerprint is read as the pinned default embedder. */
function readId(id: string): { name: string; fingerprint?: string } {
  const [, name = id, fingerprint] = ID.exec(id) ?? [];
  return { name, fingerprint: fingerprint ?? (id === basename(MINI_LM) ? hubFingerprintOf(MINI_LM) : undefined) };
}

/** How a manifest names the embedder of this hub name or folder: `NAME@FINGERPRINT`. It downloads nothing. */
export function embedderIdOf(embedder: string): string {
  const name = basename(embedder);
  const fingerprint = isHubModel(embedder) ? hubFingerprintOf(fullNameOf(embedder)) : folderFingerprintOf(embedder);
  return fingerprint === undefined || fingerprint === readId(name).fingerprint ? name : `${name}@${fingerprint}`;
}

/** Whether two embedders' vectors can be compared. If an id has no fingerprint, as in release 0.1, names decide. */
export function isSameEmbedder(a: string, b: string): boolean {
  if (a === b) return true;
  const [first, second] = [readId(a), readId(b)];
  return first.fingerprint && second.fingerprint
    ? first.fingerprint === second.fingerprint
    : first.name === second.name;
}
