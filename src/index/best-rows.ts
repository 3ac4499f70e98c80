/** Keeps the `size` heaviest rows that it is offered, heaviest first. Of equals, the earlier offer wins. */
export class BestRows {
  readonly rows: number[] = [];
  readonly weights: number[] = [];
  /** An offer must be heavier than this to be kept. */
  threshold: number;

  constructor(
    private readonly size: number,
    floor = Number.NEGATIVE_INFINITY,
  ) {
    this.threshold = size > 0 ? floor : Number.POSITIVE_INFINITY;
  }

  offer(row: number, weight: number): void {
    if (weight <= this.threshold) return;
    const { rows, weights, size } = this;
    let place = Math.min(rows.length, size - 1);
    for (; place > 0 && weights[place - 1] < weight; place--) {
      rows[place] = rows[place - 1];
      weights[place] = weights[place - 1];
    }
    rows[place] = row;
    weights[place] = weight;
    if (rows.length === size) this.threshold = weights[size - 1];
  }
}
