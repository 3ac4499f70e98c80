/** Keeps the `size` heaviest ids that it is offered, heaviest first. Of equals, the earlier offer wins. */
export class TopK {
  readonly ids: number[] = [];
  readonly weights: number[] = [];
  /** An offer must be heavier than this to be kept. */
  threshold: number;

  constructor(
    private readonly size: number,
    floor = Number.NEGATIVE_INFINITY,
  ) {
    this.threshold = size > 0 ? floor : Number.POSITIVE_INFINITY;
  }

  offer(id: number, weight: number): void {
    if (weight <= this.threshold) return;
    const { ids, weights, size } = this;
    let place = Math.min(ids.length, size - 1);
    for (; place > 0 && weights[place - 1] < weight; place--) {
      ids[place] = ids[place - 1];
      weights[place] = weights[place - 1];
    }
    ids[place] = id;
    weights[place] = weight;
    if (ids.length === size) this.threshold = weights[size - 1];
  }
}
