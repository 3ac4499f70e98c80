import { randomUUID } from 'node:crypto';
import type { SegmentParts } from '../../core/store.js';
import { type Shards, standalone } from '../../infra/backend.js';
import { valuesIn } from '../values.js';
import type { Locations } from './locations.js';

/** A segment's id says where its parts are, so a segment never moves: a copy takes its place. */
export const newSegmentId = (location: string | undefined): string => [randomUUID(), location ?? []].flat().join('.');

export const locationOfSegment = (id: string): string | undefined => id.split('.')[1];

export function segmentPartsOf(shards: Shards, locations: Locations, collection: string, id: string): SegmentParts {
  const location = locationOfSegment(id);
  if (!location) return valuesIn(shards, `${collection}/segment-${id}`);
  const objects = locations.at(location);
  const objectOf = (part: string): string => `${collection}/segments/${id}.${part}`;
  return {
    get: (part) => objects.get(objectOf(part)).then((bytes) => bytes && standalone(bytes)),
    set: (part, bytes) => objects.put(objectOf(part), bytes),
    delete: (part) => objects.delete(objectOf(part)),
  };
}
