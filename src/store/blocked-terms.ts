import { DocqacError } from '../core/errors.js';
import { getJson, updateJson } from '../core/json-values.js';
import { LIMITS } from '../core/limits.js';
import type { CollectionStore } from '../core/store.js';
import { normalise } from '../text/normalise.js';
import { UNSPACED } from '../text/scripts.js';

export const BLOCKLIST = 'blocklist';

let unitPattern: RegExp | undefined;

/** Words, and single characters of the scripts that are written without spaces. */
export function unitsOf(key: string): string[] {
  unitPattern ??= new RegExp(`[${UNSPACED}+#]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, 'gu');
  return key.match(unitPattern) ?? [];
}

export async function blockedTerms(collection: CollectionStore): Promise<string[]> {
  return (await getJson<string[]>(collection.values, BLOCKLIST)) ?? [];
}

export interface BlocklistChange {
  add?: readonly string[];
  remove?: readonly string[];
}

/** Returns the terms that are now blocked. */
export async function changeBlocklist(
  collection: CollectionStore,
  { add = [], remove = [] }: BlocklistChange,
): Promise<string[]> {
  for (const term of add) {
    if (term.length <= LIMITS.prefixLength && unitsOf(normalise(term)).length > 0) continue;
    const message = `"${term.slice(0, 40)}" cannot be blocked. Give a word or phrase of up to ${LIMITS.prefixLength} characters.`;
    throw new DocqacError('invalid_input', message);
  }
  return updateJson<string[]>(collection.values, BLOCKLIST, (current = []) => {
    const byKey = new Map([...current, ...add].map((term) => [normalise(term), term.trim()]));
    for (const term of remove) byKey.delete(normalise(term));
    if (byKey.size <= LIMITS.blockedTerms) return [...byKey.values()].sort();
    throw new DocqacError('too_large', `A blocklist holds up to ${LIMITS.blockedTerms} terms. Remove some first.`);
  });
}
