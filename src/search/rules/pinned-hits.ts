import type { Ranking } from '../../index/collection/rank-documents.js';

/** Makes hits of the pinned documents that the request's view has, so that the total and the facets count them. Returns those. */
export function admitPinned(ranking: Ranking, pinned: readonly string[]): string[] {
  return pinned.filter((id) =>
    ranking.segments.some(({ matcher: { table, view }, documents }) => {
      const document = table.find(id);
      if (document < 0 || view.mask?.[document] === 0) return false;
      if (documents.includes(document)) return true;
      documents.push(document);
      ranking.total++;
      return true;
    }),
  );
}
