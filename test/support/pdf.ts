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

/** A PDF whose pages are lists of `{text, y, x?, size?, font?}`, drawn in that order on US Letter. */
export function pdfOf(pages, { title = '', bookmark = '', trailer = '' } = {}) {
  const fonts = Object.entries(FONTS).map(([name, font]) => `/${name}<</Type/Font${font}>>`);
  const objects = [
    '<</Type/Catalog/Pages 2 0 R/Outlines<</First 4 0 R>>>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, n) => `${5 + 2 * n} 0 R`).join(' ')}]
      /MediaBox[0 0 612 792]/Resources<</Font<<${fonts.join('')}>>>>>>`,
    `<</Title(${title})>>`,
    `<</Title(${bookmark})>>`,
    ...pages.flatMap((lines, n) => {
      const content = lines.map(draw).join('\n');
      return [
        `<</Type/Page/Parent 2 0 R/Contents ${6 + 2 * n} 0 R>>`,
        `<</Length ${content.length}>>stream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [n, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${n + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer<</Size ${objects.length + 1}/Root 1 0 R/Info 3 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + table + end, 'latin1');
}
