/** @import { Pool, PoolClient } from 'pg' */

/**
 * @typedef {{id: string, amount: number | string}} Redemption
 *
 * @typedef {object} Event
 * @property {string} id
 * @property {string} type
 * @property {string} created_at
 * @property {{voucher?: {code: string, status: string}, sponsor?: {id: string}, redemption?: Redemption}} data
 */

export const handledTypes = new Set([
  'voucher.issued', 'voucher.redeemed', 'voucher.suspended', 'voucher.reactivated', 'voucher.voided',
  'sponsor.redeemed',
]);

/**
 * Gives an event its effects, inside the transaction that marks it done.
 * @param {PoolClient} tx
 * @param {Event} event
 * @returns {Promise<void>}
 */
export async function applyEvent(tx, event) {
  const { voucher, sponsor, redemption } = event.data;
  const subject = voucher?.code ?? sponsor?.id;
  if (!subject) throw new Error('the event names no voucher and no sponsor');

  // Events come in any order. Only the status is guarded by time: a late redemption still counts.
  if (voucher) {
    await tx.query(
      `INSERT INTO vouchers VALUES ($1, $2, $3)
       ON CONFLICT (code) DO UPDATE SET status = $2, as_of = $3 WHERE vouchers.as_of < $3`,
      [voucher.code, voucher.status, event.created_at],
    );
  }
  if (redemption) await bookRedemption(tx, subject, redemption);

  // A notice to the customer stands for any effect that must not be repeated.
  await tx.query('INSERT INTO notices VALUES ($1, $2)', [subject, event.type]);
}

/**
 * The answer to our own call and its event name the same redemption. Whichever is first books it.
 * @param {Pool | PoolClient} db
 * @param {string} subject
 * @param {Redemption} redemption
 * @returns {Promise<void>}
 */
export async function bookRedemption(db, subject, { id, amount }) {
  await db.query('INSERT INTO redemptions VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [subject, id, amount]);
}
