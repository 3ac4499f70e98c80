/** What people add to a topic when they search. Such a word names no topic, so a document need not hold it to fit. */
export const SEARCH_WORDS: ReadonlySet<string> = new Set(
  `example examples tutorial syntax documentation docs usage definition meaning explained difference vs use using
  guide`.split(/\s+/),
);

const QUESTION_OPENINGS = ['how to ', 'what is ', 'what are '];

/** The rest of the question opening that a prefix has stopped inside: "o " for `how t`. */
export function restOfOpening(key: string): string | undefined {
  return QUESTION_OPENINGS.find((opening) => opening.startsWith(key))?.slice(key.length);
}

/** The words that open a question, as keys. */
const QUESTION_WORDS: Readonly<Record<string, RegExp>> = {
  en: /^(?:how|what|when|where|who|why|which|can|could|may|must|should|do|does|did|is|are|am|will)(?:'s)? /,
  de: /^(?:wie|was|wann|wo|wer|warum|welche[mnrs]?|kann|darf|muss|ist|sind|gibt) /,
  fr: /^(?:comment|que|quand|ou|qui|pourquoi|quel(?:le)?s?|combien|puis|peut|est|qu'est) /,
  es: /^¿?(?:como|que|cuando|donde|quien|por que|cual(?:es)?|cuant[oa]s?|puedo|se puede) /,
  ru: /^(?:как|что|когда|где|кто|почему|зачем|как(?:ой|ая|ие)|сколько|можно) /,
};

export const isQuestion = (key: string, language: string): boolean => QUESTION_WORDS[language]?.test(key) ?? false;
