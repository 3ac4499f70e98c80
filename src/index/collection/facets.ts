import type { MetadataValue } from '../../core/metadata.js';
import type { SegmentHits } from './rank-documents.js';

export interface FacetCount {
  value: MetadataValue;
  count: number;
}

/** How many hits hold each value of a field, the commonest first. A filter takes 7 and "7" as one value, and so does this. */
export function countFacet(segments: readonly SegmentHits[], field: string, limit: number): FacetCount[] {
  const counts = new Map<string, FacetCount>();
  for (const { matcher, documents } of segments) {
    const isHit = new Uint8Array(matcher.table.size);
    for (const document of documents) isHit[document] = 1;
    matcher.table.forEachValue(field, ([, value], holders) => {
      let count = 0;
      for (const document of holders) count += isHit[document];
      if (count > 0) counts.set(String(value), { value, count: count + (counts.get(String(value))?.count ?? 0) });
    });
  }
  return [...counts]
    .sort(([a, first], [b, second]) => second.count - first.count || (a < b ? -1 : 1))
    .slice(0, limit)
    .map(([, facet]) => facet);
}
