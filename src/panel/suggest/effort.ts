import type { Outcome } from '../../core/wire.js';

const lengthOf = (text: string): number => [...text].length;

/** Follows how much of a query the reader typed, and which suggestion gave the rest. */
export class Effort {
  /** The last row that Tab put in the box, and the characters that all such rows have added. */
  #completed?: { text: string; rank: number; added: number };

  /** Call it whenever the text changes: a completion that was deleted saved nothing. */
  edit(value: string): void {
    if (this.#completed && !value.startsWith(this.#completed.text)) this.#completed = undefined;
  }

  complete(value: string, text: string, rank: number): void {
    this.edit(value);
    this.#completed = { text, rank, added: (this.#completed?.added ?? 0) + lengthOf(text) - lengthOf(value) };
  }

  /** For a search that is made while the box holds `value`, with the rank of the chosen row if there is one. */
  finish(value: string, rank?: number): Outcome {
    this.edit(value);
    const completed = this.#completed;
    this.#completed = undefined;
    return { typed: lengthOf(value) - (completed?.added ?? 0), rank: rank ?? completed?.rank };
  }
}
