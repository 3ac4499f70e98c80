import { DocqacError, hasCode } from '../core/errors.js';
import { type Filter, parseFilter, passesFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import { checkSize, checkText } from '../core/request-checks.js';
import type { Mode, Suggestion, SuggestRequest } from '../core/wire.js';
import type { Candidate, Tries } from '../decoder/candidate.js';
import { GUIDED_DRAFTS } from '../decoder/guided/decoding.js';
import { instantCandidates } from '../decoder/instant/candidates.js';
import { candidatesFor, finishList, type ListOptions } from '../decoder/list.js';
import type { DocumentIndex } from '../index/document-index.js';
import { PhraseFinder } from '../index/phrase-finder.js';
import { WHOLE_COLLECTION } from '../query-log/records.js';
import { isProtected } from '../store/sync-source.js';
import { normalise } from '../text/normalise.js';
import { drawFromCollection, lookUpInCollection, triesOf } from './collection-candidates.js';
import type { CollectionReader } from './collection-reader.js';
import { type CollectionView, openView } from './collection-view.js';
import type { Keystroke } from './inference/job-costs.js';
import type { InferenceRequest } from './inference/protocol.js';
import { loggedQueries } from './logged-queries.js';
import { relatedTo } from './related-documents.js';
import { type Acronym, acronymsInCollection, acronymsInDocument } from './rules/acronyms.js';
import { type CompiledRules, rulesOf } from './rules/compiled-rules.js';
import { countMatches } from './rules/match-counts.js';
import type { PinnedSuggestion } from './rules/pins.js';
import { type Evidence, type RuleScope, withPins, withSynonyms } from './rules/suggestion-rules.js';
import { trainedRanker } from './served-query-models.js';
import type { SuggestOptions } from './suggest-options.js';

/** What one request draws on: a document, or the visible part of a collection. */
interface Scope extends RuleScope {
  document?: DocumentIndex;
  tries?: Tries;
  /** The commonest of `languages`. */
  language: string;
  languages: string[];
  acronymsIn(text: string): Acronym[] | Promise<Acronym[]>;
  /** Undefined for a pin that does not hold here, or that would show what the caller is not to see. */
  evidenceFor(pin: PinnedSuggestion): Promise<Evidence | undefined>;
}

/** Adds the model's candidates to the instant ones and ranks them all. Undefined if the model gives no answer. */
export type Ranker = (request: InferenceRequest) => Promise<Candidate[] | undefined>;

type Answer = { suggestions: Suggestion[]; mode: Mode };

/** How many candidates are drawn at most, where the blocklist removes many. */
const MOST_CANDIDATES = 500;
/** More are drawn than a list shows, so this many may be blocked with no second draw. */
const SPARE_CANDIDATES = 2;
/** How many rows a cluster is asked for on a keystroke, where it decides what the caller may read. */
const CLUSTER_ROWS = { unfiltered: 24, filtered: 200 };
/** The transformer knows no other language well enough to improve on the tries. */
export const MODEL_LANGUAGE = 'en';

export async function suggest(
  reader: CollectionReader,
  request: SuggestRequest,
  options: SuggestOptions,
): Promise<Answer> {
  const { prefix, document, size = 10, mode = 'guided' } = request;
  checkText('prefix', prefix, LIMITS.queryLength);
  checkSize(size, LIMITS.suggestions);
  if (mode !== 'guided' && mode !== 'instant') {
    throw new DocqacError('invalid_input', 'The mode must be "guided" or "instant".');
  }
  const filter = parseFilter(request.filter);
  if (prefix.length > LIMITS.prefixLength) {
    await (document === undefined ? reader.checkExists() : reader.open(document));
    return { suggestions: [], mode: 'instant' };
  }
  const scope =
    document === undefined
      ? await collectionScope(reader, request, filter)
      : await documentScope(reader, document, request);
  if (scope.document && !passesFilter(scope.document.manifest.metadata, filter))
    return { suggestions: [], mode: 'instant' };
  const rules = await rulesOf(reader);
  const rank = mode === 'guided' ? await rankerFor(reader, scope, prefix, options) : undefined;
  return runPipeline(reader, scope, { prefix, size, rank, rules });
}

/** The steps of every suggestion, served or evaluated: candidates, ranking, then the rules and the list. */
export async function runPipeline(
  reader: CollectionReader,
  scope: Scope,
  { prefix, size, rank, rules }: { prefix: string; size: number; rank?: Ranker; rules: CompiledRules },
): Promise<Answer> {
  const { tries, language, languages } = scope;
  const isBlocked = await rules.blocklist.filterFor(languages);
  const expand = await rules.synonyms.expanderFor(languages);
  const candidates = await drawCandidates(scope, Math.max(candidatesFor(size), rank ? GUIDED_DRAFTS : 0), isBlocked);
  // In a collection, the model takes its context from the document that gives most to the best candidate.
  const [document] =
    scope.document || !rank
      ? [scope.document]
      : await reader.openAll(candidates.flatMap((each) => each.document ?? []).slice(0, 1));
  const related = rank && document && language === MODEL_LANGUAGE ? await relatedTo(reader, document) : [];
  const ranked = await rank?.({ prefix, size, candidates, document, related, tries });
  const expanded = await withSynonyms(ranked ?? candidates, scope, {
    prefix,
    expansions: [...expand(prefix), ...(await scope.acronymsIn(prefix))],
    unfinished: () => rules.synonyms.ofUnfinished(normalise(prefix)),
  });
  const pins = rules.pins.suggestionsFor(prefix).filter(({ key }) => !isBlocked(key));
  const suggestions = await withPins(
    finishList(expanded, { size, language, isBlocked }),
    pins,
    scope.evidenceFor,
    size,
  );
  // The ranking counts a phrase's very words, but the reader is shown the number of matches that choosing it gives.
  if (tries) for (const suggestion of suggestions) suggestion.count = countMatches(tries, suggestion.text, expand);
  return { suggestions, mode: ranked ? 'guided' : 'instant' };
}

/** Blocked candidates are replaced at once, so that the list is still full after the rules. */
async function drawCandidates(scope: Scope, limit: number, isBlocked: ListOptions['isBlocked']): Promise<Candidate[]> {
  for (let drawn = limit; ; drawn = Math.min(3 * drawn, MOST_CANDIDATES)) {
    const candidates = await scope.candidates(drawn);
    const allowed = candidates.filter(({ key }) => !isBlocked(key));
    if (allowed.length === candidates.length && drawn === limit) return candidates;
    const isEnough = allowed.length >= limit - SPARE_CANDIDATES || candidates.length < drawn;
    if (isEnough || drawn >= MOST_CANDIDATES) return allowed.slice(0, limit);
  }
}

/**
 * Outside English, a model that the collection has trained. It has learned from every document and every reader, so it
 * answers only those who may see them all. With no document to hold its words to, it adds nothing to the tries.
 */
function rankerFor(
  reader: CollectionReader,
  scope: Scope,
  prefix: string,
  options: SuggestOptions,
): Promise<Ranker | undefined> | undefined {
  const { document, language, tries } = scope;
  if (language === MODEL_LANGUAGE) return pooledRanker(reader, { prefix, document }, options);
  return tries && !tries.isProtected ? trainedRanker(reader, language, options) : undefined;
}

/** Ranks in the collection's inference pool. Undefined if the pool does not admit the keystroke. */
async function pooledRanker(
  { context, collection }: CollectionReader,
  keystroke: Keystroke,
  options: SuggestOptions,
): Promise<Ranker | undefined> {
  const pool = await (await context.inference()).of(collection.name);
  const admission = pool.admit(keystroke, options);
  if (!admission) return undefined;
  return (request) =>
    pool.complete(request, options, admission).catch((error) => {
      if (!hasCode(error, 'model_unavailable')) throw error;
      context.noticeNoModel(error);
      return undefined;
    });
}

/** A restricted caller is treated as in a protected collection: others' queries may tell of documents they cannot read. */
async function hidesOtherQueries(reader: CollectionReader): Promise<boolean> {
  return reader.restriction !== undefined || isProtected(reader.collection);
}

export async function documentScope(
  reader: CollectionReader,
  id: string,
  { prefix, typos = true }: SuggestRequest,
): Promise<Scope> {
  const document = await reader.open(id);
  const tries = await triesOf(document, await hidesOtherQueries(reader));
  tries.documentLog = await loggedQueries(reader, id);
  tries.globalLog = await loggedQueries(reader, WHOLE_COLLECTION);
  const lookUp = (text: string): Evidence | undefined => {
    const count = PhraseFinder.of(tries.positions, tries.language).count(text);
    return count > 0 ? { count } : undefined;
  };
  return {
    document,
    tries,
    language: tries.language,
    languages: [tries.language],
    candidates: (limit, other) => instantCandidates(other ?? prefix, tries, { limit, typos: typos && !other }),
    lookUp,
    acronymsIn: (text) => acronymsInDocument(tries, text),
    // A pin of the whole collection also holds in each document that has its phrase.
    evidenceFor: async (pin) =>
      pin.document === undefined ? lookUp(pin.suggestion) : pin.document === id ? { count: 0 } : undefined,
  };
}

async function collectionScope(
  reader: CollectionReader,
  { prefix, typos = true }: SuggestRequest,
  filter?: Filter,
): Promise<Scope> {
  const limit = filter ? CLUSTER_ROWS.filtered : CLUSTER_ROWS.unfiltered;
  const view = await openView(reader, { filter, typed: prefix, limit });
  // A cluster chose a restricted caller's documents for the prefix, so it is asked again for another text.
  const viewFor = async (typed?: string): Promise<CollectionView> =>
    typed && view.isPartial ? openView(reader, { filter, typed, limit }) : view;
  const lookUp = async (text: string) => lookUpInCollection(await viewFor(text), text);
  // A filtered list has only what the matching documents hold.
  const isProtected = filter !== undefined || (await hidesOtherQueries(reader));
  const request = { reader, view, prefix, isProtected, globalLog: await loggedQueries(reader, WHOLE_COLLECTION) };
  const { languages } = view;
  return {
    language: languages[0],
    languages,
    candidates: async (limit, other) =>
      drawFromCollection(
        { ...request, view: await viewFor(other), prefix: other ?? prefix },
        { limit, typos: typos && !other },
      ),
    lookUp,
    acronymsIn: (text) => acronymsInCollection(reader, view, text),
    // A pin's words may come from any document, so a caller who sees only some must find them in one of those.
    evidenceFor: async (pin) =>
      pin.document === undefined
        ? ((await lookUp(pin.suggestion)) ?? (filter || reader.restriction ? undefined : { count: 0 }))
        : undefined,
  };
}
