import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { instantCandidates } from '../../src/decoder/instant/candidates.js';
import { InventionJudge } from '../../src/eval/invented.js';
import { textsOf, triesOf } from '../../src/eval/tries.js';
import { withoutSiteName } from '../../src/ingest/phrases/topics/site-name.js';

const texts = (prefix, tries) => textsOf(instantCandidates(prefix, tries, { limit: 16, typos: true }), tries);
const compile = (text) => triesOf({ id: 'a', title: 'Notes', text });
const lease = triesOf({ id: 'lease', text: readFileSync('samples/lease.md', 'utf8') });

const agreement = compile(`Each holder has a right of first refusal. The right of first refusal lapses in a year.

Notices go by facsimile. A facsimile is a notice. Capitalization is set out below. A non-binding offer is no offer.

The end-user agreement is separate. Disputes that arise go to AWS, and data is sent to AWS. You can create a stream.

Set the environment variable. A VARCHARACTER holds text. Cold drinks are free.`);

describe('text that the document lacks', () => {
  it.each([
    ['right of f', expect.not.arrayContaining(['right of facsimile'])],
    ['non-c', []],
    ['when does the agreement end', expect.not.arrayContaining([expect.stringContaining('end-user')])],
    ['how to ', expect.not.arrayContaining(['how to AWS'])],
    ['frozen st', []],
    ['enviroment var', expect.not.arrayContaining([expect.stringContaining('enviroment')])],
  ])('is not invented for %j', (prefix, wanted) => {
    expect(texts(prefix, agreement)).toEqual(wanted);
  });

  it('does not make a name of words that were typed apart', () => {
    const tries = compile('Call to_date to convert a string. The to_date function reads a date. Use time_zone.');
    expect(texts('convert string to da', tries)[0]).toBe('convert string to date');
    expect(texts('convert string to_da', tries)[0]).toBe('convert string to_date');
    expect(texts('time z', tries)[0]).toBe('time_zone');
  });

  it('needs a noun after an article, and a plain verb after "how to"', () => {
    const tries = compile(`A detached head is no branch. A detailed log has the details that determine a detached head.

This text may be amended. It was amended in May, and amended again.`);
    expect(texts('what is a det', tries)).toContain('what is a detached head');
    for (const word of ['details', 'determine', 'detached', 'detailed'])
      expect(texts('what is a det', tries)).not.toContain(`what is a ${word}`);
    expect(texts('how to amend', tries)).not.toContain('how to amended');
  });

  it('does not end in a piece of a dotted name', () => {
    const tries = compile('Comparing calls object.__eq__ first. Comparing then calls object.__ne__ and object.__lt__.');
    expect(texts('comparing obj', tries).filter((text) => text.endsWith('.'))).toEqual([]);
  });

  it('ranks below text that the document has', () => {
    expect(texts('late f', lease)[0]).toBe('late fee');
  });

  it('needs more letters where no paragraph has its words', () => {
    const apart = 'The stream, the stack, the state, the step and the store are set.';
    expect(texts('cold st', compile(`It is cold.\n\n${apart}`))).toEqual([]);
    expect(texts('cold strea', compile(`It is cold.\n\n${apart}`))).toEqual(['cold stream']);
    expect(texts('cold st', compile(`The stream is cold.\n\n${apart}`))).toEqual(['cold stream']);
  });
});

it('keeps the spelling that is being typed, where the text has both', () => {
  const tries = compile(`${'We count DNS queries. '.repeat(9)}The metric is DNSQueries.`);
  expect(texts('dnsq', tries)[0]).toBe('DNSQueries');
  expect(texts('dns q', tries)[0]).toBe('DNS queries');
});

describe('a piece of something longer', () => {
  it('is not offered for a name that the text has only whole', () => {
    const sentences = ['We sell', 'They buy', 'Nobody holds'].map(
      (start) => `${start} the Series Seed Preferred Stock.`,
    );
    const listed = texts('seed', compile(sentences.join(' ')));
    expect(listed).toContain('Series Seed Preferred Stock');
    expect(listed.filter((text) => text.startsWith('Seed Preferred'))).toEqual([]);
    const alsoAlone = compile(`${sentences.join(' ')} We like the Seed Preferred Stock.`);
    expect(texts('seed', alsoAlone)).toContain('Seed Preferred Stock');
  });

  it('does not run from a name into the next clause', () => {
    for (const prefix of ['lease t', 'lease term ', 'lease term t'])
      expect(texts(prefix, lease).filter((text) => /term the/i.test(text))).toEqual([]);
    expect(texts('sul', compile('The empire grew under Suleiman the Magnificent, who ruled long.'))).toContain(
      'Suleiman the Magnificent',
    );
  });
});

describe('a title', () => {
  it.each([
    ['Leave policy | Acme', undefined, 'Leave policy'],
    ['Acme Help Center - Reset your password', undefined, 'Reset your password'],
    ['Acme Docs | Billing', undefined, 'Billing'],
    ['re — Regular expressions — Python 3.11 documentation', undefined, 're — Regular expressions'],
    ['Sorting a list - Stack Overflow', 'https://stackoverflow.com/q/1', 'Sorting a list'],
    ['Sorting a list - Stack Overflow', 'not a URL', 'Sorting a list - Stack Overflow'],
    ['Lease - Unit 4', undefined, 'Lease - Unit 4'],
    ['| Acme', undefined, '| Acme'],
  ])('such as %j at %s is about %j', (title, url, subject) => {
    expect(withoutSiteName(title, url)).toBe(subject);
  });

  it('does not make topics of its site’s name', () => {
    const text = 'Acme gives paid parental leave. Apply for leave on the intranet.';
    const topicsUnder = (title) =>
      triesOf({ id: 'a', title, text })
        .content.top('intranet ', 9)
        .map(({ key }) => key);
    expect(topicsUnder('Intranet for parental leave')).toContain('intranet parental leave');
    expect(topicsUnder('Acme Intranet | Parental leave')).not.toContain('intranet parental leave');
  });
});

describe('corrections', () => {
  it.each(['raise', 'disputes raise', 'disputes that raise g'])('leave the real word in %j alone', (prefix) => {
    expect(texts(prefix, agreement).filter((text) => text.includes('arise'))).toEqual([]);
  });

  it('mend a slip that is no word', () => {
    expect(texts('arsie', agreement)).toContain('arise');
    expect(texts('enviroment var', agreement)[0]).toBe('environment variable');
  });
});

describe('a question', () => {
  it.each([
    ['can the landlord raise the rent', 'rent review'],
    ['who pays for repairs', 'maintenance and repairs'],
    ['who pays for rep', 'maintenance and repairs'],
    ['can I sublet', 'assignment and subletting'],
    ['which law governs', 'governing law and dispute resolution'],
    ['who fixes the roof', 'maintenance and repairs'],
    ['can I cancel', 'early termination'],
  ])('such as %j is offered the heading that answers it', (prefix, heading) => {
    expect(texts(prefix, lease).map((text) => text.toLowerCase())).toContain(heading);
  });

  it('is not repeated above its answer', () => {
    expect(texts('how much is the deposit', lease)[0]).toBe('Security Deposit');
  });

  it('gets no heading that only shares a stem with another word for it', () => {
    const filler = 'It is so.\n\n'.repeat(9);
    expect(texts('when does it end', compile(`# Termination\n\n${filler}`))).toEqual([
      expect.stringMatching(/^termination$/i),
    ]);
    expect(texts('when does it end', compile(`# Terminals\n\n${filler}`))).toEqual([]);
  });

  it('gets nothing if the document does not speak of it', () => {
    expect(texts('can the landlord keep a giraffe', lease)).toEqual([]);
  });
});

it('judges the first five suggestions after a finished word', () => {
  const judge = new InventionJudge({ id: 'a', title: 'Cold drinks', text: 'Streams are cold.\n\nThe store is warm.' });
  const list = ['cold stream example', 'cold store', 'cold drink', 'cold zebra', 'the zebra', 'cold warm'];
  expect(judge.judge('cold ', list)).toEqual([false, true, false, true, false]);
  expect(judge.judge('cold', list)).toEqual([]);
});
