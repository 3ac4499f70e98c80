import type { Span } from '../core/document.js';
import type { Spans } from '../index/chunks.js';
import { isStopWord } from '../text/stop-words.js';

/** How far to look around an occurrence, in characters. */
const REACH = 160;
/** A longer line is prose, not a heading or an entry in a list. */
const SHORT_LINE = 90;

const NUMBERING = /^[\s#*\-•\d.)(§]*/;
const LEADER_TO_PAGE = /(?:\. ?){5}|…{2}|\t\d{1,4}$/;
const PAGE_AT_END = /[\p{L})],? +\d{1,4}$/u;
const LIST_ENTRY = /^\s*(?:\d+(?:\.\d+)+\.?|\d+\.|[-*•])\s/;
const NAMED_BEFORE =
  /(?:\b(?:called|termed|known as|the term|referred to as|define[sd]?) (?:an? |the )?\W{0,3}|\((?:the |an? )?\W{0,2}["“]\W{0,2})$/i;
const DEFINED_AFTER =
  /^\W{0,4}(?:(?:shall )?means?|refers to|(?:is|are) (?:defined|an?|the)|bezeichnet|désigne|とは|是指)(?![a-z])/i;
const OPENS_SENTENCE = /(?:^|[.!?。]\s*)\W{0,4}(?:(?:an?|the) )?$/i;

/** From 0 to 1. */
const PLACE_SCORE = {
  listed: 0,
  code: 0.15,
  mention: 0.2,
  subject: 0.3,
  label: 0.45,
  definition: 0.7,
  /** A heading that only holds the query, and the most that is added as the query fills it. */
  heading: 0.5,
  headingShare: 0.45,
};

/** The rest of the occurrence's line on each side, and the start of the next line that has text. */
function surroundings(text: string, [start, end]: Span): { before: string; after: string; nextLine: string } {
  const before = text.slice(Math.max(0, start - REACH), start);
  const [after, nextLine = ''] = text.slice(end, end + 2 * REACH).split(/\s*\n\s*/, 2);
  return { before: before.slice(before.lastIndexOf('\n') + 1), after, nextLine };
}

/** How surely an occurrence is the place that explains its phrase, rather than a mention or a line of the contents. */
export function scorePlace(text: string, { headings, code }: Record<'headings' | 'code', Spans>, span: Span): number {
  const { before, after, nextLine } = surroundings(text, span);
  const length = span[1] - span[0];
  const isShortLine = before.length + length + after.length <= SHORT_LINE;
  if (LEADER_TO_PAGE.test(after.slice(0, REACH))) return PLACE_SCORE.listed;
  if (isShortLine && PAGE_AT_END.test(text[span[1] - 1] + after) && PAGE_AT_END.test(nextLine))
    return PLACE_SCORE.listed;

  const lead = before.replace(NUMBERING, '');
  const share = length / (lead.length + length + after.length);
  if (headings.around(span[0])) return PLACE_SCORE.heading + PLACE_SCORE.headingShare * share;
  if (code.around(span[0])) return PLACE_SCORE.code;
  if (isShortLine && LIST_ENTRY.test(before) && LIST_ENTRY.test(nextLine)) return PLACE_SCORE.listed;

  const opensSentence = OPENS_SENTENCE.test(lead);
  const nextWord = /^ (\p{L}+)/u.exec(after)?.[1];
  const isNamed = NAMED_BEFORE.test(before) && (nextWord === undefined || isStopWord(nextWord, 'en'));
  if (isNamed || (opensSentence && DEFINED_AFTER.test(after))) return PLACE_SCORE.definition;
  // An unmarked heading, a run-in one ("4.2 Notices. All notices…") or a signature.
  if (/^\W{0,3}$/.test(lead) && /^\W{0,2}(?:$|[.:(])/.test(after)) return PLACE_SCORE.label;
  return opensSentence ? PLACE_SCORE.subject : PLACE_SCORE.mention;
}
