import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';

const read = (name, ...lines) => readFile(name, Buffer.from(lines.join('\n')));
const blocks = async (name, ...lines) => (await read(name, ...lines)).text.split('\n\n');

describe('plain text', () => {
  it('rejoins wrapped lines but not short ones', async () => {
    expect(
      await blocks(
        'a.txt',
        'The tenant pays the rent on the first day of each month to the',
        'Landlord, who keeps the security deposit in a separate interest-',
        'bearing account, since interest-bearing accounts are safe.',
        '',
        'apples',
        'pears',
      ),
    ).toEqual([
      'The tenant pays the rent on the first day of each month to the Landlord, who keeps the security deposit in a ' +
        'separate interest-bearing account, since interest-bearing accounts are safe.',
      'apples',
      'pears',
    ]);
  });

  it('puts no space into Japanese', async () => {
    const lines = ['  借主は毎月末日までに翌月分の賃料を貸主の指定する口座に振り', '  込んで支払う。'];
    expect(await blocks('a.txt', ...lines)).toEqual([lines.join('').replaceAll(' ', '')]);
  });

  it('finds headings, and drops the contents that repeat them', async () => {
    const sections = ['1. Rent', '1.1. Late rent', '2. Repairs'];
    const body = sections.flatMap((title) => [title, '', 'It is agreed.', '']);
    const found = await blocks('a.txt', 'Lease', '=====', '', ...sections, '', ...body);
    expect(found.filter((block) => block !== 'It is agreed.')).toEqual([
      '# Lease',
      '# 1. Rent',
      '## 1.1. Late rent',
      '# 2. Repairs',
    ]);
  });
});

describe('Markdown', () => {
  it('keeps a placeholder that looks like a tag', async () => {
    expect(await blocks('a.md', '# <title> {#top}', '', 'A List<String> follows.')).toEqual([
      '# <title>',
      'A List<String> follows.',
    ]);
  });

  it('keeps the words and drops the markup', async () => {
    const { title, text } = await read(
      'a.md',
      ...['---', 'title: "The Lease"', 'draft: true', '---', '## Rent &amp; *fees*', ''],
      ...['Pay by [bank', 'transfer](https://example.com) to <b>`os.path`</b>.<!-- private -->', ''],
      ...['| item | payer |', '|---|---|', '| water | tenant |', '', '````sh', '# not a heading', '```', '````'],
    );
    expect(title).toBe('The Lease');
    expect(text.split('\n\n')).toEqual([
      '## Rent & fees',
      'Pay by bank transfer to os.path.',
      'item | payer',
      'water | tenant',
      '````\n# not a heading\n```\n````',
    ]);
  });
});

describe('HTML', () => {
  it('leaves out what the site puts around the content', async () => {
    const { title, text } = await read(
      'a.html',
      '<title>Lease</title><style>p{}</style><body><header><a href="/">Home</a></header><nav>Menu</nav>',
      '<div class="sidebar"><div class="sidebar"><a href="/x">Other pages</a></div>',
      '<h1>Rent<a href="#rent">¶</a></h1><script>track()</script><p hidden>Draft</p>',
      '<p>Rent is <em>al</em>ways due<sup><a href="#n1">1</a></sup> monthly, in advance.<p>No cash<br>No cheques',
      '<section id="navigation"><p>Signs point the way.</p></section></div><footer>Imprint</footer>',
    );
    expect(title).toBe('Lease');
    expect(text).toBe(
      '# Rent\n\nRent is always due monthly, in advance.\n\nNo cash\n\nNo cheques\n\nSigns point the way.',
    );
  });

  it("takes the site's name out of the title", async () => {
    expect((await read('a.html', '<title>Rent | Example Estates</title><h1>Rent</h1>')).title).toBe('Rent');
  });

  it('reads only the main element where there is one', async () => {
    expect(await blocks('a.html', '<div>Offers</div><main><p>Terms</p></main>')).toEqual(['Terms']);
  });

  it('does not let text pass for a heading', async () => {
    expect(await blocks('a.html', '<p># rm file</p>')).toEqual(['```\n# rm file\n```']);
  });
});

describe.each(['rst', 'txt'])('reStructuredText as .%s', (extension) => {
  it('gives headings, prose, tables and code', async () => {
    expect(
      await blocks(
        `a.${extension}`,
        ...['=====', 'Lease', '=====', '', '.. _rent:', '', 'Rent', '----', ''],
        ...[
          'Call :func:`~bank.pay` with ``amount``, as `the guide <https://example.com>`_',
          'says::',
          '',
          '   pay(5)',
          '',
        ],
        ...['.. note:: Rent is **never**', '   refunded.', '', '.. a comment', ''],
        ...['+-------+--------+', '| hot   | tenant |', '| water |        |', '+-------+--------+'],
      ),
    ).toEqual([
      '# Lease',
      '## Rent',
      'Call bank.pay with amount, as the guide says:',
      '```\n   pay(5)\n```',
      'Rent is never refunded.',
      'hot water | tenant',
    ]);
  });
});

describe.each(['adoc', 'txt'])('AsciiDoc as .%s', (extension) => {
  it('gives headings, prose, tables and code', async () => {
    expect(
      await blocks(
        `a.${extension}`,
        ...[
          '= Lease',
          ':toc:',
          '',
          '[[rent]]',
          '== Rent',
          '// a comment',
          'Pay the *base rent* by',
          '`bank_id`, as <<fees,the fees>> say.',
        ],
        ...['[source,sh]', '----', 'pay 5', '----', '|===', '|water |tenant', '|==='],
      ),
    ).toEqual([
      '# Lease',
      '## Rent',
      'Pay the base rent by bank_id, as the fees say.',
      '```\npay 5\n```',
      'water | tenant',
    ]);
  });
});

it('reads an email', async () => {
  expect(
    await read(
      'a.eml',
      ...['Subject: =?utf-8?Q?Caf=C3=A9_lease?=', 'Content-Type: multipart/mixed; boundary=b', '', '--b'],
      ...['Content-Type: text/plain; charset=iso-8859-1', 'Content-Transfer-Encoding: quoted-printable', ''],
      ...['The r=E9sum=E9 is atta=', 'ched.', '--b', 'Content-Type: application/pdf', '', 'AAAA', '--b--'],
    ),
  ).toEqual({
    title: 'Café lease',
    text: '# Café lease\n\nThe résumé is attached.',
    leftOut: [{ part: 'attachment 1', reason: expect.stringMatching(/damaged/) }],
  });
});

it.each(['txt', 'md', 'rst', 'adoc', 'html'])('reads any jumble of markup as .%s', async (extension) => {
  const signs = [
    '\n',
    '\n\n',
    ' ',
    '   ',
    'word',
    '1. ',
    '* ',
    '# ',
    '= ',
    '.. ',
    '::',
    '----',
    '```',
    '+--+',
    '|',
    '|===',
    '<p>',
    '`',
    '\f',
  ];
  const jumble = fc.array(fc.constantFrom(...signs), { maxLength: 40, size: 'max' });
  await fc.assert(
    fc.asyncProperty(jumble, async (parts) => {
      expect((await read(`a.${extension}`, 'It opens here.', '', parts.join(''))).text).toContain('It opens here.');
    }),
    { seed: 1, numRuns: 300 },
  );
});
