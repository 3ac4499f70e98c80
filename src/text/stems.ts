import { createRequire } from 'node:module';

const STEMMED_LANGUAGES = new Set(['en', 'de', 'es', 'fa', 'fr', 'it', 'nl', 'no', 'pt', 'ru', 'sv', 'uk']);
const CACHED_STEMS = 100_000;
/** Names with digits or signs have no inflections, and very short or long words are left alone. */
const INFLECTABLE = /^[a-z\u00c0-\u06ff]{3,40}$/;

const stemmers = new Map<string, (key: string) => string>();

function loadStemmer(language: string): (key: string) => string {
  // natural's root module loads database drivers and takes half a second.
  const file = `natural/lib/natural/stemmers/porter_stemmer${language === 'en' ? '' : `_${language}`}.js`;
  const porter: { stem(word: string): string } = createRequire(import.meta.url)(file);
  const stemWord = (word: string): string => {
    const bare = word.endsWith("'s") ? word.slice(0, -2) : word;
    return (INFLECTABLE.test(bare) && porter.stem(bare)) || bare;
  };
  const stems = new Map<string, string>();
  const stemText = (key: string): string => {
    let stem = stems.get(key);
    if (stem === undefined) {
      if (stems.size >= CACHED_STEMS) stems.clear();
      // A copy, since a slice of a document would keep the whole text alive in the cache.
      const own = Buffer.from(key).toString();
      // Most phrases are new, but their words seldom are.
      stem = own.includes(' ') ? own.split(' ').map(stemText).join(' ') : stemWord(own);
      stems.set(own, stem);
    }
    return stem;
  };
  return stemText;
}

/** The stem of each word of a normalised text. In a language with no stemmer, the words are unchanged. */
export function stemOf(key: string, language: string): string {
  // サーバー and サーバ are one word.
  if (language === 'ja') return key.length > 3 && key.endsWith('ー') ? key.slice(0, -1) : key;
  if (!STEMMED_LANGUAGES.has(language)) return key;
  let stemmer = stemmers.get(language);
  if (!stemmer) {
    stemmer = loadStemmer(language);
    stemmers.set(language, stemmer);
  }
  return stemmer(key);
}
