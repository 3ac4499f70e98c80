/** Markdown in a row or a record needs no flag where it has the name of a Markdown file, or both a heading and a link. */
export function isMarkdown(text: string, names: (string | undefined)[]): boolean {
  if (names.some((name) => name && /\.(md|markdown)$/i.test(name))) return true;
  return /^#{1,6} \S/m.test(text) && /\w\]\([^\s()]+\)|<a name=/.test(text);
}
