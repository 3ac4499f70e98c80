import type { FieldMapping } from './driver.js';

/** Each mapped field's type by its dotted path, objects included. Multi-fields are left out: `_source` has none. */
export function fieldTypesOf(mapping: FieldMapping | undefined, parent = ''): [path: string, type: string][] {
  return Object.entries(mapping?.properties ?? {}).flatMap(([name, field]): [string, string][] => [
    [parent + name, field.type ?? 'object'],
    ...fieldTypesOf(field, `${parent}${name}.`),
  ]);
}
