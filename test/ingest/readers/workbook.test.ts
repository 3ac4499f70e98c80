import { expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { links, zipOf } from '../../support/office.js';

async function textOf(cells, { format = 0 as string | number, properties = '', strings = '' } = {}) {
  const id = typeof format === 'number' ? format : 164;
  const parts = {
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/><sheets><sheet name="Sheet1" r:id="r0"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links(
      ['worksheet', '/xl/sheet.xml'],
      ['styles', 'styles.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
    ),
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='${format}'/></numFmts>
      <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="${id}"/></cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
    'xl/sheet.xml': `<worksheet><sheetData><row>${cells}</row></sheetData></worksheet>`,
  };
  return (await readFile('a.xlsx', zipOf(parts))).text;
}

it.each([
  ['0.075', '0.0%', '7.5%'],
  ['0.075', 10, '7.50%'],
  ['2134', '00000', '02134'],
  ['6175550123', '[&lt;=9999999]###-####;(###) ###-####', '(617) 555-0123'],
  ['-1200.5', '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', '$(1,200.50)'],
  ['1200', '#,##0\\ [$€-407]', '1,200 €'],
  ['45730', 14, '2025-03-14'],
  ['45730.5', 22, '2025-03-14 12:00'],
  ['45730', 'd mmmm yyyy', '14 March 2025'],
  ['45730', '[$-407]d. mmmm yyyy', '14. März 2025'],
  ['1.5', 46, '36:00:00'],
  ['0.30000000000000004', 0, '0.3'],
  ['4006381333931', 0, '4006381333931'],
  ['12', '0;0;0;0;0;[', '12'],
])('shows %s in the format %s as %s', async (value, format, shown) => {
  expect(await textOf(`<c s="1"><v>${value}</v></c>`, { format })).toBe(shown);
});

it('counts dates from 1904 where the workbook does, but not durations', async () => {
  const properties = 'date1904="1"';
  expect(await textOf('<c s="1"><v>1</v></c>', { format: 14, properties })).toBe('1904-01-02');
  expect(await textOf('<c s="1"><v>1</v></c>', { format: 46, properties })).toBe('24:00:00');
});

it('reads rich text without its pronunciation, truth values, and the results of formulas', async () => {
  const strings = '<si><t/></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>';
  const cells = `<c t="s"><v>1</v></c><c t="s"/><c t="b"><v>1</v></c><c t="str"><f>A1</f><v>due_x000D_now</v></c>
    <x:c><x:f>1+1</x:f><x:v>2</x:v></x:c>`;
  expect(await textOf(cells, { strings })).toBe('東京 | TRUE | due now | 2');
});

it('refuses a sheet that repeats a long string past the limit on text', async () => {
  const strings = `<si><t>${'rent '.repeat(200_000)}</t></si>`;
  await expect(textOf('<c t="s"><v>0</v></c>'.repeat(5000), { strings })).rejects.toMatchObject({ code: 'too_large' });
});
