import { parseFilter, passesFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import { checkQuery, checkSize } from '../core/request-checks.js';
import type { Fallback, MatchesResponse, Method, Passage, PassagesRequest, PassagesResponse } from '../core/wire.js';
import { decodeContent } from '../index/content.js';
import type { DocumentIndex } from '../index/document-index.js';
import type { PassageFinder } from '../rag/passages.js';
import type { QueryAnalysis } from '../rag/query-analysis.js';
import { MODEL_LANGUAGE } from '../rag/reranking.js';
import { isEmbeddedBy, meaningIn } from '../rag/retriever.js';
import { isEnglishWord } from '../text/english-words.js';
import type { Expand, Expansion } from '../text/expansions.js';
import { normalise } from '../text/normalise.js';
import { isQuestion } from '../text/questions.js';
import { triesOf } from './collection-candidates.js';
import type { CollectionReader } from './collection-reader.js';
import { acronymsInDocument } from './rules/acronyms.js';
import { rulesOf } from './rules/compiled-rules.js';
import type { SuggestOptions } from './suggest-options.js';

/** From this many words on, one of them may well stand in a document by chance. */
const WORDS_FOR_CHANCE = 4;
/** In words. A shorter hit is quick to open again, and keeping each would push the collection index out of the cache. */
const SHORTEST_KEPT_HIT = 4000;

let finders: Promise<typeof import('../rag/passages.js')> | undefined;

const FINDER_BLOBS = ['content', 'chunks', 'bm25', 'concordance'] as const;

/** Without `keep`, a finder that is not in the cache stays out of it. */
export async function passageFinderOf(document: DocumentIndex, keep = true): Promise<PassageFinder> {
  const build = async (...[content, chunks, bm25, concordance]: Uint8Array[]): Promise<PassageFinder> => {
    finders ??= import('../rag/passages.js');
    const { PassageFinder } = await finders;
    return new PassageFinder(decodeContent(content), { chunks, bm25, concordance }, document.manifest.language);
  };
  return document.open(FINDER_BLOBS, build, keep);
}

function titled({ manifest: { title } }: DocumentIndex, passages: Passage[]): Passage[] {
  return passages.map((passage) => ({ ...passage, title }));
}

async function expanderIn(reader: CollectionReader, document: DocumentIndex): Promise<Expand> {
  const [{ synonyms }, tries] = await Promise.all([rulesOf(reader), triesOf(document, false)]);
  const expand = await synonyms.expanderFor([tries.language]);
  return (query) => [...expand(query), ...acronymsInDocument(tries, query)];
}

/** A document's best passages by their words alone, for a query that has been corrected and expanded against the whole collection. */
export async function passagesIn(
  document: DocumentIndex,
  query: string,
  size: number,
  expansions: Expansion[] = [],
  orStart = false,
): Promise<Passage[]> {
  const finder = await passageFinderOf(document, document.manifest.words >= SHORTEST_KEPT_HIT);
  return titled(
    document,
    finder.byWords(finder.analyser.analyse(query, { correct: false, expand: () => expansions }), size, orStart),
  );
}

/** A phrase that the document has, a quotation, words of its title and a few keywords that stand together. */
function needsNoModel(query: QueryAnalysis, finder: PassageFinder): boolean {
  if (query.occurrences.length > 0 || query.quoted.length > 0 || query.words.length === 0) return true;
  // A name or a code that the document lacks has no meaning to search by, and the models would guess from its letters.
  if (query.words.every((word) => !isEnglishWord(normalise(word.text)) && word.spans().length === 0)) return true;
  if (isQuestion(query.text)) return false;
  const [best] = finder.byWords(query, 1);
  // Only a word of the title leads to a passage with no match.
  return best !== undefined && (best.missing.length === 0 || best.matches.length === 0);
}

/** Whether the passages share one word each with a query that is mostly about things which the document never names. */
function isByChance({ words, quoted }: QueryAnalysis, passages: Passage[]): boolean {
  return (
    words.length >= WORDS_FOR_CHANCE &&
    quoted.length === 0 &&
    passages.every(({ missing }) => missing.length >= words.length - 1) &&
    words.filter((word) => word.spans().length === 0).length > words.length / 2
  );
}

export async function findPassages(
  reader: CollectionReader,
  id: string,
  { query: typed, filter, size = 10, rerank = true }: PassagesRequest,
  options: SuggestOptions,
): Promise<PassagesResponse> {
  checkQuery(typed);
  checkSize(size, LIMITS.passages);
  const conditions = parseFilter(filter);
  const document = await reader.open(id);
  const { metadata, language, blobs } = document.manifest;
  if (!passesFilter(metadata, conditions)) return { passages: [], mode: 'lexical' };

  const finder = await passageFinderOf(document);
  const query = finder.analyser.analyse(typed, { expand: await expanderIn(reader, document) });
  const reply = (passages: Passage[], method: Method): PassagesResponse => ({
    passages: titled(document, passages),
    ...method,
    ...(query.corrected && { corrected: query.corrected }),
  });
  const lexical = (fallback?: Fallback): PassagesResponse => {
    const passages = finder.byWords(query, size);
    return reply(isByChance(query, passages) ? [] : passages, { mode: 'lexical', ...(fallback && { fallback }) });
  };
  if (!rerank || language !== MODEL_LANGUAGE || needsNoModel(query, finder)) return lexical();
  if (!blobs.vectors) return lexical('not_embedded');

  const reranker = await reader.context.reranker();
  const { result, fallback = 'not_embedded' } = await reranker.run(async (models) => {
    if (!isEmbeddedBy(document, models.embedder)) return undefined;
    return finder.byMeaning(query, await meaningIn(document, await models.embed(query.text)), models, size);
  }, options);
  return result ? reply(result, { mode: 'semantic' }) : lexical(fallback);
}

export async function findMatches(reader: CollectionReader, query: string, id: string): Promise<MatchesResponse> {
  checkQuery(query);
  const document = await reader.open(id);
  const finder = await passageFinderOf(document);
  const analysis = finder.analyser.analyse(query, { expand: await expanderIn(reader, document) });
  return { matches: finder.matches(analysis), ...(analysis.corrected && { corrected: analysis.corrected }) };
}
