import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** The lines `ID: QUERY; QUERY…` of a list of model-written searches. `ID#HEADING` names a section. */
export function searchesIn(file: string): { id: string; heading?: string; queries: string[] }[] {
  const list = readFileSync(createRequire(import.meta.url).resolve(`#training/${file}`), 'utf8');
  return [...list.matchAll(/^([\w./-]+)(?:#([^:]+))?: (.+)$/gm)].map(([, id, heading, searches]) => ({
    id,
    heading,
    queries: searches.split('; '),
  }));
}
