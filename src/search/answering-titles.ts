import type { Typed } from '../decoder/instant/typed.js';
import { type Completion, completePhrase } from '../index/collection/completions.js';
import type { Clause } from '../index/collection/query.js';
import { rankDocuments } from '../index/collection/rank-documents.js';
import { wordsInKey } from '../index/positional-index.js';
import { topicWords } from '../index/query-support.js';
import { normalise } from '../text/normalise.js';
import { isQuestion } from '../text/search-words.js';
import { stemOf } from '../text/stems.js';
import type { CollectionReader } from './collection-reader.js';
import type { CollectionView } from './collection-view.js';

/** The titles of this many of the best documents are read. */
const DOCUMENTS = 16;
/** In characters. A longer title does not read as a query. */
const LONGEST = 80;
/** A title may lack one in this many of a question's topic words. */
const WORDS_PER_MISSING = 3;
/** In characters. A shorter start of a subject is as likely to become "the" or "my". */
const SHORTEST_SUBJECT = 3;

/** For a question, the titles of the visible documents that have its words, best first. Weights fall with the rank. */
export async function answeringTitles(
  reader: CollectionReader,
  { segments, languages: [language] }: CollectionView,
  { key, splits: [last] }: Typed,
): Promise<Completion[]> {
  if (!last || !isQuestion(key, language)) return [];
  const finished = wordsInKey(last.headKey);
  const topics = topicWords(finished, language);
  const [tail = ''] = wordsInKey(last.tail);
  // Until it has a topic, a question is answered by the titles that open as it does: "What is".
  const opening = topics.length > 0 ? [] : finished.slice(0, 2);
  const clauses: Clause[] = topics.map((word) => ({ kind: 'word', words: [word] }));
  if (opening.length > 0) clauses.push({ kind: 'phrase', words: opening });
  if (tail !== '') clauses.push({ kind: 'prefix', words: [tail] });
  if (clauses.length === 0) return [];
  const { ids } = await rankDocuments(segments, clauses, { count: DOCUMENTS });

  const answers = (title: string): boolean => {
    const words = wordsInKey(title);
    const stems = words.map((word) => stemOf(word, language));
    const missing = topics.filter((word) => !stems.includes(stemOf(word, language)));
    return (
      WORDS_PER_MISSING * missing.length <= topics.length &&
      opening.every((word, n) => words[n] === word) &&
      words.slice(opening.length).some((word) => word.startsWith(tail))
    );
  };
  return (await reader.openAll(ids))
    .filter(({ id, manifest: { title } }) => title !== id && title.length <= LONGEST && answers(normalise(title)))
    .map(({ id, manifest: { title } }, rank) => ({
      key: normalise(title),
      text: title,
      weight: 1 / (2 + rank),
      count: 1,
      document: id,
    }));
}

/** Where no title answers a question, the phrases that complete its subject do: "what is a nat" gets "NAT gateway". */
export async function subjectPhrases(
  { segments, languages: [language] }: CollectionView,
  { key, splits: [last] }: Typed,
  limit: number,
): Promise<Completion[]> {
  if (!last || !isQuestion(key, language)) return [];
  const words = key.split(' ');
  const [topic] = topicWords(words, language);
  const subject = topic ? words.slice(words.indexOf(topic)).join(' ') : '';
  return subject.length < SHORTEST_SUBJECT ? [] : completePhrase(segments, subject, limit);
}
