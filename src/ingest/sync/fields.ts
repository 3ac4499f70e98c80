import { DocqacError } from '../../core/errors.js';
import type { Index } from '../../infra/elasticsearch/cluster.js';
import { fieldTypesOf } from '../../infra/elasticsearch/mapping.js';
import type { FieldChoice, SyncSource } from '../../store/sync-source.js';

export interface FieldOptions {
  textFields?: string[];
  /** Text fields that hold HTML. */
  htmlFields?: string[];
  titleField?: string;
  urlField?: string;
}

const PROSE_TYPES = ['text', 'match_only_text', 'annotated_text', 'search_as_you_type', 'semantic_text'];
const STRING_TYPES = [...PROSE_TYPES, 'keyword', 'wildcard'];
const OBJECT_TYPES = ['object', 'nested', 'flattened', 'flat_object'];

/** Names that the attachment processor, Elastic's connectors and crawlers, and most people give these fields. */
const BODY =
  /^(attachments?\.(attachment\.)?)?(body|content|text|full_?text|html|(body|main|page)_?(content|text|html))$/i;
const TITLES = ['title', 'attachment.title', 'headline', 'subject', 'name', 'filename', 'file.filename'];
const URLS = ['url', 'link', 'web_url', 'weburl', 'permalink'];
const HTML = /html$/i;

/** A caller needs access to every field that gives text, so a recognised body field is used alone. */
function findTextFields(types: Map<string, string>, taken: (string | undefined)[]): string[] {
  const prose = [...types.keys()].filter((path) => PROSE_TYPES.includes(types.get(path) as string));
  const bodies = prose.filter((path) => BODY.test(path));
  const plainBodies = bodies.filter((path) => !HTML.test(path));
  const others = prose.filter((path) => !taken.includes(path) && !path.startsWith('_'));
  return [plainBodies, bodies, others, prose].find((fields) => fields.length > 0) ?? [];
}

function checkField(path: string, types: Map<string, string>, indices: Index[]): void {
  const type = types.get(path);
  if (type === 'object' || type === 'nested') {
    const inner = [...types.keys()].filter((name) => name.startsWith(`${path}.`));
    throw new DocqacError('invalid_input', `"${path}" is an object. Name a field inside it: ${inner.join(', ')}.`);
  }
  // `_source` can hold more than the mapping lists, but only under an object that maps no more.
  const parent = [...types.keys()].findLast((name) => path.startsWith(`${name}.`));
  const isOpaque = parent && OBJECT_TYPES.includes(types.get(parent) as string) && !hasChildren(parent, types);
  const mapsAll = indices.every(({ mapping }) => String(mapping?.dynamic) !== 'false');
  if (type || isOpaque || !mapsAll || types.size === 0) return;
  const strings = [...types.keys()].filter((name) => STRING_TYPES.includes(types.get(name) as string));
  throw new DocqacError('invalid_input', `The index has no field "${path}". Choose from: ${strings.join(', ')}.`);
}

function hasChildren(parent: string, types: Map<string, string>): boolean {
  return [...types.keys()].some((name) => name.startsWith(`${parent}.`));
}

/** The fields that the options name, and for the rest those that the mapping suggests. */
export function chooseFields(indices: Index[], options: FieldOptions): Pick<SyncSource, 'fields' | 'nested'> {
  const types = new Map(indices.flatMap(({ mapping }) => fieldTypesOf(mapping)));
  const firstMapped = (names: string[]): string | undefined =>
    names
      .flatMap((name) => [...types.keys()].filter((path) => path.toLowerCase() === name))
      .find((path) => STRING_TYPES.includes(types.get(path) as string));
  const named = [...new Set([...(options.textFields ?? []), ...(options.htmlFields ?? [])])];
  const title = options.titleField ?? firstMapped(TITLES);
  const url = options.urlField ?? firstMapped(URLS);
  // Indices behind one pattern may call their bodies differently.
  const found = indices.flatMap(({ mapping }) => findTextFields(new Map(fieldTypesOf(mapping)), [title, url]));
  const text = named.length > 0 ? named : [...new Set(found)];
  if (text.length === 0) {
    throw new DocqacError('invalid_input', 'The mapping has no field of type text. Name one with --text-field.');
  }
  const fields = {
    text,
    title,
    url,
    html: text.filter((path) => options.htmlFields?.includes(path) || HTML.test(path)),
  };
  for (const path of pathsOf(fields)) checkField(path, types, indices);
  return { fields, nested: [...types.keys()].filter((path) => types.get(path) === 'nested').sort() };
}

export function pathsOf({ text, title, url }: FieldChoice): string[] {
  return [...new Set([...text, title, url])].filter((path) => path !== undefined);
}
