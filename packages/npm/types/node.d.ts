import type { TestContext } from 'node:test';
import type { Space } from './index.js';

/** Gives a test a new Space, and shows its journal if the test fails. */
export function withSpace(body: (xq: Space, t: TestContext) => unknown): (t: TestContext) => Promise<void>;
