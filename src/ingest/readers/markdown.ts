import { marked } from 'marked';
import { LIMITS } from '../../core/limits.js';
import { blocksOfHtml } from './html/blocks.js';
import type { Layout } from './layout.js';
import { tooDeep, tooLarge } from './refusals.js';

/** YAML or TOML. The first key tells it from a document that opens with a rule. */
const FRONT_MATTER = /^\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w-]+ *[:=][\s\S]*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const TITLE = /^title *[:=] *(["']?)([^>|\n].*)\1 *$/im;

/** The parser recurses on these, before the limit on the markup's nesting can apply. */
const DEEP_QUOTE_OR_LIST = new RegExp(`^ *(?:> ?|[-*+] |\\d\\. ){${LIMITS.nesting}}`, 'm');

export function readMarkdown(source: string): Layout {
  if (source.length > LIMITS.textLength) throw tooLarge('textLength');
  if (DEEP_QUOTE_OR_LIST.test(source)) throw tooDeep();
  const [frontMatter = '', , fields = ''] = FRONT_MATTER.exec(source) ?? [];
  const html = marked.parse(source.slice(frontMatter.length), { async: false });
  return { blocks: blocksOfHtml(html), title: TITLE.exec(fields)?.[2] };
}
