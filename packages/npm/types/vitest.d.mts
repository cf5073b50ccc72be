import type { TestAPI } from 'vitest';
import type { Space } from './index.js';

/** Vitest's `test`, with the fixture `xq`: a new Space, whose journal is shown if the test fails. */
export const test: TestAPI<{ xq: Space }>;
