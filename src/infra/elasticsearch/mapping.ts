import type { FieldMapping } from './driver.js';

interface Field extends FieldMapping {
  copy_to?: string | string[];
  doc_values?: boolean;
  normalizer?: string;
  fields?: Record<string, Field>;
}

/** Each mapped field by its dotted path, objects included. Multi-fields are left out: `_source` has none. */
function fieldsOf(mapping: FieldMapping | undefined, parent = ''): [path: string, field: Field][] {
  return Object.entries(mapping?.properties ?? {}).flatMap(([name, field]): [string, Field][] => [
    [parent + name, field],
    ...fieldsOf(field, `${parent}${name}.`),
  ]);
}

export function fieldTypesOf(mapping: FieldMapping | undefined): [path: string, type: string][] {
  return fieldsOf(mapping).map(([path, field]) => [path, field.type ?? 'object']);
}

/** The fields whose values the cluster copies into `target` as it indexes them. `_source` does not hold the copies. */
export function fieldsCopiedTo(mapping: FieldMapping | undefined, target: string): [path: string, type: string][] {
  return fieldsOf(mapping).flatMap(([path, field]) =>
    [field.copy_to].flat().includes(target) ? [[path, field.type ?? 'object']] : [],
  );
}

/** The field, or its multi-field, by which a search can collapse rows that have the same value at `path`. */
export function collapsibleFieldOf(mapping: FieldMapping | undefined, path: string): string | undefined {
  const field = new Map(fieldsOf(mapping)).get(path) ?? {};
  const forms = [['', field] as const, ...Object.entries(field.fields ?? {})];
  const [name] =
    forms.find(
      ([, { type = '', doc_values, normalizer }]) =>
        ['keyword', 'long', 'integer'].includes(type) && doc_values !== false && !normalizer,
    ) ?? [];
  return name === undefined ? undefined : [path, name].filter(Boolean).join('.');
}
