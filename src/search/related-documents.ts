import type { Topic } from '../core/manifest.js';
import { documentsWithPhrases } from '../index/collection/completions.js';
import type { DocumentIndex } from '../index/document-index.js';
import { SegmentUnreadable } from '../store/segments.js';
import type { CollectionReader } from './collection-reader.js';
import { uncheckedView } from './collection-view.js';

const RELATED = 10;
const TOPICS_COMPARED = 12;

/** Documents that share topics with this one and that the caller may read. No relation is stored. */
export async function relatedTo(reader: CollectionReader, document: DocumentIndex): Promise<DocumentIndex[]> {
  const { id } = document;
  const ids = await reader.recent(`related/${id}`, async () => {
    try {
      const { segments } = await uncheckedView(reader);
      const topics = (await document.phrases()).content
        .top('', TOPICS_COMPARED)
        .map(({ key, weight }): Topic => [key, weight]);
      const found = await documentsWithPhrases(segments, topics, RELATED + 1);
      return found.filter((other) => other !== id).slice(0, RELATED);
    } catch (error) {
      // They only add context, so a keystroke in a document does not fail with the collection index.
      if (error instanceof SegmentUnreadable) return [];
      throw error;
    }
  });
  return reader.openAll(ids);
}
