import { DocqacError } from '../../core/errors.js';
import type { Index } from '../../infra/elasticsearch/cluster.js';
import { collapsibleFieldOf, fieldsCopiedTo, fieldTypesOf } from '../../infra/elasticsearch/mapping.js';
import type { FieldChoice, SyncSource } from '../../store/sync-source.js';

export interface FieldOptions {
  textFields?: string[];
  /** Text fields that hold HTML. */
  htmlFields?: string[];
  /** Text fields that hold Markdown. */
  markdownFields?: string[];
  titleField?: string;
  urlField?: string;
  /** Fields to filter by. Each becomes a metadata field that is named by its path. */
  metadataFields?: string[];
  /** Joins the rows that have the same value in this field into one document, with that value as its id. */
  parentField?: string;
  /** The field that gives each chunk's position. */
  orderField?: string;
}

const PROSE_TYPES = ['text', 'match_only_text', 'annotated_text', 'search_as_you_type', 'semantic_text'];
const STRING_TYPES = [...PROSE_TYPES, 'keyword', 'wildcard'];
const OBJECT_TYPES = ['object', 'nested', 'flattened', 'flat_object', 'join'];

/** Names that the attachment processor, Elastic's connectors and crawlers, and most people give these fields. */
const BODY =
  /^(attachments?\.(attachment\.)?)?(body|content|text|full_?text|html|markdown|(body|main|page|chunk|content)_?(content|text|html|markdown|md))$/i;
const TITLES = ['title', 'attachment.title', 'headline', 'subject', 'name', 'filename', 'file.filename'];
const URLS = ['url', 'link', 'web_url', 'weburl', 'permalink'];
const HTML = /html$/i;
const MARKDOWN = /(markdown|(^|[._])md)$/i;
const ORDER =
  /(^|\.)((chunk|split|passage)_?(index|idx|number|num|no|order|position|seq|id)|start_(index|char_idx)|chunk|position)$/i;
const NUMBER_TYPES = ['long', 'integer', 'short', 'byte', 'unsigned_long'];

export function findOrderField(types: Map<string, string>): string | undefined {
  return [...types].find(([path, type]) => ORDER.test(path) && NUMBER_TYPES.includes(type))?.[0];
}

/** A `copy_to` target is absent from `_source` unless a row gives it too, so the fields that fill it are read as well. */
function withCopied(field: string, indices: Index[], taken: (string | undefined)[]): string[] {
  const copied = indices.flatMap(({ mapping }) => fieldsCopiedTo(mapping, field));
  const others = copied.filter(([path]) => !taken.includes(path));
  const prose = others.filter(([, type]) => PROSE_TYPES.includes(type));
  return [...([prose, others].find((fields) => fields.length > 0) ?? copied).map(([path]) => path), field];
}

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
  if (type === 'alias') {
    throw new DocqacError(
      'invalid_input',
      `"${path}" is an alias, which no row holds. Name the field that it points to.`,
    );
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
export function chooseFields(
  indices: Index[],
  options: FieldOptions,
): Pick<SyncSource, 'fields' | 'nested' | 'semantic' | 'collapseBy'> {
  const mapped = indices.flatMap(({ mapping }) => fieldTypesOf(mapping));
  const types = new Map(mapped);
  const firstMapped = (names: string[]): string | undefined =>
    names
      .flatMap((name) => [...types.keys()].filter((path) => path.toLowerCase() === name))
      .find((path) => STRING_TYPES.includes(types.get(path) as string));
  const { textFields = [], htmlFields = [], markdownFields = [], metadataFields = [], parentField: parent } = options;
  const title = options.titleField ?? firstMapped(TITLES);
  const url = options.urlField ?? firstMapped(URLS);
  const taken = [title, url, parent, options.orderField, ...metadataFields];
  const sourcesOf = (paths: string[]): string[] => [
    ...new Set(paths.flatMap((path) => withCopied(path, indices, taken))),
  ];
  const named = [...textFields, ...htmlFields, ...markdownFields];
  // Indices behind one pattern may call their bodies differently.
  const found = indices.flatMap(({ mapping }) => findTextFields(new Map(fieldTypesOf(mapping)), taken));
  const text = sourcesOf(named.length > 0 ? named : found);
  if (text.length === 0) {
    throw new DocqacError('invalid_input', 'The mapping has no field of type text. Name one with --text-field.');
  }
  const markdown = text.filter((path) => sourcesOf(markdownFields).includes(path) || MARKDOWN.test(path));
  const fields = {
    text,
    title,
    url,
    html: text.filter((path) => sourcesOf(htmlFields).includes(path) || HTML.test(path)),
    markdown: unlessEmpty(markdown),
    metadata: unlessEmpty([...new Set(metadataFields)]),
    parent,
    order: options.orderField ?? (parent && findOrderField(types)),
  };
  for (const path of pathsOf(fields)) checkField(path, types, indices);
  const nested = [...types.keys()].filter((path) => types.get(path) === 'nested').sort();
  checkChunkFields(fields, nested);
  const isSemantic = (path: string): boolean =>
    types.has(path) && mapped.every(([name, type]) => name !== path || type === 'semantic_text');
  // Two indices may each have a parent of the same id, and collapsing would hide one.
  const collapseBy = parent && indices.length === 1 ? collapsibleFieldOf(indices[0].mapping, parent) : undefined;
  return { fields, nested, semantic: unlessEmpty(text.filter(isSemantic)), collapseBy };
}

const unlessEmpty = (paths: string[]): string[] | undefined => (paths.length > 0 ? paths : undefined);

function checkChunkFields({ text, parent, order }: FieldChoice, nested: string[]): void {
  const holder = nested.find((path) => parent?.startsWith(`${path}.`));
  if (holder) {
    const remedy = 'Chunks that are nested in one row need no --parent-field.';
    throw new DocqacError('invalid_input', `"${parent}" lies in the nested object "${holder}". ${remedy}`);
  }
  if (order === undefined || parent !== undefined || text.some((path) => path.startsWith(`${order.split('.')[0]}.`)))
    return;
  const remedy = 'Add --parent-field, or name a field beside the text of chunks that are nested in one row.';
  throw new DocqacError('invalid_input', `--order-field ${order} has nothing to sort. ${remedy}`);
}

export function pathsOf({ text, title, url, metadata = [], parent, order }: FieldChoice): string[] {
  return [...new Set([...text, title, url, ...metadata, parent, order])].filter((path) => path !== undefined);
}
