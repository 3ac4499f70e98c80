import type { Candidate, Tries } from '../decoder/candidate.js';
import type { CandidateOptions } from '../decoder/instant/candidates.js';
import { type CollectionEvidence, collectionCandidates, type Member } from '../decoder/instant/collection.js';
import { LATER_WORD_MATCHES, mayBeLaterWord } from '../decoder/instant/inexact.js';
import { isUnverified } from '../decoder/instant/logs.js';
import { TOPIC_SURPLUS } from '../decoder/instant/main-topics.js';
import { isSpelledAs } from '../decoder/instant/spellings.js';
import { parseTyped, type Typed } from '../decoder/instant/typed.js';
import { indexedWords } from '../index/collection/build-segment.js';
import { type Completion, completePhrase, completeWord } from '../index/collection/completions.js';
import { type Clause, parseQuery } from '../index/collection/query.js';
import { rankDocuments } from '../index/collection/rank-documents.js';
import type { DocumentIndex } from '../index/document-index.js';
import { wordsInKey } from '../index/positional-index.js';
import { otherPrefixesOf } from '../index/prefix-spellings.js';
import type { Trie } from '../index/trie.js';
import { isUnspaced } from '../text/scripts.js';
import { answeringTitles, subjectPhrases } from './answering-titles.js';
import type { CollectionReader } from './collection-reader.js';
import { readingsOf, respellFinished } from './collection-spelling.js';
import type { CollectionView } from './collection-view.js';

/** Where the index's phrases do not fill a list, this many documents add their own phrases, back-off and typos. */
const MEMBERS = 3;
/** The letters of a last word from which it helps to choose documents. */
const SHORTEST_TAIL = 2;
const READINGS = 2;
/** How many logged queries are looked up in the index, and how many of a restricted caller's documents may confirm one. */
const WITNESSES = { queries: 12, documents: 24 };

export interface CollectionRequest {
  reader: CollectionReader;
  view: CollectionView;
  prefix: string;
  globalLog?: Trie;
  /** A logged query is offered only if a visible document has all its words. */
  isProtected: boolean;
}

export async function triesOf(document: DocumentIndex, isProtected: boolean): Promise<Tries> {
  const { content, positions } = await document.phrases();
  return { content, positions, language: document.manifest.language, isProtected };
}

async function openMembers({ reader, isProtected }: CollectionRequest, ids: readonly string[]): Promise<Member[]> {
  const documents = await reader.openAll([...new Set(ids)]);
  return Promise.all(documents.map(async (each) => ({ id: each.id, tries: await triesOf(each, isProtected) })));
}

/** The documents that best match the finished words and a word that starts with the last. */
async function bestDocuments(view: CollectionView, { key, splits: [last] }: Typed): Promise<string[]> {
  const { segments, languages } = view;
  const tail = last?.tail ?? key;
  const finished = last ? parseQuery(last.headKey.replaceAll('"', ' '), languages[0]) : [];
  const head = finished.filter(({ isRequired }) => !isRequired);
  // Nearly every document has a word that starts with a given letter, and reading them all is slow.
  const isTelling = tail.length >= SHORTEST_TAIL || isUnspaced(tail) || (tail !== '' && head.length === 0);
  const ending: Clause[] = !isTelling
    ? []
    : [
        {
          kind: isUnspaced(tail) ? 'phrase' : 'prefix',
          words: wordsInKey(tail),
          spellings: [tail],
          withStopWords: head.length === 0,
        },
      ];
  const clauses = [...head, ...ending.filter(({ words }) => words.length > 0)];
  const rank = (each: Clause[]): ReturnType<typeof rankDocuments> =>
    rankDocuments(segments, each, { count: MEMBERS, proximity: false });
  const { ids, absent } = await rank(clauses);
  if (absent.length === 0) return ids;
  // "kv44" may be the start of "KV-4471".
  const split = key.replace(/(?<=[a-z])(?=\d)|(?<=\d)(?=[a-z])/g, ' ');
  if (ids.length === 0 && split !== key) return bestDocuments(view, parseTyped(split));
  // "dish wa" may be the start of one word.
  const joined = last ? (await rank([{ kind: 'prefix', words: [key.replaceAll(' ', '')] }])).ids : [];
  if (joined.length + ids.length > 0) return [...joined, ...ids].slice(0, MEMBERS);
  // Every word is unknown, so the documents are chosen by what the first may be a slip for.
  const [reading] = await readingsOf(segments, absent[0].words[0]);
  return reading ? (await rank([{ kind: 'word', words: [reading.word.key] }])).ids : [];
}

/** The phrases that start with the typed letters in another spelling. */
async function inOtherSpellings(
  segments: CollectionView['segments'],
  key: string,
  limit: number,
): Promise<Completion[]> {
  const tables = await Promise.all(segments.map(({ segment }) => segment.phrases()));
  const prefixes = new Set(tables.flatMap(({ trie }) => otherPrefixesOf(key, trie)));
  const found = await Promise.all([...prefixes].map((prefix) => completePhrase(segments, prefix, limit)));
  return found.flat().filter((phrase) => isSpelledAs(key, phrase));
}

async function gatherFromIndex(
  request: CollectionRequest,
  { limit, typos }: CandidateOptions,
): Promise<Omit<CollectionEvidence, 'witnesses'>> {
  const { segments, languages } = request.view;
  const typed = parseTyped(request.prefix);
  const { key } = typed;
  const phrases = await completePhrase(segments, key, key === '' ? TOPIC_SURPLUS * limit : limit);
  const evidence = { phrases, words: [], laterWords: [], corrections: [], titles: [], members: [] };
  if (phrases.length >= limit || key === '') return evidence;

  const isOneWord = typed.splits.length === 0 && !isUnspaced(key);
  const words = isOneWord ? await completeWord(segments, key, limit) : [];
  const mayBeInside = mayBeLaterWord(key.trimEnd(), languages[0]);
  const laterWords = mayBeInside ? await completePhrase(segments, key, LATER_WORD_MATCHES, 'laterWord') : [];
  laterWords.push(...(await inOtherSpellings(segments, key, limit)));
  const known = [...phrases, ...words, ...laterWords];
  const readings = typos && isOneWord && known.length === 0 ? await readingsOf(segments, key) : [];
  const corrections: CollectionEvidence['corrections'] = await Promise.all(
    readings.slice(0, READINGS).map(async ({ prefix, word, likelihood }) => {
      return { likelihood, word, phrases: await completePhrase(segments, prefix, limit) };
    }),
  );
  const respelt = typos && known.length === 0 ? await respellFinished(segments, typed, languages[0]) : undefined;
  if (respelt) corrections.push({ likelihood: 1, phrases: await completePhrase(segments, respelt, limit) });
  const holders = isOneWord ? [...known, ...readings.map(({ word }) => word)].map(({ document }) => document) : [];
  const ids =
    holders.length > 0
      ? [...new Set(holders)].slice(0, MEMBERS)
      : await bestDocuments(request.view, respelt ? parseTyped(respelt) : typed);
  const titles = await answeringTitles(request.reader, request.view, typed);
  if (titles.length === 0) laterWords.push(...(await subjectPhrases(request.view, typed, limit)));
  return { phrases, words, laterWords, corrections, titles, members: await openMembers(request, ids) };
}

/** Visible documents that may have the words of the logged queries which need one. */
async function findWitnesses(request: CollectionRequest): Promise<Member[]> {
  const { reader, view, prefix, globalLog, isProtected } = request;
  if (!globalLog) return [];
  // The log's order may tell of what others read, so it does not choose a restricted caller's documents.
  if (view.readable) {
    const visible = await Promise.all(
      view.segments.map(async ({ segment, mask }) => ({ mask, table: await segment.documents() })),
    );
    const isVisible = (id: string): boolean =>
      visible.some(({ mask, table }) => table.find(id) >= 0 && (mask?.[table.find(id)] ?? 1) === 1);
    return openMembers(request, view.readable.filter(isVisible).slice(0, WITNESSES.documents));
  }
  const keys = globalLog
    .top(parseTyped(prefix).key, WITNESSES.queries)
    .flatMap(({ key }) => (isProtected || isUnverified(globalLog, key) ? key : []));
  const found = keys.map((key) =>
    reader.recent(`witness/${view.filterKey}/${key}`, async () => {
      return (await rankDocuments(view.segments, parseQuery(key, view.languages[0]), { count: 1, proximity: false }))
        .ids;
    }),
  );
  return openMembers(request, (await Promise.all(found)).flat());
}

/** A segment keeps one spelling of a phrase, which may be that of a document that this caller may not read. */
async function respell(request: CollectionRequest, completions: Completion[]): Promise<void> {
  const members = await openMembers(
    request,
    completions.map(({ document }) => document),
  );
  for (const completion of completions) {
    const { key, document } = completion;
    const tries = members.find(({ id }) => id === document)?.tries;
    completion.text = (tries?.content.get(key) ?? tries?.positions.vocabulary.get(key))?.text ?? key;
  }
}

/** Where the visible documents have a text as a phrase, in any form: how many do, and the best of them. */
export async function lookUpInCollection(
  { segments }: CollectionView,
  text: string,
): Promise<{ count: number; document: string } | undefined> {
  const words = indexedWords(text).map(({ key }) => key);
  if (words.length === 0) return undefined;
  const { total, ids } = await rankDocuments(segments, [{ kind: 'phrase', words, spellings: [text] }], { count: 1 });
  return total > 0 ? { count: total, document: ids[0] } : undefined;
}

/** What a prefix may mean in the visible documents of a collection. */
export async function drawFromCollection(request: CollectionRequest, options: CandidateOptions): Promise<Candidate[]> {
  const { reader, view, prefix, globalLog, isProtected } = request;
  const evidence = await gatherFromIndex(request, options);
  const { phrases, words, laterWords, corrections } = evidence;
  const completions = [
    ...phrases,
    ...words,
    ...laterWords,
    ...corrections.flatMap((each) => each.phrases.concat(each.word ?? [])),
  ];
  if (reader.restriction) await respell(request, completions);
  // The index holds no access rules, so a record must show that the collection's have not been lost.
  else await reader.openAll(completions.slice(0, 1).map(({ document }) => document));
  const witnesses = await findWitnesses(request);
  return collectionCandidates(
    prefix,
    { ...evidence, witnesses },
    { ...options, globalLog, isProtected, language: view.languages[0] },
  );
}
