import type { Document } from '../../core/document.js';
import type { Spans } from '../../index/chunks.js';
import { TopK } from '../../index/top-k.js';
import type { Vectors } from '../../index/vectors.js';

/** About the 300 words of the DocQAC paper's summaries. */
const SUMMARY_CHUNKS = 10;
const SHORTLIST = 100;
/** Maximal marginal relevance: how much a chunk loses for its likeness to one already taken. */
const REDUNDANCY_WEIGHT = 0.4;

/** The document's own summary, or else the chunks that are nearest to its mean and least like each other, best first. */
export function summaryOf(
  { summary, text }: Document,
  outline: Record<'chunks' | 'code', Spans>,
  vectors: Vectors,
): string[] {
  if (summary) return [summary];
  const central = new TopK(SHORTLIST);
  for (let row = 0; row < vectors.size; row++) {
    const isCode = outline.code.around(outline.chunks.at(row)[0]) !== undefined;
    central.offer(row, vectors.cosine(row, vectors.centroid) - Number(isCode));
  }
  const candidates = central.ids.map((row, n) => ({ row, centrality: central.weights[n], likeness: 0 }));
  const gain = ({ centrality, likeness }: (typeof candidates)[number]): number =>
    centrality - REDUNDANCY_WEIGHT * likeness;
  const taken: string[] = [];
  while (taken.length < SUMMARY_CHUNKS && candidates.length > 0) {
    const [{ row }] = candidates.sort((a, b) => gain(b) - gain(a)).splice(0, 1);
    taken.push(text.slice(...outline.chunks.at(row)));
    const vector = vectors.row(row);
    for (const other of candidates) other.likeness = Math.max(other.likeness, vectors.cosine(other.row, vector));
  }
  return taken;
}
