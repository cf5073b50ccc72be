import got from 'got';
import { bookRedemption } from './books.js';
import { pool } from './database.js';
import { setting } from './settings.js';
/** @import { Response, RetryObject } from 'got' */

/**
 * One business action.
 * @typedef {object} Sale
 * @property {string} receipt unique among this vendor's sales, and known before the first attempt
 * @property {'vouchers' | 'sponsors'} paidFrom
 * @property {string} subject the voucher's code or the sponsor's id
 * @property {number} amount
 */

// Someone is waiting at the till, so the client gives up within seconds.
const maxAttempts = 4;
const longestWaitMs = 20_000; // asked to wait longer, it gives up; it never comes back early

const api = got.extend({
  prefixUrl: setting('XQ_BASE_URL'),
  headers: { authorization: `Bearer ${setting('XQ_API_KEY')}` },
  timeout: { request: 2000 }, // for each attempt, body included
  retry: { enforceRetryRules: false, calculateDelay }, // in place of got's lists of methods and statuses
});

/**
 * @param {RetryObject} retry
 * @returns {number} milliseconds until the next attempt, or 0 for none
 */
function calculateDelay({ attemptCount, error, retryAfter }) {
  const wait = Math.max(retryAfter || 0, 100 * 2 ** attemptCount);
  return isRefusal(error.response) || attemptCount >= maxAttempts || wait > longestWaitMs ? 0 : wait;
}

/**
 * All else is tried again: no answer, a 2xx that broke off, a 5xx, and the 409 of a request in progress.
 * @param {Response | undefined} response
 * @returns {boolean}
 */
function isRefusal(response) {
  const status = response?.statusCode ?? 0;
  if (status === 409) return String(response?.body).includes('idempotency_key_reused');
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

/**
 * Key and body follow from the action alone, so a retry, a rerun and a restart all repeat them.
 * @param {string} path
 * @param {string} kind of action, since each kind has its own series of numbers
 * @param {string} number unique among the actions of its kind, and known before the first attempt
 * @param {{amount?: number, reference?: string, voucher_code?: string}} json
 * @returns {Promise<string>} the answer's body
 */
async function post(path, kind, number, json) {
  if (!number) throw new Error(`${kind}: the action needs a number`);
  if (!Number.isSafeInteger(json.amount ?? 0)) throw new Error(`${kind}: a JavaScript number cannot hold the amount exactly`);
  const { body } = await api.post(path, { headers: { 'idempotency-key': `${kind}-${encodeURIComponent(number)}` }, json });
  return body;
}

/**
 * Redeems once, however often it is called for the same sale. If it rejects with no refusal from
 * XQUARE, the redemption may have happened, and calling it again settles that.
 * @param {Sale} sale
 * @returns {Promise<void>}
 */
export async function redeem({ receipt, paidFrom, subject, amount }) {
  const body = await post(`v1/${paidFrom}/${encodeURIComponent(subject)}/redeem`, 'redeem', receipt, { amount, reference: receipt });

  // The money has moved, so nothing below may fail the sale. The event books what we miss here.
  try {
    await bookRedemption(pool, subject, JSON.parse(body));
  } catch (error) {
    console.error(`sale ${receipt} is redeemed, and waits for its event to be booked: ${error}`);
  }
}

/**
 * Issues one voucher for an order. A repeat is safe for 24 hours, while XQUARE keeps the answer.
 * @param {string} order
 * @param {number} amount
 * @returns {Promise<string>} the voucher's code
 */
export async function issue(order, amount) {
  return JSON.parse(await post('v1/vouchers', 'issue', order, { amount })).code;
}

/**
 * The key is the ticket's, not the voucher's: a voucher may be suspended many times.
 * @param {string} ticket
 * @param {string} code
 * @param {'suspend' | 'reactivate' | 'void'} change
 * @returns {Promise<void>}
 */
export async function changeStatus(ticket, code, change) {
  await post(`v1/vouchers/${encodeURIComponent(code)}/${change}`, change, ticket, {});
}

/**
 * Records that a voucher was presented, once for each visit.
 * @param {string} visit
 * @param {string} code
 * @returns {Promise<void>}
 */
export async function scan(visit, code) {
  await post('v1/scans', 'scan', visit, { voucher_code: code });
}
