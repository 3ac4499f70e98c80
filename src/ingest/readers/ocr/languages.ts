import { createRequire } from 'node:module';
import { DocqacError } from '../../../core/errors.js';

export const DEFAULT_LANGUAGE = 'eng';

/** The file of a language's model, from a package beside docqac or in the current folder's project. */
function modelFileOf(language: string): string {
  const name = `@tesseract.js-data/${language}`;
  const require = createRequire(import.meta.url);
  const paths = [import.meta.dirname, process.cwd()];
  try {
    return require.resolve(`${name}/4.0.0_best_int/${language}.traineddata.gz`, { paths });
  } catch (cause) {
    const message = `The OCR language "${language}" is not installed. Check its Tesseract code, and run: npm install ${name}`;
    throw new DocqacError('invalid_setting', message, { cause });
  }
}

/** The model files for a setting such as `deu+eng`, by language. */
export function modelFilesOf(languages = DEFAULT_LANGUAGE): Record<string, string> {
  return Object.fromEntries(languages.split('+').map((language) => [language, modelFileOf(language)]));
}
