import { DocqacError, hasCode } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { checkSize, checkText } from '../core/request-checks.js';
import type { Mode, Suggestion, SuggestRequest } from '../core/wire.js';
import type { Candidate, Tries } from '../decoder/candidate.js';
import { GUIDED_DRAFTS } from '../decoder/guided/decoding.js';
import { instantCandidates } from '../decoder/instant/candidates.js';
import { collectionCandidates } from '../decoder/instant/collection.js';
import { candidatesFor, finishList } from '../decoder/list.js';
import { WHOLE_COLLECTION } from '../query-log/records.js';
import { isProtected } from '../store/sync-source.js';
import { openBlocklist } from './blocklist.js';
import { documentsFor, relatedTo } from './choose-documents.js';
import type { CollectionReader } from './collection-reader.js';
import type { DocumentIndex } from './document-index.js';
import type { InferencePool } from './inference/pool.js';
import { loggedQueries } from './logged-queries.js';

export interface SuggestOptions {
  /** How long to wait for the model before the instant answer goes out. Without one, it waits. */
  deadlineMs?: number;
  /** Drops the model's work on a keystroke that the reader has typed past. */
  signal?: Pick<AbortSignal, 'aborted'>;
}

/** What one request draws on. */
interface Scope {
  document?: DocumentIndex;
  tries?: Tries;
  /** The commonest of `languages`. */
  language: string;
  languages: string[];
  candidates(limit: number): Candidate[];
}

/** Drawn when the blocklist has eaten into the list. */
const MOST_CANDIDATES = 500;
/** The model knows no other language well enough to improve on the tries. */
const MODEL_LANGUAGE = 'en';

export async function suggest(
  reader: CollectionReader,
  request: SuggestRequest,
  options: SuggestOptions,
): Promise<{ suggestions: Suggestion[]; mode: Mode }> {
  const { prefix, document, size = 10, mode = 'guided' } = request;
  checkText('prefix', prefix, LIMITS.prefixLength);
  checkSize(size, LIMITS.suggestions);
  if (mode !== 'guided' && mode !== 'instant') {
    throw new DocqacError('invalid_input', 'The mode must be "guided" or "instant".');
  }

  const scope = await (document === undefined
    ? collectionScope(reader, request)
    : documentScope(reader, document, request));
  const blocklist = await reader.recent('blocklist', () => openBlocklist(reader.collection));
  const isBlocked = blocklist.filterFor(scope.languages);
  const wantsModel = mode === 'guided' && scope.language === MODEL_LANGUAGE;
  const pool = wantsModel ? await (await reader.engine.inference()).of(reader.collection.name) : undefined;
  const isGuided = pool !== undefined && !pool.refuses({ ...scope, prefix }, options);
  const limit = Math.max(candidatesFor(size), isGuided ? GUIDED_DRAFTS : 0);
  let candidates = scope.candidates(limit);
  if (candidates.some(({ key }) => isBlocked(key))) {
    candidates = scope
      .candidates(MOST_CANDIDATES)
      .filter(({ key }) => !isBlocked(key))
      .slice(0, limit);
  }
  const guided = isGuided ? await guide(reader, pool, scope, { prefix, size, candidates }, options) : undefined;
  const suggestions = finishList(guided ?? candidates, { size, language: scope.language, isBlocked });
  return { suggestions, mode: guided ? 'guided' : 'instant' };
}

async function guide(
  reader: CollectionReader,
  pool: InferencePool,
  { document, tries }: Scope,
  keystroke: { prefix: string; size: number; candidates: Candidate[] },
  options: SuggestOptions,
): Promise<Candidate[] | undefined> {
  const related = document ? await relatedTo(reader, document) : [];
  try {
    return await pool.complete({ ...keystroke, document, related, tries }, options);
  } catch (error) {
    if (!hasCode(error, 'model_unavailable')) throw error;
    reader.engine.noticeNoModel(error);
    return undefined;
  }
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
  const { content, positions } = await document.phrases();
  const { language } = document.manifest;
  const tries: Tries = {
    content,
    positions,
    documentLog: await loggedQueries(reader, id),
    globalLog: await loggedQueries(reader, WHOLE_COLLECTION),
    language,
    isProtected: await hidesOtherQueries(reader),
  };
  return {
    document,
    tries,
    language,
    languages: [language],
    candidates: (limit) => instantCandidates(prefix, tries, { limit, typos }),
  };
}

async function collectionScope(reader: CollectionReader, { prefix, typos = true }: SuggestRequest): Promise<Scope> {
  const documents = await documentsFor(reader, prefix);
  const isProtected = await hidesOtherQueries(reader);
  // Where others' queries are hidden, only a document that the caller may read can vouch for one.
  const globalLog = isProtected && documents.length === 0 ? undefined : await loggedQueries(reader, WHOLE_COLLECTION);
  if (documents.length === 0 && !globalLog) await reader.checkExists();
  const members = await Promise.all(
    documents.map(async (document) => {
      const { content, positions } = await document.phrases();
      return { id: document.id, tries: { content, positions, language: document.manifest.language, isProtected } };
    }),
  );
  return {
    language: commonestLanguage(documents),
    languages: members.map(({ tries }) => tries.language),
    candidates: (limit) => collectionCandidates(prefix, members, globalLog, { limit, typos }),
  };
}

function commonestLanguage(documents: readonly DocumentIndex[]): string {
  const counts = new Map<string, number>();
  for (const { manifest } of documents) counts.set(manifest.language, (counts.get(manifest.language) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 'en';
}
