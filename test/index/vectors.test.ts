import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/eval/training/random.js';
import { buildHnsw, HNSW_FROM_ROWS, openHnsw } from '../../src/index/hnsw.js';
import { buildVectors, dot, quantise, Vectors } from '../../src/index/vectors.js';
import { describeUnlessMissing } from '../support/needs.js';

const DIMENSION = 384;

/** Unit vectors near a space of few dimensions, as sentence embeddings are. */
function embeddings(seed, count) {
  const random = new Random(String(seed));
  const noise = (length) => Array.from({ length }, () => random.next() - 0.5);
  const axes = Array.from({ length: DIMENSION }, () => noise(24));
  return Array.from({ length: count }, () => {
    const point = noise(24);
    const vector = Float32Array.from(axes, (axis) => dot(axis, point) + 0.3 * (random.next() - 0.5));
    const length = Math.hypot(...vector);
    return vector.map((value) => value / length);
  });
}

const vectorsOf = (rows) =>
  new Vectors(buildVectors(quantise(Float32Array.from(rows.flatMap((row) => [...row]))), DIMENSION));

describe('the exact scan', () => {
  it('agrees with sorting the unquantised cosines, to within the error of one byte a component', () => {
    const property = fc.property(
      fc.nat(),
      fc.integer({ min: 0, max: 40 }),
      fc.integer({ min: 1, max: 12 }),
      (seed, size, count) => {
        const [query, ...rows] = embeddings(seed, size + 1);
        const cosines = rows.map((row) => dot(row, query));
        const wanted = cosines.toSorted((a, b) => b - a).slice(0, count);
        const found = vectorsOf(rows).nearest(query, count);
        expect(new Set(found).size).toBe(wanted.length);
        for (const [place, row] of found.entries()) expect(Math.abs(cosines[row] - wanted[place])).toBeLessThan(0.01);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('keeps the unit mean of its rows', () => {
    const [a, b] = embeddings(1, 2);
    const { centroid } = vectorsOf([a, b]);
    expect(Math.hypot(...centroid)).toBeCloseTo(1, 5);
    expect(dot(centroid, a)).toBeCloseTo(Math.sqrt((1 + dot(a, b)) / 2), 2);
  });
});

const missing = await import('hnswlib-node').then(
  () => undefined,
  () => 'hnswlib-node',
);

describeUnlessMissing(missing, 'HNSW', () => {
  const all = embeddings(2, 2050);
  const [queries, vectors] = [all.slice(0, 50), vectorsOf(all.slice(50))];

  it('finds at least 95% of the ten nearest, from a blob that holds no copy of the vectors', async () => {
    const blob = await buildHnsw(vectors);
    const graph = await openHnsw(blob, vectors);
    expect(graph).not.toBe(vectors);
    const hits = queries.flatMap((query) => {
      const wanted = vectors.nearest(query, 10);
      return graph.nearest(query, 10).filter((row) => wanted.includes(row));
    });
    expect(hits.length / (10 * queries.length)).toBeGreaterThanOrEqual(0.95);
    expect(blob.length / vectors.size).toBeLessThan(DIMENSION / 2);
    expect(await buildHnsw(vectors)).toEqual(blob);
  });

  it('reports progress while it is built, up to the last row', async () => {
    const reports = [];
    await buildHnsw(vectors, (rows) => reports.push(rows));
    expect(reports.length).toBeGreaterThan(1);
    expect(reports.at(-1)).toBe(vectors.size);
  });

  it('leaves a short document to the scan', async () => {
    expect(await buildHnsw(vectorsOf(all.slice(0, HNSW_FROM_ROWS - 1)))).toBeUndefined();
  });
});
