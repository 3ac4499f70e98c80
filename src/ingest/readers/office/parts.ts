import { strFromU8, unzipSync } from 'fflate';
import { LIMITS } from '../../../core/limits.js';
import { findOutermost, parseMarkup, type Root, textIn } from '../markup.js';
import { tooLarge } from '../refusals.js';

/** The XML files of a zip archive, by path. */
export type Parts = Record<string, Uint8Array>;

const isXml = (path: string): boolean => /\.(xml|rels)$/i.test(path);

/** Sizes are summed before anything is unpacked, and no part is unpacked past its stated size. */
export function unpackParts(bytes: Uint8Array): Parts {
  let total = 0;
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (isXml(name)) total += originalSize;
      return false;
    },
  });
  if (total > LIMITS.unpackedBytes) throw tooLarge('unpackedBytes');
  return unzipSync(bytes, { filter: ({ name }) => isXml(name) });
}

/** A missing part reads as an empty one. */
export function parsePart(parts: Parts, path: string): Root {
  return parseMarkup(parts[path] ? strFromU8(parts[path]) : '', 'xml');
}

export function titleIn(parts: Parts, path: string): string {
  return textIn(findOutermost(parsePart(parts, path), 'dc:title'));
}
