import { expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';

const read = (html) => readFile('a.html', Buffer.from(html));
const linesOf = async (html) => (await read(`<p>Start</p>${html}`)).text.split('\n\n').slice(1);

it.each([
  '<button aria-expanded="false" aria-controls="a">Pets</button><div id="a" hidden>No dogs</div>',
  '<div><button data-bs-target="#a">Pets</button></div><div id="a" style="display: none">No dogs</div>',
  '<button class="accordion">Pets</button><div class="panel" style="display:none">No dogs</div>',
  '<dl><dt><button aria-expanded="false">Pets</button></dt><dd aria-hidden="true">No dogs</dd></dl>',
  '<div class="faq-item"><p>Pets</p><div style="display:none">No dogs</div></div>',
  '<p>Pets</p><div class="tab-pane" aria-hidden="true">No dogs</div>',
  '<p>Pets</p><div role="tabpanel" hidden>No dogs</div>',
])('opens %s', async (html) => {
  expect(await linesOf(html)).toEqual(['Pets', 'No dogs']);
});

it('puts the label of each tab before its panel', async () => {
  const tab = (name) => `<li><a data-toggle="tab" href="#${name}">${name}</a></li>`;
  const panels = '<div id="Linux">Unpack it</div><div id="Windows" hidden>Run it</div>';
  expect(await linesOf(`<ul class="nav">${tab('Linux')}${tab('Windows')}</ul>${panels}`)).toEqual([
    'Linux',
    'Unpack it',
    'Windows',
    'Run it',
  ]);
});

it.each([
  '<div hidden>Your message was sent</div><button>Send</button>',
  '<table class="table"><tr hidden><td>Template</td></tr></table>',
  '<button aria-controls="a">More</button><ul id="a" hidden><li><a href="/jobs">Careers</a></li></ul>',
  '<button data-target="#a">Join</button><div id="a" class="modal" aria-hidden="true">Sign up now</div>',
  '<button aria-haspopup="true" aria-expanded="false">Sort</button><div hidden>By date</div>',
  '<div class="accordion"><span aria-hidden="true">expand_more</span></div>',
])('leaves out %s', async (html) => {
  expect(await linesOf(html)).toEqual([]);
});

it.each([
  ['Caching — Acme docs', '<h1><a href="../index.html">Acme docs</a></h1><h1>Caching</h1>', 'Caching'],
  ['Acme docs | Caching', '<h1>Acme docs</h1><h2>Caching</h2>', 'Caching'],
  ['Caching - Acme docs', '<h1><a href="/">Acme docs</a></h1><h1>The cache</h1>', 'Caching'],
  ['Caching - a guide - Acme docs', '<h1>Caching - a guide</h1>', 'Caching - a guide'],
  ['Acme docs: Caching', '<h1><a href="/caching">Caching</a></h1>', 'Caching'],
])('titles "%s" without the site', async (title, headings, own) => {
  const page = await read(`<title>${title}</title>${headings}<p>Keep it short.</p>`);
  expect(page.title).toBe(own);
  expect(page.text).not.toContain('Acme');
});

it('keeps a title that no heading repeats', async () => {
  expect((await read('<title>Rent - a guide</title><h1>Paying</h1>')).title).toBe('Rent - a guide');
});
