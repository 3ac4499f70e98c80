import { irregularNumberOf, regularise, stripInflection } from './inflection.js';
import { sharedFormOf } from './shared-form.js';
import { foldSpelling } from './spellings.js';
import { stemOf } from './stems.js';

/** Particles that Korean writes onto a noun, longest first. */
const KOREAN_PARTICLE =
  /(?<=[가-힣])(?:(?:에서|에게|으로|로|에|까지|부터|만|와|과)[는은도의만]?|[은는이가을를의도]|이?나|보다|처럼|마다|입니다|이다)$/;
/** The article, alone or after a conjunction or a preposition. */
const ARABIC_ARTICLE = /^[وف]?(?:[بك]?ال|لل)(?=...)/;
const HEBREW_ARTICLE = /^ו?(?:כ?ש|מ)?ה(?=...)/;
const ARABIC_ENDING = /(?<=...)(?:ات|ون|ين|ان|ها|ه)$/;

/** A word without the particles and articles that its script attaches to it. */
export function withoutClitics(key: string): string {
  if (key < '\u05d0') return key;
  return key.replace(KOREAN_PARTICLE, '').replace(ARABIC_ARTICLE, '').replace(HEBREW_ARTICLE, '');
}

export type Form = (key: string) => string;

const plain = (key: string): string => (key < '\u05d0' ? foldSpelling(key) : withoutClitics(foldSpelling(key)));

const ENGLISH_FORMS: Form[] = [
  (key) => sharedFormOf(regularise(plain(key)), 'en'),
  // The stem alone would join "general" to "generation", and the root alone "rate" to "rat".
  (key) => `${stemOf(key, 'en')}/${stripInflection(key)}`,
];

/** Two normalised words are forms or spellings of one if any of these gives the same for both. */
export function formsIn(language: string): Form[] {
  if (language === 'en') return ENGLISH_FORMS;
  return [
    (key) => sharedFormOf(plain(key), language),
    (key) => stemOf(key, language),
    ...(language === 'ar' ? [(key: string) => plain(key).replace(ARABIC_ENDING, '')] : []),
  ];
}

/** What is needed to look for a word's forms. */
export interface WordFamily {
  key: string;
  /** Every form holds one of these, and starts with it unless an article is attached. */
  roots: string[];
  includes(other: string): boolean;
}

const TWO_LETTERS = /^[a-z]{1,2}$/;
const REMEMBERED_FAMILIES = 20_000;
const families = new Map<string, WordFamily>();

/** The forms and spellings of a normalised word. */
export function familyOf(word: string, language: string): WordFamily {
  let family = families.get(`${language} ${word}`);
  if (family) return family;
  // A copy, since a slice of a pasted text would keep all of it alive.
  const key = Buffer.from(word).toString();
  const forms = formsIn(language).map((form) => ({ form, own: form(key) }));
  // A Korean noun may end like a particle, so the whole word is also tried as the other's noun, and the reverse.
  const bare = withoutClitics(key);
  const includes = (other: string): boolean => {
    if (other === key || other === bare || withoutClitics(other) === key) return true;
    // A word of two letters has at most a plural: "us" is no form of "use".
    if (TWO_LETTERS.test(key) || TWO_LETTERS.test(other)) return other === `${key}s` || key === `${other}s`;
    return forms.some(({ form, own }) => form(other) === own);
  };
  family = { key, roots: rootsOf(key, language), includes };
  if (families.size >= REMEMBERED_FAMILIES) families.clear();
  families.set(`${language} ${key}`, family);
  return family;
}

function rootsOf(key: string, language: string): string[] {
  const bare = withoutClitics(key);
  const isEnglish = language === 'en';
  const shortened = [sharedFormOf(bare, language), stemOf(bare, language), isEnglish ? stripInflection(bare) : bare];
  if (language === 'ar') shortened.push(bare.replace(/(?<=...)ة$/, '').replace(ARABIC_ENDING, ''));
  let length = Math.min(...shortened.map((form) => commonLength(form, bare)));
  // The last letter may change with the ending: "policy" and "policies", "color" and "colour".
  if (length > 4 || (length > 2 && bare[length - 1] === 'y')) length--;
  const root = bare.slice(0, Math.max(length, Math.min(2, bare.length)));
  const irregular = isEnglish ? irregularNumberOf(bare) : undefined;
  return irregular ? [root, irregular] : [root];
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
