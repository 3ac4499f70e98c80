import { fitMetadata, isObject } from '../../../core/metadata.js';
import { fieldOf, withoutField } from './entry.js';

/** A table holds an object as JSON in a cell. */
function objectIn(value: unknown): Record<string, unknown> | undefined {
  if (typeof value !== 'string' || !value.startsWith('{')) return isObject(value) ? value : undefined;
  try {
    return JSON.parse(value);
  } catch {
    return undefined;
  }
}

/** The fields of the record's `metadata` object, then all its others but those `used`. With `chosen`, only those. */
export function metadataOfRecord(
  record: unknown,
  used: readonly string[],
  chosen?: readonly string[],
): ReturnType<typeof fitMetadata> {
  const rest = used.reduce(withoutField, record);
  const own = objectIn(fieldOf(rest, 'metadata'));
  if (chosen) return fitMetadata(chosen.map((name) => [name, fieldOf(own, name) ?? fieldOf(record, name)]));
  const others = own ? withoutField(rest, 'metadata') : rest;
  // A column with no name is a row number or a margin.
  return fitMetadata([own, others].flatMap((fields) => Object.entries(fields ?? {})).filter(([name]) => name !== ''));
}
