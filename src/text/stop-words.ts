import { createRequire } from 'node:module';
import { normalise } from './normalise.js';

/** Function words only. Published lists also hold words that people search for, such as "make", "get" and "system". */
const ENGLISH = `a about above across after again against all almost along already also although always am among an
  and another any anyone anything are aren't around as at be because been before being below between both but by can
  can't cannot could couldn't did didn't do does doesn't doing don't during e.g. each either else enough etc even
  ever every everything few for from further had hadn't has hasn't have haven't having he hence her here hers herself
  him himself his how however i i'm i.e. i've if in indeed instead into is isn't it it's its itself just let's many
  may me might more moreover most much must my myself neither never no nor not nothing now of often on once only onto
  or other others otherwise our ours ourselves over per perhaps quite rather really several shall she should
  shouldn't since so some someone something sometimes still such than that that's the their theirs them themselves
  then there there's thereby therefore these they they're this those though through throughout thus to too toward
  towards under unless until upon usually very via was wasn't we we'll we're we've were weren't what whatever when
  whenever where whereas whether which while who whom whose why will with within without won't would wouldn't yet you
  you'd you'll you're you've your yours yourself`;

/** English stop words that count in every language, because documents in other languages quote English. */
const QUOTED_ENGLISH = 'the and of to is are for with that this from you in etc';

/** Function words that the `stopword` package lacks. */
const ADDITIONS: Readonly<Record<string, string>> = {
  fr: `afin ainsi alors après aucun aucune aussi autre autres avant beaucoup car celle celles celui certaines
    certains ceux chaque chez comme comment déjà depuis doit doivent donc dont elles encore entre également jusqu
    lors lorsqu lorsque parce pendant peu peut peuvent plus plusieurs pourquoi pouvez puis puisqu quand quelque
    quelques selon si sous tous tout toute toutes très vers`,
  ru: `а будут ваш ваша ваше вашего вашей вашем ваши всё должен должна должны другие других его её затем именно
    каждого каждый какие которая которого которое которой котором которую которые который которых либо могут можете
    например необходимо них нужно однако оно очень поэтому свой своего своей следует также такие таких то чем эта
    этих является являются`,
  ja: `あります いく いけ います ください こちら これらの され された される さい した して しま します しよう すべて すること せん そう
    たい だけ ために って てい てく できます でしょう です どの どう どんな なく なければ なけれ なり のか ば ました ません まし ませ れた れ ろ 下さい 例えば 場合`,
  zh: `一个 一些 一种 上 下 不会 不是 也是 从 他们 以 以及 以下 任何 但 但是 你的 使 例如 其 其中 其他 其它 则 只 可 可以 可能 后 因为 因此 如 如何 如果
    它 它们 将 将会 已经 并且 应该 当 必须 您 我们 或者 所 所以 所有 时候 没有 然后 用于 由 而 而且 能 能够 被 要 让 请 这个 这些 这是 这样 这种 通过 那些 那么 需要`,
};

/** The `stopword` package's name for each ISO 639-1 code. */
// biome-ignore format: a table
const LIST_NAMES: Readonly<Record<string, string>> = {
  ar: 'ara', bg: 'bul', bn: 'ben', ca: 'cat', cs: 'ces', da: 'dan', de: 'deu', el: 'ell', es: 'spa', fa: 'fas',
  fi: 'fin', fr: 'fra', he: 'heb', hi: 'hin', hu: 'hun', id: 'ind', it: 'ita', ja: 'jpn', ko: 'kor', nl: 'nld',
  no: 'nob', pl: 'pol', pt: 'por', ro: 'ron', ru: 'rus', sv: 'swe', th: 'tha', tr: 'tur', uk: 'ukr', vi: 'vie',
  zh: 'zho',
};

/** Content words that the package lists as stop words. They are removed from its lists. */
const CONTENT_WORDS = new Set(
  `beispiel dank ende gott grosse grossen jahr jahre jahren mann mensch menschen mittel ordnung recht rechte
  rechten sache schluss startseite suche tag tage tagen teil uhr zeit`.split(/\s+/),
);

const listsByLanguage = new Map<string, ReadonlySet<string>>();

function publishedList(language: string): string[] {
  if (!Object.hasOwn(LIST_NAMES, language)) return [];
  const lists: Record<string, string[]> = createRequire(import.meta.url)('stopword');
  return lists[LIST_NAMES[language]].map(normalise).filter((key) => !CONTENT_WORDS.has(key));
}

/** The normalised stop words of a language. */
export function stopWordsOf(language: string): ReadonlySet<string> {
  let list = listsByLanguage.get(language);
  if (!list) {
    list = new Set(
      language === 'en'
        ? ENGLISH.split(/\s+/)
        : [...publishedList(language), ...normalise(`${QUOTED_ENGLISH} ${ADDITIONS[language] ?? ''}`).split(' ')],
    );
    listsByLanguage.set(language, list);
  }
  return list;
}

/** A Japanese word of up to three hiragana is a particle or an ending. */
const SHORT_HIRAGANA = /^[ぁ-ゟ]{1,3}$/;

export function isStopWord(key: string, language: string): boolean {
  return stopWordsOf(language).has(key) || (language === 'ja' && SHORT_HIRAGANA.test(key));
}
