import type { Hit } from '../../infra/elasticsearch/driver.js';
import { textsAt, valuesAt } from '../../infra/elasticsearch/row.js';
import type { FieldChoice } from '../../store/sync-source.js';

const NUMERIC = new Intl.Collator('en', { numeric: true });

/** Numbers go by value, `c2` before `c10`, and a chunk with no position last. */
function comparePositions(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? NUMERIC.compare(a, b) : difference;
}

/**
 * A document's rows in reading order: the parent's own row, then by the order field. Ties go by the numbers in their
 * ids, or where the ids are random, in the order of writing.
 */
export function inReadingOrder(hits: readonly Hit[], { parent, order }: FieldChoice): Hit[] {
  if (parent === undefined) return [...hits];
  const rows = hits.map((hit) => ({
    hit,
    isChunk: textsAt(hit._source, parent).length > 0,
    position: order && textsAt(hit._source, order)[0],
  }));
  const patterns = new Set(rows.flatMap(({ hit, isChunk }) => (isChunk ? hit._id.replace(/\d+/g, '0') : [])));
  const writtenAt = ({ _seq_no = 0 }: Hit): number => (patterns.size > 1 ? _seq_no : 0);
  rows.sort(
    (a, b) =>
      Number(a.isChunk) - Number(b.isChunk) ||
      comparePositions(a.position, b.position) ||
      writtenAt(a.hit) - writtenAt(b.hit) ||
      NUMERIC.compare(a.hit._id, b.hit._id),
  );
  return rows.map(({ hit }) => hit);
}

/** A field's values in one row, sorted by the order field where both lie in the same list of objects. */
export function chunksAt(source: unknown, field: string, order: string | undefined): string[] {
  const steps = order?.split('.').slice(0, -1) ?? [];
  const holder = steps
    .map((_step, n) => `${steps.slice(0, n + 1).join('.')}.`)
    .findLast((path) => field.startsWith(path));
  const objects = holder ? valuesAt(source, holder.slice(0, -1)) : [];
  if (!holder || !order || objects.length < 2) return textsAt(source, field);
  const positionOf = (object: unknown): string | undefined => textsAt(object, order.slice(holder.length))[0];
  return objects
    .sort((a, b) => comparePositions(positionOf(a), positionOf(b)))
    .flatMap((object) => textsAt(object, field.slice(holder.length)));
}
