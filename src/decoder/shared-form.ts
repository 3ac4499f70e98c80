type Rule = readonly [ending: RegExp, replacement: string];

/**
 * Endings that mark only number or case, dropped from each word. A stemmer would go too far: "employer" and "employee"
 * are different searches. The result need not be a word, so "cache" and "caches" meet in "cach".
 */
const RULES: Readonly<Record<string, readonly Rule[]>> = {
  en: [
    [/'s?(?= |$)/g, ''],
    [/(?<=[a-z]{2})(?:ies|ie)(?= |$)/g, 'y'],
    [
      /(?<=[a-z]{2}(?:s|x|z|ch|sh|o))es?(?= |$)|(?<=[a-z]{2}[^su ])(?<!\bnew|[sx]i)s(?= |$)|(?<=\b(?:id|menu|cpu|gpu))s(?= |$)/g,
      '',
    ],
    [/(?<=[a-z]{3})is(?=(?:e|ed|er|ing|ation)(?: |$))/g, 'iz'],
    [/(?<=[a-z]{3})our(?= |$)/g, 'or'],
  ],
  de: [
    [/(?<=[a-z]{4})(?:e[mnrs]?|(?<=e[lr])n|(?<!s)s)(?= |$)/g, ''],
    [/(?<=[a-z]{4})er(?= |$)/g, ''],
  ],
  nl: [[/(?<=[a-z]{4})(?:en|e|s)(?= |$)/g, '']],
  fr: [
    [/(?<=[a-z]{2})aux(?= |$)/g, 'al'],
    [/(?<=[a-z]{3})(?:es|[esx])(?= |$)/g, ''],
  ],
  es: [[/(?<=[a-z]{3})(?:es|[es])(?= |$)/g, '']],
  pt: [
    [/(?<=[a-z]{2})oes(?= |$)/g, 'ao'],
    [/(?<=[a-z]{3})(?:es|[es])(?= |$)/g, ''],
  ],
  it: [[/(?<=[a-z]{4})[aeio](?= |$)/g, '']],
  ru: [
    [
      /(?<=[а-я]{3})(?:[аяыи]ми|[ое]го|[ое]му|[аяыи]х|[аяоеыи]м|[оеыи]й|[ое]в|[ыио]е|ая|ую|и[яиюе]|[аяыиеоуюь])(?= |$)/g,
      '',
    ],
  ],
  ja: [[/ー(?![ァ-ー])/g, '']],
};

const SEPARATORS = /[ /・]|(?<=\b[a-z])\./g;

/** What the plural and the other spellings of a phrase share with it: "e-mail", "emails" and "Email" give one form. */
export function sharedFormOf(key: string, language: string): string {
  let form = key;
  for (const [ending, replacement] of RULES[language] ?? []) form = form.replace(ending, replacement);
  return form.replace(SEPARATORS, '');
}
