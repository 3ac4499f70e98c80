import type { SegmentEntry } from '../../store/catalog.js';

const MB = 2 ** 20;
/** No merge makes a larger segment. This bounds a merge's memory, and what one rewrite for a delete costs. */
export const LARGEST_SEGMENT_BYTES = 96 * MB;
/** While documents keep coming, segments merge ten of a size at a time, so each document is rewritten only a few times. */
export const TIER_WIDTH = 10;
/** Segments up to this size are one tier, and lose their deleted documents at once. */
export const SMALL_BYTES = MB / 4;
/** A larger segment is rewritten once this share of it is deleted, or its first delete is this old. */
export const MOST_DELETED = { share: 0.2, ms: 10 * 60_000 };

const liveBytes = ({ bytes, documents, deleted }: SegmentEntry): number => bytes * (1 - deleted.length / documents);
const totalBytes = (segments: readonly SegmentEntry[]): number =>
  segments.reduce((sum, each) => sum + liveBytes(each), 0);
const tierOf = (segment: SegmentEntry): number =>
  Math.max(0, Math.ceil(Math.log(liveBytes(segment) / SMALL_BYTES) / Math.log(TIER_WIDTH)));

function needsRewrite({ bytes, documents, deleted, firstDeletedMs = Infinity }: SegmentEntry, nowMs: number): boolean {
  if (deleted.length === 0) return false;
  return (
    bytes <= SMALL_BYTES ||
    deleted.length >= MOST_DELETED.share * documents ||
    nowMs >= firstDeletedMs + MOST_DELETED.ms
  );
}

/** The segments to merge into one next; none if nothing is due. `isBusy`: more documents are on their way. */
export function planMerge(segments: readonly SegmentEntry[], isBusy: boolean, nowMs = Date.now()): SegmentEntry[] {
  const sorted = segments.toSorted((a, b) => liveBytes(a) - liveBytes(b));
  if (isBusy) {
    for (const tier of new Set(sorted.map(tierOf))) {
      const peers = sorted.filter((segment) => tierOf(segment) === tier);
      const fitting = peers.filter((_, n) => totalBytes(peers.slice(0, n + 1)) <= LARGEST_SEGMENT_BYTES);
      if (peers.length >= TIER_WIDTH && fitting.length > 1) return fitting;
    }
  } else {
    // At rest, each segment ends up larger than all smaller ones together, so a search meets only a few.
    const last = sorted.findLastIndex((segment, n) => {
      const smaller = totalBytes(sorted.slice(0, n));
      return n > 0 && liveBytes(segment) <= smaller && liveBytes(segment) + smaller <= LARGEST_SEGMENT_BYTES;
    });
    if (last > 0) return sorted.slice(0, last + 1);
  }
  return sorted.filter((segment) => needsRewrite(segment, nowMs)).slice(0, 1);
}
