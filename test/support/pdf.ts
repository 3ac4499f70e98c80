import iconv from 'iconv-lite';

const FONTS = {
  regular: '/Subtype/Type1/BaseFont/Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi/ffl]>>',
  bold: '/Subtype/Type1/BaseFont/Helvetica-Bold/Encoding/WinAnsiEncoding',
  fixed: '/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding',
  japanese: `/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font
    /Subtype/CIDFontType0/BaseFont/HeiseiMin-W3/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>
    /FontDescriptor<</Type/FontDescriptor/FontName/HeiseiMin-W3/Flags 6>>>>]`,
};

function draw({ text, x = 72, y, size = 10, font = 'regular' }) {
  const glyphs = text.replaceAll('ﬁ', '\x01').replaceAll('ﬄ', '\x02');
  const bytes = iconv.encode(glyphs, font === 'japanese' ? 'shift_jis' : 'windows-1252');
  return `BT /${font} ${size} Tf ${x} ${y} Td <${bytes.toString('hex')}> Tj ET`;
}

/** Lines one below the other, from the height `y` down. */
export function linesAt(y, texts, style = {}) {
  return texts.map((text, n) => ({ text, y: y - 12 * n, ...style }));
}

/** Entries of `{title, page?, top?, items?}`, as objects numbered on from those in `objects`. Returns the first's number. */
function addOutline(objects, entries) {
  const first = objects.length + 1;
  objects.push(...entries);
  for (const [n, { title, page, top = 792, items }] of entries.entries()) {
    const target = page === undefined ? '' : `/Dest[${4 + 2 * page} 0 R/XYZ 0 ${top} 0]`;
    const next = entries[n + 1] ? `/Next ${first + n + 1} 0 R` : '';
    objects[first + n - 1] =
      `<</Title(${title})${target}${next}${items ? `/First ${addOutline(objects, items)} 0 R` : ''}>>`;
  }
  return first;
}

/**
 * A PDF whose pages are lists of `{text, y, x?, size?, font?}`, drawn in that order on US Letter. `annotations` are
 * the first page's dictionaries, and `catalog` holds more entries for the catalog.
 */
export function pdfOf(
  pages,
  { title = '', author = '', outline = [], annotations = [], catalog = '', trailer = '' } = {},
) {
  const fonts = Object.entries(FONTS).map(([name, font]) => `/${name}<</Type/Font${font}>>`);
  const objects = [
    '',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, n) => `${4 + 2 * n} 0 R`).join(' ')}]
      /MediaBox[0 0 612 792]/Resources<</Font<<${fonts.join('')}>>>>>>`,
    `<</Title(${title})/Author(${author})>>`,
    ...pages.flatMap((lines, n) => {
      const content = lines.map(draw).join('\n');
      return [
        `<</Type/Page/Parent 2 0 R/Contents ${5 + 2 * n} 0 R/Annots[${n === 0 ? annotations.join('') : ''}]>>`,
        `<</Length ${content.length}>>stream\n${content}\nendstream`,
      ];
    }),
  ];
  const outlines = outline.length > 0 ? `/Outlines<</First ${addOutline(objects, outline)} 0 R>>` : '';
  objects[0] = `<</Type/Catalog/Pages 2 0 R${outlines}${catalog}>>`;
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [n, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${n + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer<</Size ${objects.length + 1}/Root 1 0 R/Info 3 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + table + end, 'latin1');
}
