import type { DocumentStore } from '../core/document-store.js';
import type { Failure } from '../core/errors.js';
import type { DocumentEntry } from '../core/manifest.js';

export type FailedEntry = DocumentEntry & { failure: Failure };

/** Failed documents, then suggestible documents whose embedding failed. */
export async function* failedEntries(
  documents: DocumentStore,
  isWanted: (id: string) => boolean = () => true,
): AsyncGenerator<FailedEntry> {
  for (const mark of ['failed', 'parked'] as const) {
    for await (const ids of documents.marked(mark)) {
      const entries = await Promise.all(ids.filter(isWanted).map((id) => documents.entry(id)));
      yield* entries.filter((entry): entry is FailedEntry => entry?.failure !== undefined);
    }
  }
}
