/** Windows of a fixed size, as the simplest splitters cut them. */
export function splitByLength(text: string, size: number, overlap: number): string[] {
  const chunks = [text.slice(0, size)];
  for (let start = size - overlap; start + overlap < text.length; start += size - overlap) {
    chunks.push(text.slice(start, start + size));
  }
  return chunks;
}

/** Whole paragraphs up to `size`, each chunk repeating those that fit in `overlap`, and with its ends trimmed. */
export function splitByParagraph(text: string, size: number, overlap: number): string[] {
  const chunks: string[] = [];
  let held: string[] = [];
  const lengthOf = (paragraphs: string[]): number => paragraphs.join('\n\n').length;
  for (const paragraph of text.split('\n\n')) {
    if (held.length > 0 && lengthOf([...held, paragraph]) > size) {
      chunks.push(held.join('\n\n'));
      while (held.length > 0 && (lengthOf(held) > overlap || lengthOf([...held, paragraph]) > size))
        held = held.slice(1);
    }
    held.push(paragraph);
  }
  return [...chunks, held.join('\n\n')].map((chunk) => chunk.trim()).filter(Boolean);
}

/** Rows for `testCluster().put`. */
export function chunkRowsOf(parent: string, chunks: string[], shared: object = {}): Record<string, unknown>[] {
  return chunks.map((text, n) => ({ _id: `${parent}#${n}`, parent_id: parent, chunk_index: n, text, ...shared }));
}
