import { DocqacError } from '../core/errors.js';
import { parseFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import { checkQuery, checkSize } from '../core/request-checks.js';
import type {
  Method,
  Passage,
  PassagesRequest,
  PassagesResponse,
  SearchRequest,
  SearchResponse,
} from '../core/wire.js';
import { countFacet } from '../index/collection/facets.js';
import { parseQuery } from '../index/collection/query.js';
import { type Ranking, rankDocuments } from '../index/collection/rank-documents.js';
import type { DocumentIndex } from '../index/document-index.js';
import { RERANKED } from '../rag/reranking.js';
import type { Expansion } from '../text/expansions.js';
import type { CollectionReader } from './collection-reader.js';
import { correctQuery } from './collection-spelling.js';
import { openView } from './collection-view.js';
import { passagesIn } from './passages.js';
import { rerankDocuments } from './reranking/rerank-documents.js';
import { acronymsInCollection } from './rules/acronyms.js';
import { rulesOf } from './rules/compiled-rules.js';
import { admitPinned } from './rules/pinned-hits.js';
import type { SuggestOptions } from './suggest-options.js';

const PASSAGES_PER_HIT = 3;
/** How many rows a cluster is asked for, where it decides what the caller may read. Each is then checked with it. */
const CLUSTER_ROWS = { fewest: 200, most: 1000 };
/** A list of passages is drawn from at most this many documents. */
const MOST_PASSAGE_DOCUMENTS = 20;

interface Found {
  ranking: Ranking;
  documents: DocumentIndex[];
  method: Method;
  corrected?: string;
  pinned: string[];
  passagesIn(document: DocumentIndex, size: number, orStart?: boolean): Promise<Passage[]>;
  isPartial?: boolean;
}

async function findDocuments(
  reader: CollectionReader,
  { query, filter, from = 0, size, rerank = true }: SearchRequest & { size: number },
  options: SuggestOptions,
): Promise<Found> {
  const count = Math.max(RERANKED, from + size);
  const limit = Math.min(CLUSTER_ROWS.most, Math.max(CLUSTER_ROWS.fewest, count));
  const { synonyms, pins } = await rulesOf(reader);
  // The languages are known only once the view is open, so what a cluster must be asked for goes by English forms.
  const alsoFor = reader.restriction ? (await synonyms.expanderFor([]))(query).flatMap(({ texts }) => texts) : [];
  const view = await openView(reader, {
    filter: parseFilter(filter),
    typed: [...alsoFor, query].join(' '),
    limit,
    pinned: reader.restriction && (await pins.documentsFor(query, [])),
  });
  const { segments, languages, isPartial } = view;
  const expand = await synonyms.expanderFor(languages);
  const rank = async (text: string): Promise<{ ranking: Ranking; expansions: Expansion[] }> => {
    const expansions = [...expand(text), ...(await acronymsInCollection(reader, view, text))];
    return {
      expansions,
      ranking: await rankDocuments(segments, parseQuery(text, languages[0], expansions), { count }),
    };
  };
  const asTyped = await rank(query);
  const pinnedAsTyped = admitPinned(asTyped.ranking, await pins.documentsFor(query, languages));
  // A query that an admin has pinned is no slip.
  const corrected =
    pinnedAsTyped.length > 0 ? undefined : await correctQuery(segments, query, asTyped.ranking.absent, languages[0]);
  const { ranking, expansions } = corrected ? await rank(corrected) : asTyped;
  const pinned = corrected ? admitPinned(ranking, await pins.documentsFor(corrected, languages)) : pinnedAsTyped;
  const searched = corrected ?? query;
  const others = ranking.ids.filter((id) => !pinned.includes(id));
  const { ids, ...method } = rerank
    ? await rerankDocuments(reader, { query: searched, ids: others, from: Math.max(0, from - pinned.length) }, options)
    : { ids: others, mode: 'lexical' as const };
  return {
    ranking,
    documents: await reader.openAll([...pinned, ...ids].slice(from, from + size)),
    method,
    corrected,
    isPartial,
    pinned,
    passagesIn: (document, most, orStart) => passagesIn(document, searched, most, expansions, orStart),
  };
}

function checkPage(from: number, size: number): void {
  checkSize(size, LIMITS.searchPage);
  if (Number.isInteger(from) && from >= 0 && from + size <= LIMITS.searchDepth) return;
  const message = `"from" must be a whole number from 0, and with "size" at most ${LIMITS.searchDepth}. Narrow the search to see the rest.`;
  throw new DocqacError('invalid_input', message);
}

function checkFacets(facets: readonly string[]): void {
  if (Array.isArray(facets) && facets.length <= LIMITS.facets && facets.every((field) => typeof field === 'string'))
    return;
  throw new DocqacError('invalid_input', `"facets" must be a list of up to ${LIMITS.facets} metadata fields.`);
}

/** The documents that match a query, best first, each with its best passages. */
export async function search(
  reader: CollectionReader,
  request: SearchRequest,
  options: SuggestOptions,
): Promise<SearchResponse> {
  const { query, facets = [], from = 0, size = 10 } = request;
  checkQuery(query);
  checkPage(from, size);
  checkFacets(facets);
  const { ranking, documents, method, corrected, isPartial, ...found } = await findDocuments(
    reader,
    { ...request, size },
    options,
  );
  const hits = documents.map(async (document) => {
    const { title, url, metadata = {} } = document.manifest;
    const passages = await found.passagesIn(document, PASSAGES_PER_HIT);
    return {
      document: document.id,
      title,
      ...(url && { url }),
      metadata,
      ...(found.pinned.includes(document.id) && { pinned: true }),
      passages,
    };
  });
  const counts = facets.map((field) => [field, countFacet(ranking.segments, field, LIMITS.facetValues)]);
  return {
    total: ranking.total,
    ...(isPartial && { isTotalLowerBound: true }),
    hits: await Promise.all(hits),
    ...method,
    ...(counts.length > 0 && { facets: Object.fromEntries(counts) }),
    ...(corrected && { corrected }),
  };
}

/** Passages from the whole collection: each document's best, in the documents' order, before any document's second. */
export async function searchPassages(
  reader: CollectionReader,
  { query, filter, size = 10, rerank }: PassagesRequest,
  options: SuggestOptions,
): Promise<PassagesResponse> {
  checkQuery(query);
  checkSize(size, LIMITS.passages);
  const { documents, method, corrected, ...found } = await findDocuments(
    reader,
    {
      query,
      filter,
      size: Math.min(size, MOST_PASSAGE_DOCUMENTS),
      rerank,
    },
    options,
  );
  const each = size - documents.length + 1;
  // A pinned document need not have the query's words, and here a document is shown only by a passage.
  const lists = await Promise.all(
    documents.map((document) => found.passagesIn(document, each, found.pinned.includes(document.id))),
  );
  const passages: Passage[] = [];
  for (let place = 0; place < each; place++) passages.push(...lists.flatMap((list) => list[place] ?? []));
  return { passages: passages.slice(0, size), ...method, ...(corrected && { corrected }) };
}
