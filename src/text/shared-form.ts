type Rule = readonly [ending: RegExp, replacement: string];

/**
 * Endings that mark only number, case or spelling. A stemmer would go too far: "employer" and "employee" are different
 * searches. The result need not be a word, so "cache" and "caches" meet in "cach".
 */
// biome-ignore format: a table
const RULES: Readonly<Record<string, readonly Rule[]>> = {
  en: [
    [/'s?$/, ''],
    [/^(id|menu|[cg]pu)s$/, '$1'],
    [/(?<=..[ye]s)is$/, 'es'],
    [/(?<=..)ies?$/, 'y'],
    [/(?<=..(?:[sxzo]|[cs]h))es?$|(?<=..[^su])(?<!^new|^http|[sx]i)s$/, ''],
    [/(?<=...)is(?=(?:ed?|er|ing|ation)?$)/, 'iz'],
    [/(?<=...)our$/, 'or'],
  ],
  de: [[/(?<=....)(?:e[mnrs]?|(?<=e[lr])n|(?<!s)s)$/, ''], [/(?<=....)e[mr]$/, '']],
  nl: [[/(?<=....)(?:en|e|s)$/, '']],
  fr: [[/(?<=..)aux$/, 'al'], [/(?<=...)(?:es|[es]|(?<=[aeo]u)x)$/, '']],
  es: [[/(?<=...)(?:es|[es])$/, '']],
  pt: [[/(?<=..)oes$/, 'ao'], [/(?<=...)(?:es|[es])$/, '']],
  it: [[/(?<=....)[aeio]$/, '']],
  ru: [[/(?<=...)(?:[аяыи]ми|[ое]го|[ое]му|[аяыи]х|[аяоеыи]м|[оеыи]й|[ое]в|[ыио]е|ая|ую|и[яиюе]|[аяыиеоуюь])$/, '']],
  ja: [[/ー(?![ァ-ー])/g, '']],
};

/** A name with digits or signs has no inflections. */
const NAME = /[!-&(-@[-`]/;
const SEPARATORS = /[/・]|(?<=\b[a-z])\./g;
const REMEMBERED_WORDS = 20_000;

const formsByLanguage = new Map<string, Map<string, string>>();

function formOfWord(word: string, language: string): string {
  const rules = NAME.test(word) ? [] : (RULES[language] ?? []);
  return rules.reduce((form, [ending, replacement]) => form.replace(ending, replacement), word).replace(SEPARATORS, '');
}

/** A key that a phrase shares with its plural and its other spellings: "e-mail" and "emails" give the same one. */
export function sharedFormOf(key: string, language: string): string {
  let forms = formsByLanguage.get(language);
  if (!forms || forms.size > REMEMBERED_WORDS) {
    forms = new Map();
    formsByLanguage.set(language, forms);
  }
  let form = '';
  for (let start = 0; start < key.length; ) {
    const space = key.indexOf(' ', start);
    const word = key.slice(start, space < 0 ? key.length : space);
    let known = forms.get(word);
    if (known === undefined) {
      known = formOfWord(word, language);
      forms.set(word, known);
    }
    form += known;
    start += word.length + 1;
  }
  return form;
}
