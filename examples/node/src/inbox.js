// The inbox is the only record of which events have come, and which of them are done.
import { parse } from 'lossless-json';
import { applyEvent } from './books.js';
import { pool, transaction } from './database.js';
/** @import { Event } from './books.js' */

/**
 * @param {string} eventId
 * @param {string} body
 * @returns {Promise<boolean>} false for a copy of an event that is stored already
 */
export async function store(eventId, body) {
  const { rowCount } = await pool.query('INSERT INTO inbox (event_id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING', [eventId, body]);
  return rowCount === 1;
}

/**
 * Gives a stored event its effects, once. The mark and the effects commit together: a second worker
 * waits for the row and finds it done, and a failure or a crash leaves it waiting.
 * @param {string} eventId
 * @returns {Promise<void>}
 */
export function work(eventId) {
  return transaction(async (tx) => {
    const { rows } = await tx.query('UPDATE inbox SET done = true WHERE event_id = $1 AND NOT done RETURNING body', [eventId]);
    // Numbers stay text, since JSON.parse rounds an amount above 2^53.
    if (rows.length === 1) await applyEvent(tx, /** @type {Event} */ (parse(rows[0].body, null, String)));
  });
}

/**
 * The events that have waited longest since they were last queued. They go to the back of the line,
 * so ones that always fail cannot hold up the others.
 * @returns {Promise<string[]>}
 */
export async function takeOverdue() {
  const { rows } = await pool.query(`
    UPDATE inbox SET queued_at = now() WHERE event_id IN (
      SELECT event_id FROM inbox WHERE NOT done AND queued_at < now() - interval '1 second'
      ORDER BY queued_at LIMIT 500 FOR UPDATE SKIP LOCKED)
    RETURNING event_id`);
  return rows.map((row) => row.event_id);
}

/** @returns {Promise<void>} */
export async function forgetExpired() {
  await pool.query('DELETE FROM inbox WHERE done AND expires_at <= now()');
}
