import type { Restriction } from '../../core/caller.js';
import type { DocumentEntry } from '../../core/manifest.js';

/** The documents whose ids a token lists. */
export function listedDocuments(documents: readonly string[]): Restriction {
  const allowed = new Set(documents);
  const ids = [...allowed].sort();
  return {
    readable: async (entries: readonly DocumentEntry[]) => entries.filter(({ id }) => allowed.has(id)),
    find: async (_typed, limit) => ids.slice(0, limit),
    async list({ after, limit }) {
      const rest = after === undefined ? ids : ids.filter((id) => id > after);
      return { ids: rest.slice(0, limit), next: rest.length > limit ? rest[limit - 1] : undefined };
    },
  };
}
