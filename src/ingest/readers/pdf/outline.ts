import type { getDocumentProxy } from 'unpdf';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Item = Awaited<ReturnType<Pdf['getOutline']>>[number];

const DEEPEST_LEVEL = 6;
/** Which of a destination's numbers is the top of the view, by its kind. */
const TOP_INDEX: Record<string, number> = { XYZ: 3, FitH: 2, FitBH: 2, FitR: 5 };

/** An entry of a PDF's outline. `page` counts from 0, and `top` is the height that it points to there. */
export interface Bookmark {
  title: string;
  level: number;
  page?: number;
  top?: number;
}

async function targetOf(pdf: Pdf, { dest }: Item): Promise<Pick<Bookmark, 'page' | 'top'>> {
  const view = typeof dest === 'string' ? await pdf.getDestination(dest) : dest;
  if (!view) return {};
  const page = typeof view[0] === 'number' ? view[0] : await pdf.getPageIndex(view[0]);
  return { page, top: view[TOP_INDEX[view[1].name]] ?? undefined };
}

/** The outline's entries in order. One that points nowhere, as after pages were removed, keeps only its title. */
export async function bookmarksOf(pdf: Pdf): Promise<Bookmark[]> {
  const bookmarks: Bookmark[] = [];
  const add = async (items: Item[], level: number): Promise<void> => {
    for (const item of items) {
      bookmarks.push({ title: item.title, level, ...(await targetOf(pdf, item).catch(() => ({}))) });
      if (level < DEEPEST_LEVEL) await add(item.items, level + 1);
    }
  };
  await add((await pdf.getOutline()) ?? [], 1);
  return bookmarks;
}
