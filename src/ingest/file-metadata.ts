import { fitMetadata, type Metadata } from '../core/metadata.js';
import { fileTypeOf } from './readers/formats.js';

/** `a/b/c.pdf` gets the folders `a` and `a/b`, and the type `pdf`. macOS may store a name's accents apart from its letters. */
export function fileMetadata(path: string, mediaType?: string): Metadata | undefined {
  const names = path.normalize().split('/').slice(0, -1).filter(Boolean);
  const folder = names.map((_name, n) => names.slice(0, n + 1).join('/'));
  return fitMetadata(Object.entries({ folder, type: fileTypeOf(path, mediaType) })).metadata;
}
