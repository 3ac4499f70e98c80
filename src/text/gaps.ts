import { isUnspaced } from './scripts.js';

/** What stands between a word and the one before it, weakest first. A phrase may span any gap below `clause`. */
export const GAP = {
  /** Nothing or white space. */
  space: 0,
  /** A sign that binds: `TCP/IP`, `l'index`, `John F. Kennedy`, `Johnson & Johnson`. */
  link: 1,
  /** Quotes or emphasis marks. */
  quote: 2,
  clause: 3,
  sentence: 4,
  block: 5,
} as const;

type Gap = (typeof GAP)[keyof typeof GAP];

/** Wrapped prose fills its lines; a line that ends sooner is a label, a list item or a table row. */
const SHORT_LINE = 36;
const LINK = /^(?:[/'’–・]| & )$/;
const QUOTES = /^[\s"'`‘’“”„«»*]+$/;
const COLUMN_BREAK = /\t| {3}/;
const SENTENCE_END = /[.!?…]["'’”»)\]*`]{0,3}\s|[。！？।؟]/;
const LIST_ITEM = /\n[ \t]{0,16}[-*+•|]/;
const ABBREVIATION = /^(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Gen|Sen|Rev|vs?|cf|Fig|Eq|No|Nr|Sec|Art|al|bzw|ca|vgl)$/u;
const SENTENCE_OPENER = /^(?:The|This|That|These|There|It|Its|In|If|A|An|As|For|We|You|When|To|But|See|Note)$/;

interface GapContext {
  before: string;
  after: string;
  /** The length of the line that `before` is on, up to the gap. */
  lineLength: number;
  inCode: boolean;
}

/** Classifies the text between two words of one block. */
export function gapOf(between: string, { before, after, lineLength, inCode }: GapContext): Gap {
  if (between.includes('\n')) {
    if (inCode || LIST_ITEM.test(between)) return GAP.sentence;
    const isWrapped = lineLength >= (isUnspaced(before) ? SHORT_LINE / 2 : SHORT_LINE);
    if (between.trim() === '') return isWrapped ? GAP.space : GAP.clause;
  } else if (between.trim() === '') {
    return COLUMN_BREAK.test(between) ? GAP.clause : GAP.space;
  }
  if (LINK.test(between)) return GAP.link;
  if (inCode) return GAP.clause;
  if (QUOTES.test(between)) return GAP.quote;
  if (!SENTENCE_END.test(between)) return GAP.clause;
  const abbreviates = between.trimEnd() === '.' && ABBREVIATION.test(before) && !SENTENCE_OPENER.test(after);
  return abbreviates ? GAP.link : GAP.sentence;
}
