import { randomBytes } from 'node:crypto';
import { strFromU8, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { LIMITS } from '../../../src/core/limits.js';
import { unpackParts } from '../../../src/ingest/readers/office/parts.js';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { links, SCHEMAS, zipOf } from '../../support/office.js';

const read = (name, parts) => readFile(name, zipOf(parts));

it('reads a Word document', async () => {
  const paragraph = (runs, style = 'Normal') => `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr>${runs}</w:p>`;
  const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const cell = (text) => `<w:tc>${paragraph(run(text))}</w:tc>`;
  const body = [
    paragraph(run('Rent'), 'Heading2'),
    paragraph(`${run('Indemni')}${run('fication')}<w:del>${run('struck')}</w:del><w:r><w:br/></w:r>${run('applies')}`),
    `<w:tbl><w:tr>${cell('water')}${cell('tenant')}</w:tr></w:tbl>`,
  ];
  expect(
    await read('a.docx', {
      'word/document.xml': `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${body.join('')}</w:body></w:document>`,
      'docProps/core.xml': '<core><dc:title>Lease</dc:title></core>',
    }),
  ).toEqual({ title: 'Lease', text: '## Rent\n\nIndemnification\n\napplies\n\nwater | tenant' });
});

it('reads slides in the order of the show, with their notes', async () => {
  const shape = (type, text) => `<p:sp><p:ph type="${type}"/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sp>`;
  expect(
    await read('a.pptx', {
      'ppt/presentation.xml': '<p:sldIdLst><p:sldId r:id="r1"/><p:sldId r:id="r0"/></p:sldIdLst>',
      'ppt/_rels/presentation.xml.rels': links(['slide', 'slides/slide1.xml'], ['slide', '/ppt/slides/slide2.xml']),
      'ppt/slides/slide1.xml': shape('body', 'Due monthly') + shape('title', 'Rent') + shape('sldNum', '2'),
      'ppt/slides/slide2.xml': shape('ctrTitle', 'Lease'),
      'ppt/slides/_rels/slide1.xml.rels': links(['notesSlide', '../notesSlides/notesSlide1.xml']),
      'ppt/notesSlides/notesSlide1.xml': shape('body', 'Mention fees'),
    }),
  ).toEqual({ title: 'Lease', text: '# Lease\n\n## Rent\n\nDue monthly\n\nMention fees', pages: [0, 9] });
});

it('reads a workbook', async () => {
  const cells =
    '<c r="A1" t="s"><v>0</v></c><c r="C1"><v>12.5</v></c><c r="D1" t="inlineStr"><is><t>tenant</t></is></c>';
  const { text } = await read('a.xlsx', {
    'xl/workbook.xml': '<workbook><sheets><sheet name="Costs" sheetId="1" r:id="r0"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': links(['worksheet', 'worksheets/sheet1.xml'], ['sharedStrings', 'sharedStrings.xml']),
    'xl/sharedStrings.xml': '<sst><si><t>water</t></si></sst>',
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData><row r="1">${cells}</row></sheetData></worksheet>`,
  });
  expect(text).toBe('## Costs\n\nwater | 12.5 | tenant');
});

const openDocument = (kind, body, manifest = '<manifest/>') =>
  read('a.odt', {
    'META-INF/manifest.xml': manifest,
    'content.xml': `<office:body><office:${kind}>${body}</office:${kind}></office:body>`,
  });

it('reads OpenDocument text, without comments or deleted text', async () => {
  const { text } = await openDocument(
    'text',
    `<text:tracked-changes><text:p>struck</text:p></text:tracked-changes><text:h text:outline-level="2">Rent</text:h>
     <text:p>Due<text:s/><text:span>month</text:span>ly<text:note><text:note-citation>1</text:note-citation><text:p>In advance</text:p></text:note>.<office:annotation><text:p>check</text:p></office:annotation></text:p>`,
  );
  expect(text).toBe('## Rent\n\nDue monthly.\n\nIn advance');
});

it('reads OpenDocument sheets and slides', async () => {
  const row =
    '<table:table-row><table:table-cell><text:p>water</text:p></table:table-cell><table:table-cell><text:p>12</text:p></table:table-cell></table:table-row>';
  expect((await openDocument('spreadsheet', `<table:table table:name="Costs">${row}</table:table>`)).text).toBe(
    '## Costs\n\nwater | 12',
  );
  const slide = (title) =>
    `<draw:page><draw:frame presentation:class="title"><text:p>${title}</text:p></draw:frame></draw:page>`;
  expect(await openDocument('presentation', slide('Rent') + slide('Fees'))).toMatchObject({
    text: '## Rent\n\n## Fees',
    pages: [0, 9],
  });
});

it('says when a file is encrypted, or a mere archive', async () => {
  await expect(openDocument('text', '', '<manifest:encryption-data/>')).rejects.toThrow(/encrypted/);
  await expect(read('a.docx', { 'notes.txt': 'x' })).rejects.toThrow(/zip archive/);
});

it('refuses a zip bomb by its stated size', async () => {
  const bomb = Buffer.from(zipSync({ 'word/document.xml': randomBytes(2 ** 20) }));
  const unpackedSizeField = bomb.indexOf('PK\x01\x02') + 24;
  bomb.writeUInt32LE(LIMITS.unpackedBytes + 1, unpackedSizeField);
  await expect(readFile('a.docx', bomb)).rejects.toMatchObject({ code: 'too_large' });
});

it.each([0, 6])('refuses a zip that understates its size, at compression level %i', async (level) => {
  const bomb = Buffer.from(zipSync({ 'word/document.xml': new Uint8Array(2 ** 20) }, { level }));
  bomb.writeUInt32LE(100, bomb.indexOf('PK\x01\x02') + 24);
  await expect(readFile('a.docx', bomb)).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringMatching(/more than it states.*512 MB/),
  });
});

it.each([0, 6])('unpacks a part of its stated size, but not one byte more, at compression level %i', async (level) => {
  const zip = Buffer.from(zipSync({ 'a.xml': new Uint8Array(100_000), 'empty.xml': new Uint8Array() }, { level }));
  expect(Object.values(await unpackParts(zip)).map((part) => part.length)).toEqual([100_000, 0]);
  zip.writeUInt32LE(99_999, zip.indexOf('PK\x01\x02') + 24);
  await expect(unpackParts(zip)).rejects.toMatchObject({ code: 'too_large' });
});

it('reads an archive with an absolute name in it and bytes after its end', async () => {
  const zip = Buffer.concat([zipOf({ '/b.png': 'x', 'é.xml': '<a>Rent</a>' }), Buffer.from('\r\n')]);
  expect(strFromU8((await unpackParts(zip))['é.xml'])).toBe('<a>Rent</a>');
});

it('refuses a part whose compressed bytes are damaged', async () => {
  const zip = Buffer.from(zipOf({ 'word/document.xml': 'rent '.repeat(1000) })).fill(0xff, 47, 55);
  await expect(readFile('a.docx', zip)).rejects.toMatchObject({ code: 'unreadable_file' });
});

/** Written by Python's zipfile, with its sizes and offsets in Zip64 fields. */
const ZIP64 =
  'UEsDBBQAAAAIAJhVIl6DFtyMAwAAAAEAAAAFAAAAYi5wbmerAABQSwMELQAAAAgAmFUiXmyia1X//////////wUAFABhLnhtbAEAEAALAAAAAAAAAA0AAAAAAAAAs0m0C0rNK7HRT7QDAFBLAQIUAxQAAAAIAJhVIl6DFtyMAwAAAAEAAAAFAAAAAAAAAAAAAACAAQAAAABiLnBuZ1BLAQItAy0AAAAIAJhVIl5somtV//////////8FABwAAAAAAAAAAACAAf////9hLnhtbAEAGAALAAAAAAAAAA0AAAAAAAAAJgAAAAAAAABQSwYGLAAAAAAAAAAtAC0AAAAAAAAAAAACAAAAAAAAAAIAAAAAAAAAggAAAAAAAABqAAAAAAAAAFBLBgcAAAAA7AAAAAAAAAABAAAAUEsFBgAAAAACAAIAggAAAGoAAAAAAA==';

it('reads a Zip64 archive, and refuses one that is cut short', async () => {
  const zip = Buffer.from(ZIP64, 'base64');
  expect(strFromU8((await unpackParts(zip))['a.xml'])).toBe('<a>Rent</a>');
  await expect(readFile('a.docx', zip.subarray(0, 120))).rejects.toMatchObject({ code: 'unreadable_file' });
});
