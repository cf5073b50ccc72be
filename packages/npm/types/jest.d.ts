import type { Space } from './index.js';

/** Gives a test a new Space, and shows its journal if the test fails. A row of `test.each` follows the Space. */
export function withSpace<Row extends unknown[] = []>(body: (xq: Space, ...row: Row) => unknown): (...row: Row) => Promise<void>;
