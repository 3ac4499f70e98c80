import type { RowName } from './token.js';
import type { Mode, Outcome } from './wire.js';

export type KibanaRoutePath = '/internal/docqac/row';

/** `open` only asks whether the row is synced. */
export type RowOperation =
  | { name: 'open' }
  | { name: 'suggest'; q: string; mode: Mode; size: number }
  | { name: 'passages'; q: string }
  | { name: 'log'; q: string; outcome?: Outcome };

/** What the Discover tab posts to the plugin's route. */
export interface RowCall {
  row: RowName;
  /** The data view's index pattern. A user who is granted only an alias may not search the row's own index. */
  pattern?: string;
  operation: RowOperation;
}
