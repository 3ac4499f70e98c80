import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { instantCandidates } from '../../src/decoder/instant/candidates.js';
import { InventionJudge } from '../../src/eval/invented.js';
import { textsOf, triesOf } from '../../src/eval/tries.js';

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

  it('needs more letters where no paragraph has its words', () => {
    const apart = 'The stream, the stack, the state, the step and the store are set.';
    expect(texts('cold st', compile(`It is cold.\n\n${apart}`))).toEqual([]);
    expect(texts('cold strea', compile(`It is cold.\n\n${apart}`))).toEqual(['cold stream']);
    expect(texts('cold st', compile(`The stream is cold.\n\n${apart}`))).toEqual(['cold stream']);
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
    ['can I sublet', 'assignment and subletting'],
    ['which law governs', 'governing law and dispute resolution'],
  ])('such as %j is offered the heading that answers it', (prefix, heading) => {
    expect(texts(prefix, lease).map((text) => text.toLowerCase())).toContain(heading);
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
