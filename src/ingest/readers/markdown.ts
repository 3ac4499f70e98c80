import { Marked } from 'marked';
import { LIMITS } from '../../core/limits.js';
import { blocksOfHtml } from './html/blocks.js';
import type { Layout } from './layout.js';
import { tooDeep, tooLarge } from './refusals.js';

/** YAML or TOML front matter. Requiring a first key tells it from a horizontal rule. */
const FRONT_MATTER = /^\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w-]+ *[:=][\s\S]*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const TITLE = /^title *[:=] *(["']?)([^>|\n].*)\1 *$/im;
const HEADING_ID = / \{#[\w-]+\}$/gm;

/** The parser recurses on these, before the limit on the markup's nesting can apply. */
const DEEP_QUOTE_OR_LIST = new RegExp(`^ *(?:> ?|[-*+] |\\d\\. ){${LIMITS.nesting}}`, 'm');

const EMPTY_ELEMENTS = ['a', 'br', 'hr', 'img', 'input', 'li', 'p', 'wbr'];

/** A tag in a sentence that nothing closes is a placeholder, such as `<title>`. As markup it could hide the rest. */
function htmlOf(markdown: string): string {
  const closed = Array.from(markdown.matchAll(/<\/(\w+)/g), ([, name]) => name.toLowerCase());
  const elements = new Set([...EMPTY_ELEMENTS, ...closed]);
  const html = ({ text, block }: { text: string; block: boolean }): string => {
    const name = /^<(\w+)/.exec(text)?.[1].toLowerCase();
    const isPlaceholder = name && !elements.has(name) && !text.trimEnd().endsWith('/>') && (!block || name === 'title');
    return isPlaceholder ? text.replaceAll('<', '&lt;') : text;
  };
  return new Marked({ renderer: { html } }).parse(markdown, { async: false });
}

export function readMarkdown(source: string): Layout {
  if (source.length > LIMITS.textLength) throw tooLarge('textLength');
  if (DEEP_QUOTE_OR_LIST.test(source)) throw tooDeep();
  const [frontMatter = '', , fields = ''] = FRONT_MATTER.exec(source) ?? [];
  const html = htmlOf(source.slice(frontMatter.length).replace(HEADING_ID, ''));
  return { blocks: blocksOfHtml(html), title: TITLE.exec(fields)?.[2] };
}
