const MACHINES = 'Pumpe Presse Winde Säge Fräse Walze Mühle Waage Schere Stanze'.split(' ');
const PARTS = 'Dichtung Haube Kette Feder Welle Achse Scheibe Klappe Leitung Bremse Kupplung'.split(' ');

const paragraph = (part) => `Die ${part} ist in jedem Jahr zu prüfen, und das kostet auch nicht sehr viel.`;

export const GERMAN = MACHINES.map((title, n) => ({ id: `de${n}`, title, text: PARTS.map(paragraph).join('\n\n') }));

/** Questions whose words are never next to each other in the text, so that instant mode does not finish them. */
export const GERMAN_SEARCHES = GERMAN.flatMap(({ id }) =>
  PARTS.map((part) => ({ document: id, query: `was kostet ${part.toLowerCase()}`, count: 3 })),
);
