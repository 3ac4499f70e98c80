import { burn } from '@kenjiuno/msgreader/lib/Burner.js';
import { expect, it } from 'vitest';
import { DEFERRED_OCR, OcrNeeded } from '../../../src/ingest/readers/ocr/ocr.js';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { linesAt, pdfOf } from '../../support/pdf.js';
import { fixture, photograph } from '../../support/scans.js';

function emailOf(subject, attachments) {
  const parts = attachments.map(([name, bytes, type = 'application/octet-stream', disposition = 'attachment']) =>
    [
      `Content-Type: ${type}\nContent-Disposition: ${disposition}; filename="${name}"`,
      `Content-Transfer-Encoding: base64\n\n${Buffer.from(bytes).toString('base64')}`,
    ].join('\n'),
  );
  const body = [`Subject: ${subject}\nContent-Type: multipart/mixed; boundary=B\n`, '\nSee below.', ...parts];
  return Buffer.from(`${body.join('\n--B\n')}\n--B--\n`);
}

it('reads attachments under their names, and names those that it cannot read', async () => {
  const photo = await photograph().toBuffer();
  const email = emailOf('Lease', [
    ['terms.pdf', pdfOf([linesAt(700, ['Rent is due.']), linesAt(700, ['Pets are welcome.'])])],
    [
      'older.eml',
      emailOf('Draft', [
        ['notes.md', '# Notes\n\nKeep it.'],
        ['plan.dwg', 'AC10'],
      ]),
      'message/rfc822',
    ],
    ['broken.docx', 'PK\x03\x04'],
    ['logo.jpg', photo, 'image/jpeg', 'inline'],
    ['view.jpg', photo, 'image/jpeg'],
    ['smime.p7s', '0', 'application/pkcs7-signature'],
  ]);
  const { text, pages, leftOut } = await readFile('a.eml', email);
  expect(text.split('\n\n')).toEqual([
    ...['# Lease', 'See below.', '## terms.pdf', 'Rent is due.', 'Pets are welcome.'],
    ...['## older.eml', '### Draft', 'See below.', '#### notes.md', '##### Notes', 'Keep it.'],
  ]);
  expect(pages).toBeUndefined();
  expect(leftOut.map(({ part, reason }) => `${part}: ${reason}`)).toEqual([
    'attachment older.eml, attachment plan.dwg: Files of its type cannot be read.',
    expect.stringMatching(/^attachment broken.docx: The file is damaged/),
    'attachment view.jpg: It is a picture in which no text was found.',
  ]);
});

it('hands an attached scan to OCR', async () => {
  const email = emailOf('Fax', [['fax.tif', fixture('fax.tif')]]);
  await expect(readFile('a.eml', email, undefined, undefined, DEFERRED_OCR)).rejects.toThrow(OcrNeeded);
  const recognise = async () => ({ paragraphs: [[{ text: 'Scanned.', size: 10 }]] });
  const { text, ocr } = await readFile('a.eml', email, undefined, undefined, { recognise });
  expect(ocr.map((span) => text.slice(...span))).toEqual(['Scanned.\n\nScanned.']);
});

it('stops at messages that are nested too deeply, and at too many attachments', async () => {
  const nested = (depth) => emailOf('Fwd', depth ? [['a.eml', nested(depth - 1), 'message/rfc822']] : []);
  expect((await readFile('a.eml', nested(8))).leftOut).toBeUndefined();
  expect((await readFile('a.eml', nested(9))).leftOut).toMatchObject([{ reason: expect.stringMatching(/deeper/) }]);
  const many = emailOf(
    'Many',
    Array.from({ length: 1001 }, (_, n) => [`${n + 1}.txt`, 'Rent.']),
  );
  expect((await readFile('a.eml', many)).leftOut).toMatchObject([{ part: 'attachment 1001.txt' }]);
});

it('refuses an encrypted email', async () => {
  const email = 'Subject: Pay\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG';
  await expect(readFile('a.eml', Buffer.from(email))).rejects.toThrow(/encrypted/);
});

/** A compound file from a tree whose leaves are streams. Strings are stored as UTF-16. */
function compoundOf(tree) {
  const entries = [];
  const add = (name, node, type = 1) => {
    const index = entries.push({ name, type, length: 0 }) - 1;
    const bytes = typeof node === 'string' ? Buffer.from(node, 'utf16le') : node;
    if (Buffer.isBuffer(bytes))
      Object.assign(entries[index], { type: 2, length: bytes.length, binaryProvider: () => new Uint8Array(bytes) });
    else entries[index].children = Object.entries(node).map(([key, child]) => add(key, child));
    return index;
  };
  add('Root Entry', tree, 5);
  // Stored input starts in the middle of its buffer, as this does.
  return Buffer.concat([Buffer.alloc(8), burn(entries)]).subarray(8);
}

const property = (tag) => `__substg1.0_${tag}`;
const PROPERTIES = '__properties_version1.0';
const messageOf = (subject, more, header = 32) => ({
  [PROPERTIES]: Buffer.alloc(header),
  [property('0037001F')]: subject,
  ...more,
});

it('reads an Outlook message with a file and a message attached', async () => {
  const message = messageOf('Café lease', {
    [property('1000001F')]: 'Both are attached.',
    '__nameid_version1.0': { [property('00020102')]: Buffer.alloc(16) },
    '__attach_version1.0_#00000000': {
      [property('3707001F')]: 'terms.rtf',
      [property('37010102')]: Buffer.from('{\\rtf1 Rent is due.}'),
    },
    '__attach_version1.0_#00000001': {
      [property('3001001F')]: 'Draft',
      [property('3701000D')]: messageOf(
        'Draft',
        { [property('10130102')]: Buffer.from('<p>Pets are welcome.</p>') },
        24,
      ),
    },
    '__attach_version1.0_#00000002': { [property('3707001F')]: 'linked.docx' },
  });
  expect(await readFile('a.msg', compoundOf(message))).toMatchObject({
    title: 'Café lease',
    text: '# Café lease\n\nBoth are attached.\n\n## terms.rtf\n\nRent is due.\n\n## Draft.msg\n\n### Draft\n\nPets are welcome.',
    leftOut: [{ part: 'attachment linked.docx' }],
  });
});

it.each([
  String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}\htmlrtf\par\htmlrtf0 Caf\'e9 rent.{\*\htmltag72 </p>}}`,
  String.raw`{\rtf1\ansi Caf\'e9 rent.\par}`,
])('reads an Outlook body that is only in RTF: %#', async (rtf) => {
  const header = Buffer.from(Uint32Array.of(rtf.length + 12, rtf.length, 0x414c454d, 0).buffer);
  const message = messageOf('Rent', { [property('10090102')]: Buffer.concat([header, Buffer.from(rtf)]) });
  expect((await readFile('a.msg', compoundOf(message))).text).toBe('# Rent\n\nCafé rent.');
});

it.each([
  ['EncryptedPackage', /encrypted/],
  ['Workbook', /Office 97/],
])('refuses a compound file that holds %s', async (stream, message) => {
  await expect(readFile('a.docx', compoundOf({ [stream]: 'x' }))).rejects.toThrow(message);
});
