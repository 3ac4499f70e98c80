import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { expect, it } from 'vitest';

const pagesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

function tokens(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The anchors that GitHub gives a page's headings. */
const anchors = (page) =>
  tokens(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const localLinks = (page) =>
  tokens(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { page, file: path ? join(dirname(page), path) : page, anchor };
    });

it('links only to files and headings that exist', () => {
  const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...pagesIn('docs'), ...pagesIn('bench')];
  const broken = pages
    .flatMap(localLinks)
    .filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchors(file).includes(anchor)));
  expect(broken).toEqual([]);
});

it.each([
  ['README.md', 'docs'],
  ['bench/README.md', 'bench'],
])('lists in %s every page under %s', (index, folder) => {
  const listed = [index, ...localLinks(index).map(({ file }) => file)];
  expect(pagesIn(folder).filter((page) => !listed.includes(page))).toEqual([]);
});
