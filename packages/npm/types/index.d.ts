import type { Operations, Voucher } from './control.js';

export type * from './control.js';

/** One test's part of the mock, with its own API key, ledger, endpoints, faults, journal and frozen clock. */
export interface Space extends Operations {
  readonly id: string;
  /** The base URL for your client, with no slash at the end. */
  readonly url: string;
  /** The API key for your client. It is what leads a call to this Space. */
  readonly apiKey: string;
  /** Under HTTPS, the PEM file of the CA that your client must trust. */
  readonly caFile: string | undefined;
  /** Issues a voucher as XQUARE itself, and raises its event. The amount is in minor units. */
  issueVoucher(input: { amount: number; voucher_code?: string; label?: string }): Promise<Voucher>;
  /** The newest 100 entries of the journal, as `xqmock tail` prints them. */
  journalText(): string;
  /** Deletes the Space. The helpers for Vitest, Jest and node:test do so themselves. */
  close(): Promise<void>;
}

/** Makes a Space in the run's mock, and starts a mock for this process if there is none. */
export function openSpace(): Promise<Space>;

/** A refusal by the control API. */
export class ControlError extends Error {
  readonly status: number;
  readonly code: string;
}
