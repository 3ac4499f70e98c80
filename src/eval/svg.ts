export function label(x: number, y: number, text: string | number, anchor = 'middle'): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;
}

/** On white, so that it reads on a dark page too. */
export function svgOf(width: number, height: number, elements: readonly string[]): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="13" fill="#222">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...elements,
    '</svg>\n',
  ].join('\n');
}
