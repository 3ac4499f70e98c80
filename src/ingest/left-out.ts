import type { Omission } from '../core/document.js';
import type { DocumentStore } from '../core/document-store.js';

/** A document that lacks part of its file. */
export interface PartialDocument {
  id: string;
  leftOut: Omission[];
}

const MOST_LISTED = 1000;

/** The first thousand, or undefined where there is none. */
export async function partialDocuments(
  documents: DocumentStore,
  isWanted: (id: string) => boolean = () => true,
): Promise<PartialDocument[] | undefined> {
  const found: PartialDocument[] = [];
  for await (const ids of documents.marked('partial')) {
    const entries = await Promise.all(ids.filter(isWanted).map((id) => documents.entry(id)));
    for (const entry of entries)
      if (entry?.manifest?.leftOut) found.push({ id: entry.id, leftOut: entry.manifest.leftOut });
    if (found.length >= MOST_LISTED) break;
  }
  return found.length > 0 ? found.slice(0, MOST_LISTED) : undefined;
}
