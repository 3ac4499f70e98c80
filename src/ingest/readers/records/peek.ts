/** The same stream, with its first pieces joined into one of at least `length` units, if it has that many. */
export async function peek<Piece extends { length: number }>(
  stream: AsyncIterable<Piece>,
  length: number,
  join: (pieces: Piece[]) => Piece,
): Promise<{ head: Piece; pieces: AsyncIterable<Piece> }> {
  const iterator = stream[Symbol.asyncIterator]();
  const first: Piece[] = [];
  for (let total = 0; total < length; total += first[first.length - 1].length) {
    const { done, value } = await iterator.next();
    if (done) break;
    first.push(value);
  }
  const head = join(first);
  async function* pieces(): AsyncGenerator<Piece> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, pieces: pieces() };
}
