import { strFromU8 } from 'fflate';
import { LIMITS } from '../../../core/limits.js';
import { findOutermost, parseMarkup, type Root, textIn } from '../markup.js';
import { tooLarge } from '../refusals.js';
import { entriesOfZip } from './zip.js';

/** The XML files of a zip archive, by path. */
export type Parts = Record<string, Uint8Array>;

const isXml = (path: string): boolean => /\.(xml|rels)$/i.test(path);

/** Sizes are summed before anything is unpacked, and no part is unpacked past its stated size. */
export function unpackParts(bytes: Uint8Array): Parts {
  const entries = entriesOfZip(bytes).filter(({ name }) => isXml(name));
  if (entries.reduce((sum, { size }) => sum + size, 0) > LIMITS.unpackedBytes) throw tooLarge('unpackedBytes');
  return Object.fromEntries(entries.map(({ name, unpack }) => [name, unpack()]));
}

/** A missing part reads as an empty one. */
export function parsePart(parts: Parts, path: string): Root {
  return parseMarkup(parts[path] ? strFromU8(parts[path]) : '', 'xml');
}

export function titleIn(parts: Parts, path: string): string {
  return textIn(findOutermost(parsePart(parts, path), 'dc:title'));
}
