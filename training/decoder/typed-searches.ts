import type { Document } from '../../src/core/document.js';
import type { Random } from '../../src/eval/training/random.js';
import { blocksOf } from '../../src/text/blocks.js';
import { normalise } from '../../src/text/normalise.js';
import { isStopWord } from '../../src/text/stop-words.js';
import { wordsOf } from '../../src/text/words.js';

// A book's index holds terms. People who type a search name a page's topic instead, in its title's words and any order,
// and add words of their own. Books have no such log, so sections stand in for pages, and templates for people.

const SECTION_LENGTH = { least: 500, most: 4000 };
const LONGEST_HEADING_WORDS = 8;
const SEARCHES_A_PAGE = 5;
const SUBJECT_SHARE = 0.7;
const BEST_KEYPHRASES = 8;

/** `_` stands for the topic. */
const PHRASINGS = {
  technical:
    `_ example,_ example,_ examples,how to use _,how to use _,using _,what is _,what is a _,_ syntax,_ tutorial,_ function,
    _ command,_ options,_ list,_ error,_ not working,_ documentation,what does _ do,create _,get _,set _,check _`.split(
      /,\s*/,
    ),
  general:
    `what is _,what is _,what is a _,what is the _,what are _,_ definition,_ definition,define _,definition of _,_ meaning,
    what does _ mean,_ examples,examples of _,types of _,_ facts,_ summary,history of _,how does _ work`.split(/,\s*/),
};

/** What technical sites are about. A page gets one at random, so that the model must read it in the title or the URL. */
const SUBJECTS =
  `python java javascript git linux sql excel php css html bash r matlab perl ruby c c# c++ docker mysql postgresql
  pandas numpy jquery powershell android windows ubuntu vim latex react node swift go rust oracle unix`.split(/\s+/);
/** The parts of a title that no search repeats. */
const SITE_NAMES = ['reference', 'documentation', 'user guide', 'manual', 'tutorials', 'encyclopedia', 'overview'];

export interface Page {
  document: Document;
  heading: string;
  /** What a technical site is about, which searches often add: the "python" of "python list append". */
  subject?: string;
}

export const isTechnical = ({ text }: { text: string }): boolean => text.includes('```');
const keysOf = (text: string): string[] => wordsOf(text).map((word) => normalise(word.text));
const isContent = (key: string): boolean => !isStopWord(key, 'en') && !/^[\d.]+$/.test(key);

/** The sections of a chapter that could be pages of their own, titled as sites title them. */
export function pagesOf(chapter: Document, random: Random): Page[] {
  const { id, text, url } = chapter;
  const headings = blocksOf(text).filter(({ kind }) => kind === 'heading');
  return headings.flatMap(({ start, end }, n) => {
    const heading = text.slice(start, end).replace(/^[\d. ]+/, '');
    const body = text.slice(end, headings[n + 1]?.start).replace(/#+ *$/, '');
    const words = keysOf(heading);
    if (body.length < SECTION_LENGTH.least || words.length > LONGEST_HEADING_WORDS || !words.some(isContent)) return [];
    const subject = isTechnical(chapter) && random.next() < SUBJECT_SHARE ? random.pick(SUBJECTS) : undefined;
    const named = subject
      ? random.pick([heading, `${subject} ${heading}`, `${heading} in ${subject}`, `${heading} - ${subject}`])
      : heading;
    const document = {
      id: `${id}#${n}`,
      title: random.pick([named, `${named} | ${random.pick(SITE_NAMES)}`]),
      url: subject ? `https://example.org/${subject}/${random.pick(['', words.join('-')])}` : url,
      text: `# ${heading}${body.slice(0, SECTION_LENGTH.most)}`,
    };
    return [{ document, heading, subject }];
  });
}

/** Up to three words in a row, with no stop word at either end. */
function runOf(words: readonly string[], random: Random): string {
  const runs = words.flatMap((_, start) => [1, 2, 2, 3].map((length) => words.slice(start, start + length)));
  return random.pick(runs.filter((run) => isContent(run[0]) && isContent(run[run.length - 1]))).join(' ');
}

/** "Defining functions" is searched as "define functions", if the text shows how the verb is spelt. */
function asTask([first, ...rest]: readonly string[], text: string): string | undefined {
  if (!first.endsWith('ing') || rest.length === 0) return undefined;
  const stem = first.slice(0, -'ing'.length);
  const verb = [`${stem}e`, stem, stem.slice(0, -1)].find((form) => text.includes(` to ${form} `));
  return verb && [verb, ...rest].join(' ');
}

/** Made-up searches that would lead to a page. */
export function searchesFor(
  { document, heading, subject }: Page,
  keyphrases: readonly string[],
  random: Random,
): string[] {
  const words = keysOf(heading);
  if (!words.some(isContent)) return [];
  const task = asTask(words, document.text);
  const keyphrase = (): string => random.pick(keyphrases.slice(0, BEST_KEYPHRASES)) ?? words.join(' ');
  const search = (): string => {
    const core = random.weighted([
      [() => runOf(words, random), 5],
      [() => words.slice(words.findIndex(isContent)).join(' '), words.length <= 4 ? 3 : 0],
      [() => random.shuffled(words.filter(isContent)).slice(0, 2).join(' '), 1.5],
      [() => random.shuffled([random.pick(words.filter(isContent)), keyphrase()]).join(' '), 0.5],
      [keyphrase, 1],
    ])();
    const phrased = random.weighted([
      [core, 7],
      [random.pick(PHRASINGS[isTechnical(document) ? 'technical' : 'general']).replace('_', () => core), 2.5],
      [`${random.pick(['', 'how to '])}${task}`, task ? 5 : 0],
    ]);
    const placements: [string, number][] = [
      [phrased, 3.5],
      [`${subject} ${phrased}`, /^(how|what) /.test(phrased) ? 0.3 : 4],
      [`${phrased} ${subject}`, 1.5],
      [`${phrased} in ${subject}`, 1.5],
    ];
    const placed = subject ? random.weighted(placements) : phrased;
    return [...new Set(normalise(placed).split(' '))].join(' ');
  };
  return [...new Set(Array.from({ length: SEARCHES_A_PAGE }, search))];
}

/** The title of a page that a real search might have led to: most of its content words, loosely in order. */
export function titleFor(search: string, random: Random): string {
  const words = keysOf(search).filter((word) => isContent(word) && random.next() < 0.8);
  const turn = random.next() < 0.5 ? 0 : Math.floor(random.next() * words.length);
  return [...words.slice(turn), ...words.slice(0, turn)].join(' ');
}
