import type { Layout } from '../layout.js';
import { readAsciiDoc } from './asciidoc.js';
import { readPlainText } from './plain.js';
import { readRestructuredText } from './restructuredtext.js';

/** AsciiDoc and reStructuredText are often saved as `.txt`. */
export function readText(text: string): Layout {
  if (/^\.\. (_[\w-]+:$|[\w:-]+::)/m.test(text)) return readRestructuredText(text);
  if (/^= \S|\n\n={2,4} [^=\n]+\n|^\[\[[\w-]+\]\]$/m.test(text)) return readAsciiDoc(text);
  return readPlainText(text);
}
