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
export function valuesAt(value: unknown, path: string): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  if (value === null || value === undefined) return [];
  if (path === '') return [value];
  if (typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    path === key || path.startsWith(`${key}.`) ? valuesAt(inner, path.slice(key.length + 1)) : [],
  );
}

/** Those values as text, without blank ones. A `semantic_text` of an index made before 8.18 is `{text, inference}`. */
export function textsAt(source: unknown, path: string): string[] {
  return valuesAt(source, path).flatMap((value) => {
    if (typeof value === 'object') return textsAt(value, 'text');
    return /\S/.test(String(value)) ? [String(value)] : [];
  });
}

/** A search's `_source` for these fields, without the embeddings that the `semantic` ones may hold. */
export function sourceFilterOf(fields: string[], semantic: readonly string[] = []): object {
  return semantic.length > 0 ? { includes: fields, excludes: semantic.map((field) => `${field}.inference`) } : fields;
}

/** The id of the parent that a row is a chunk of. A row that names none is its own. */
export function parentOf({ _id, _source }: Pick<Hit, '_id' | '_source'>, parentField: string | undefined): string {
  return (parentField && textsAt(_source, parentField)[0]) || _id;
}

/** Equal for two sources only if they hold the same text in each of the fields. */
export function digestOfFields(source: unknown, fields: readonly string[]): string {
  return shortHash(fields.map((field) => textsAt(source, field)));
}
