import { hash } from 'node:crypto';
import type { RowName } from '../../core/token.js';
import type { Hit } from './driver.js';

export function shortHash(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'base64url').slice(0, 22);
}

/** The part of a search that makes each hit carry its version. */
export const WITH_VERSIONS = { seq_no_primary_term: true, version: true } as const;

export function rowNameOf(hit: Hit): RowName {
  return { index: hit._index, id: hit._id, routing: hit._routing };
}

/** Changes with every write to the row. It starts again in a recreated index. */
export function versionOf(hit: Hit): string {
  return `${hit._primary_term}.${hit._seq_no}.${hit._version}`;
}

/** The document id for a row whose `_id` is not unique. Other rows use their `_id`. */
export function qualifiedIdOf({ index, id, routing }: RowName): string {
  return routing === undefined ? `${id}@${index}` : `${id}@${index}@${routing}`;
}

/** The values at a dotted path, through arrays, and whether `_source` spells it `{"a.b": …}` or `{"a": {"b": …}}`. */
export function textsAt(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsAt(item, path));
  if (value === null || value === undefined) return [];
  if (typeof value !== 'object') return path === '' && /\S/.test(String(value)) ? [String(value)] : [];
  return Object.entries(value).flatMap(([key, inner]) =>
    path === key || path.startsWith(`${key}.`) ? textsAt(inner, path.slice(key.length + 1)) : [],
  );
}

/** Equal for two sources only if they hold the same text in each of the fields. */
export function digestOfFields(source: unknown, fields: readonly string[]): string {
  return shortHash(fields.map((field) => textsAt(source, field)));
}
