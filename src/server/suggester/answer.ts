import { hasCode } from '../../core/errors.js';
import { parseFilter, passesFilter } from '../../core/filter.js';
import type { Metadata } from '../../core/metadata.js';
import type { Suggestion, SuggestRequest } from '../../core/wire.js';
import type { CollectionReader } from '../../search/collection-reader.js';
import { normalise } from '../../text/normalise.js';
import { editsAllowed, isWithin } from './fuzziness.js';
import { DOCUMENT_CONTEXT, type Scope, type SearchRequest, type SourceField, type Suggester } from './request.js';

export type Suggest = (request: SuggestRequest) => Promise<{ suggestions: Suggestion[] }>;

interface Option {
  text: string;
  _index: string;
  /** Absent for a logged query that belongs to no document. */
  _id?: string;
  _score: number;
  _source?: Partial<Record<SourceField, string>>;
  contexts?: Record<string, string[]>;
}

type Found = Suggestion & { scope?: Scope };

/** As in Elasticsearch, a context that names nothing has no options. */
async function suggestionsOf(suggest: Suggest, request: SuggestRequest): Promise<Suggestion[]> {
  try {
    return (await suggest(request)).suggestions;
  } catch (error) {
    const isAbsent =
      hasCode(error, 'not_found') || hasCode(error, 'still_indexing') || hasCode(error, 'unreadable_file');
    if (isAbsent) return [];
    throw error;
  }
}

/** One list over all the suggester's contexts, best first. */
async function gather(suggest: Suggest, { scopes }: Suggester, request: SuggestRequest): Promise<Found[]> {
  if (!scopes) return suggestionsOf(suggest, request);
  const lists = await Promise.all(
    scopes.map(async (scope) => {
      const { name, values, boost } = scope;
      const document = name === DOCUMENT_CONTEXT ? values[0] : undefined;
      const filter = document === undefined ? values.map((value) => `${name}:${value}`) : undefined;
      const suggestions = await suggestionsOf(suggest, { ...request, document, filter });
      return suggestions.map((each) => ({
        ...each,
        document: document ?? each.document,
        score: each.score * boost,
        scope,
      }));
    }),
  );
  return lists.flat().sort((a, b) => b.score - a.score);
}

/** Corrections only fill the places that exact matches leave, and score below them all. */
async function complete(suggest: Suggest, suggester: Suggester, { mode }: SearchRequest): Promise<Found[]> {
  const { prefix, size, fuzziness, scopes, skipsDuplicates } = suggester;
  const seen = new Set<string>();
  const isNew = ({ text, document }: Suggestion): boolean =>
    seen.size < seen.add(scopes && !skipsDuplicates ? `${document}\0${normalise(text)}` : normalise(text)).size;
  const exact = (await gather(suggest, suggester, { prefix, size, mode, typos: false })).filter(isNew);
  if (exact.length >= size || !fuzziness || editsAllowed(prefix, fuzziness) === 0) return exact.slice(0, size);
  const ceiling = (exact.at(-1)?.score ?? Infinity) / 2;
  const corrections = (await gather(suggest, suggester, { prefix, size, mode: 'instant', typos: true }))
    .filter((each) => isWithin(fuzziness, prefix, each.text) && isNew(each))
    .map((each) => ({ ...each, score: Math.min(each.score, ceiling) }));
  return [...exact, ...corrections].slice(0, size);
}

/** The values by which an option was found. */
function contextsOf({ name, values }: Scope, metadata: Metadata | undefined): Option['contexts'] {
  const isHeld = (value: string): boolean => passesFilter(metadata, parseFilter(`${name}:${value}`));
  return { [name]: name === DOCUMENT_CONTEXT || !metadata ? values : values.filter(isHeld) };
}

async function optionsOf(
  reader: CollectionReader,
  suggestions: Found[],
  { scopes }: Suggester,
  { sourceFields }: SearchRequest,
): Promise<Option[]> {
  const ids = new Set(suggestions.flatMap(({ document }) => document ?? []));
  const documents = sourceFields || scopes ? await reader.openAll([...ids]) : [];
  return suggestions.map(({ text, score, document, scope }) => {
    const manifest = documents.find(({ id }) => id === document)?.manifest;
    return {
      text,
      _index: reader.collection.name,
      _id: document,
      _score: score,
      _source: sourceFields && Object.fromEntries(sourceFields.map((field) => [field, manifest?.[field]])),
      contexts: scope && contextsOf(scope, manifest?.metadata),
    };
  });
}

/** The answer in the shape of Elasticsearch's, for a collection that exists. */
export async function answerSearch(
  reader: CollectionReader,
  suggest: Suggest,
  request: SearchRequest,
): Promise<object> {
  const startMs = performance.now();
  await reader.checkExists();
  const entries = await Promise.all(
    request.suggesters.map(async (suggester) => {
      const { name, prefix } = suggester;
      const options = await optionsOf(reader, await complete(suggest, suggester, request), suggester, request);
      return [
        request.hasTypedKeys ? `completion#${name}` : name,
        [{ text: prefix, offset: 0, length: prefix.length, options }],
      ];
    }),
  );
  return {
    took: Math.round(performance.now() - startMs),
    timed_out: false,
    _shards: { total: 1, successful: 1, skipped: 0, failed: 0 },
    hits: { total: { value: 0, relation: 'eq' }, max_score: null, hits: [] },
    suggest: entries.length > 0 ? Object.fromEntries(entries) : undefined,
  };
}
