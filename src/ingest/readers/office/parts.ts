import { posix } from 'node:path';
import { strFromU8 } from 'fflate';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { LIMITS } from '../../../core/limits.js';
import { asBuffer } from '../../../infra/backend.js';
import { findOutermost, parseMarkup, type Root, textIn } from '../markup.js';
import { tooLarge, understated } from '../refusals.js';

/** The XML and HTML files of a zip archive, by path. */
export type Parts = Record<string, Uint8Array>;

/** Downloads often gain bytes after the archive's end record. Office ignores them, but yauzl refuses the file. */
function trimArchive(bytes: Buffer): Buffer {
  const end = bytes.lastIndexOf('PK\x05\x06', -22, 'latin1');
  return end < 0 ? bytes : bytes.subarray(0, end + 22 + bytes.readUInt16LE(end + 20));
}

async function unpack(zip: ZipFile, entry: Entry): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    size += chunk.length;
    if (size > entry.uncompressedSize) throw understated();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Sizes are summed before anything is unpacked, and no part is unpacked past its stated size. */
export async function unpackParts(bytes: Uint8Array): Promise<Parts> {
  // Names never become paths on disk, so yauzl need not check them. `unpack` checks sizes, to give a clear error.
  const options = { decodeStrings: false, validateEntrySizes: false, autoClose: false };
  const zip = await fromBufferPromise(trimArchive(asBuffer(bytes)), options);
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry())
    if (/\.(xml|rels|opf|x?html?)$/i.test(String(entry.fileName))) entries.push(entry);
  const statedBytes = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (statedBytes > LIMITS.unpackedBytes) throw tooLarge('unpackedBytes');
  const parts: Parts = {};
  for (const entry of entries) parts[String(entry.fileName)] = await unpack(zip, entry);
  return parts;
}

/** A missing part reads as an empty one. */
export function parsePart(parts: Parts, path: string): Root {
  return parseMarkup(parts[path] ? strFromU8(parts[path]) : '', 'xml');
}

export function titleIn(parts: Parts, path: string): string {
  return textIn(findOutermost(parsePart(parts, path), 'dc:title'));
}

/** The parts that a part refers to, by the id of the relationship. */
export function linksOf(parts: Parts, path: string): Map<string, string> {
  const { dir, base } = posix.parse(path);
  const links = findOutermost(parsePart(parts, `${dir}/_rels/${base}.rels`), 'Relationship');
  return new Map(links.map(({ attribs }) => [attribs.Id, posix.resolve('/', dir, attribs.Target).slice(1)]));
}
