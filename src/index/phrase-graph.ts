import { hasPluralEnding } from '../text/inflection.js';
import { normalise } from '../text/normalise.js';
import { isStopWordAcronym } from '../text/query.js';
import { isUnspaced } from '../text/scripts.js';
import type { Spelling } from '../text/spellings.js';
import { isStopWord } from '../text/stop-words.js';
import { nameBreaksOf } from '../text/word-parts.js';
import { wordsOf } from '../text/words.js';
import { wordsInToken } from './positional-index-format.js';
import { type WordLookup, type WordMatch, whole } from './word-lookup.js';

/** The words of a vocabulary that can stand for the phrase's letters from `from` to `to`. */
export interface Edge {
  from: number;
  to: number;
  matches: WordMatch[];
  /** The row of the very word that was typed, or −1. */
  typedRow: number;
  /** A stop word that was typed in capitals. */
  isAcronym: boolean;
  /** Whether punctuation may stand before the word. */
  followsBreak: boolean;
}

/** Every way to read a phrase as words of a vocabulary, whatever its spaces: each path of edges from 0 to `length`. */
export interface PhraseGraph {
  length: number;
  /** Ordered by `from`. Each lies on a path, so there are none if the vocabulary lacks a word. */
  edges: Edge[];
}

/** A word of the phrase, and its offsets in the phrase's letters. */
interface Unit extends Spelling {
  from: number;
  to: number;
  followsBreak: boolean;
  /** False after a hyphen or the like. */
  followsSpace: boolean;
}

const MOST_JOINED = 6;
const SHORTEST_PLURAL = 3;
/** Fewer digits in a row are not split or joined: 21 is not "2 1". */
const SHORTEST_GROUPED_DIGITS = 5;

function unitsOf(phrase: string): Unit[] {
  const units: Unit[] = [];
  let previousEnd = 0;
  for (const { text, start, end } of wordsOf(phrase)) {
    const gap = phrase.slice(previousEnd, start);
    const keys = wordsInToken(normalise(text)).filter((key) => key !== '');
    const spellings = keys.length === 1 ? [text] : text.split(/[-‐‑_.:]+/);
    for (const [n, key] of keys.entries()) {
      const from = units.at(-1)?.to ?? 0;
      units.push({
        key,
        text: spellings.length === keys.length ? spellings[n] : key,
        from,
        to: from + key.length,
        followsBreak: n === 0 && gap !== '' && gap !== ' ',
        followsSpace: n === 0,
      });
    }
    previousEnd = end;
  }
  return units;
}

/** With `isExact`, only letter case, accents and hyphens may differ from what was typed. */
export function phraseGraphOf(phrase: string, lookup: WordLookup, isExact = false): PhraseGraph {
  const { vocabulary, language } = lookup;
  const units = unitsOf(phrase);
  const letters = units.map(({ key }) => key).join('');
  const { length } = letters;
  const isDigit = (at: number): boolean => letters[at] >= '0' && letters[at] <= '9';
  const mayCut = (at: number): boolean => {
    let [from, to] = [at, at];
    while (isDigit(from - 1)) from--;
    while (isDigit(to)) to++;
    return from === at || to === at || to - from >= SHORTEST_GROUPED_DIGITS;
  };
  const isShouted = units.length > 1 && phrase === phrase.toUpperCase();
  const edges: Edge[] = [];
  const reached = new Set([0]);

  const add = (unit: Unit, from: number, to: number, matches: WordMatch[]): void => {
    if (matches.length === 0) return;
    const isTyped = from === unit.from && to === unit.to;
    edges.push({
      from,
      to,
      matches,
      typedRow: isTyped ? vocabulary.rowOf(unit.key) : -1,
      isAcronym: isTyped && !isShouted && isStopWordAcronym(unit.text, language),
      // "12 b" and "12b" find "12(b)".
      followsBreak:
        (from === unit.from && unit.followsBreak) || (to - from <= 3 && isDigit(from - 1) && !isDigit(from)),
    });
    reached.add(to);
  };
  const find = (text: string, from: number, to: number): WordMatch[] =>
    lookup.find({ key: letters.slice(from, to), text }, { start: from === 0, end: to === length });

  /** "dish washer" as "dishwasher". "a part" is not "apart", so a stop word is joined only to a word that is absent. */
  const addJoined = (n: number): void => {
    let { text } = units[n];
    for (const next of units.slice(n + 1, n + MOST_JOINED)) {
      if (isUnspaced(next.key) || !mayCut(next.from)) return;
      // "12(b)" finds "12b", but "f(x)" is not "fx".
      if (next.followsBreak && !isDigit(next.from - 1) && !isDigit(next.from)) return;
      // Single figures are a list, and leading zeros are no group of a number.
      if (
        isDigit(next.from - 1) &&
        isDigit(next.from) &&
        (/^0+$/.test(text) || (next.followsSpace && next.key.length === 1))
      )
        return;
      const isLoose = next === units[n + 1] && next.followsSpace && isStopWord(units[n].key, language);
      if (isLoose && vocabulary.rowOf(next.key) >= 0) return;
      const isPlain = /^[a-z]+$/i.test(text);
      if (isPlain && !lookup.mayHold(letters.slice(units[n].from, next.from + 1), n === 0)) return;
      text += next.text;
      add(units[n], units[n].from, next.to, find(text, units[n].from, next.to));
    }
  };

  /** "wifi" as "wi fi". "notable" is not "not able", so a word that is present is not split beside a stop word. */
  const addSplit = (unit: Unit, isPresent: boolean): void => {
    const breaks = nameBreaksOf(unit).map((offset) => unit.from + offset);
    const isPiece = (from: number, to: number): boolean => {
      const isMarked = [from, to].every((at) => at === unit.from || at === unit.to || breaks.includes(at));
      if (isMarked || isDigit(from)) return true;
      const piece = letters.slice(from, to);
      // Only "e-mail" and its like start with a single letter, and none ends with one.
      if (piece.length === 1) return from === unit.from && !isStopWord(piece, language);
      return !isPresent || !isStopWord(piece, language);
    };
    for (let from = unit.from; from < unit.to; from++) {
      if (!reached.has(from)) continue;
      for (const { row, length } of vocabulary.keysAlong(letters.slice(from, unit.to - 1))) {
        const to = from + length;
        if (isPiece(from, to) && mayCut(to)) add(unit, from, to, [whole(row)]);
      }
      if (from === unit.from || !isPiece(from, unit.to)) continue;
      // Only the number may differ: "database" is "data bases", but not "data based".
      const last = letters.slice(from, unit.to);
      const other = last.length < SHORTEST_PLURAL ? [] : [hasPluralEnding(last) ? last.slice(0, -1) : `${last}s`];
      add(
        unit,
        from,
        unit.to,
        [last, ...other].flatMap((key) => lookup.exact(key)),
      );
    }
  };

  for (const [n, unit] of units.entries()) {
    if (!reached.has(unit.from)) continue;
    const matches = isExact ? lookup.exact(unit.key) : find(unit.text, unit.from, unit.to);
    add(unit, unit.from, unit.to, matches);
    if (isExact) continue;
    if (isUnspaced(unit.key)) {
      // サーバー finds サーバ.
      const last = unit.key === 'ー' && n >= 3 && edges.find(({ to }) => to === unit.from);
      if (last) add(units[n - 1], last.from, unit.to, last.matches);
      continue;
    }
    addJoined(n);
    addSplit(unit, matches.length > 0);
  }
  return { length, edges: onPaths(edges, length) };
}

function onPaths(edges: readonly Edge[], length: number): Edge[] {
  const leadsToEnd = new Set([length]);
  const kept: Edge[] = [];
  for (const edge of edges.toSorted((a, b) => b.from - a.from)) {
    if (!leadsToEnd.has(edge.to)) continue;
    leadsToEnd.add(edge.from);
    kept.push(edge);
  }
  return kept.reverse();
}
