import { buildSegment, type SegmentInput } from '../../index/collection/build-segment.js';
import { mergeSegments } from '../../index/collection/merge-segments.js';
import { unpack } from '../../store/packing.js';
import { packPart, unpackPart } from '../../store/segments.js';
import type { StoredBlob } from '../../store/stored-blob.js';

export type StoredInput = Omit<SegmentInput, 'trie' | 'positions'> & Record<'trie' | 'positions', StoredBlob>;

export interface StoredSegment {
  parts: (Uint8Array | undefined)[];
  deleted: number[];
}

/** The CPU work of the collection index. It takes and gives bytes as they are stored, so that it can run in a child. */
export const segmentTasks = {
  /** `ids` are the segment's documents, in order. An input whose blobs are damaged or replaced is left out. */
  async build(stored: StoredInput[]): Promise<{ parts: Uint8Array[]; ids: string[] }> {
    const inputs = stored.flatMap((input) => {
      const [trie, positions] = [input.trie, input.positions].map(({ packed, hash }) => unpack(packed, hash));
      return trie && positions ? { ...input, trie, positions } : [];
    });
    return { parts: buildSegment(inputs).map(packPart), ids: inputs.map(({ id }) => id) };
  },

  /** Gives the merged parts, or the place of an input that is damaged or gone. */
  async merge(stored: StoredSegment[]): Promise<{ parts: Uint8Array[] } | { unreadable: number }> {
    const inputs = stored.map(({ parts, deleted }) => ({
      parts: parts.flatMap((part) => unpackPart(part) ?? []),
      deleted,
    }));
    const unreadable = inputs.findIndex(({ parts }, n) => parts.length < stored[n].parts.length);
    return unreadable < 0 ? { parts: mergeSegments(inputs).map(packPart) } : { unreadable };
  },
};

export type SegmentTasks = typeof segmentTasks;
