/** Reads an ordered set to its end, in non-empty pages. `scan` returns fewer than `limit` members only at the end. */
export async function* pagesOf(
  scan: (range: { after?: string; limit: number }) => Promise<string[]>,
  limit: number,
): AsyncGenerator<string[]> {
  for (let after: string | undefined; ; ) {
    const page = await scan({ after, limit });
    if (page.length > 0) yield page;
    if (page.length < limit) return;
    after = page.at(-1);
  }
}

export async function collectPages(pages: AsyncIterable<string[]>): Promise<Set<string>> {
  const members = new Set<string>();
  for await (const page of pages) for (const member of page) members.add(member);
  return members;
}
