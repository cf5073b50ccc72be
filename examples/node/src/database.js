import { readFile } from 'node:fs/promises';
import pg from 'pg';
import { setting } from './settings.js';

export const pool = new pg.Pool({ connectionString: setting('DATABASE_URL'), connectionTimeoutMillis: 4000 });

// Without these listeners a lost connection ends the process. The pool replaces it by itself.
pool.on('connect', (client) => client.on('error', (error) => console.error(`postgres: ${error}`)));
pool.on('error', () => {});

/** @returns {Promise<void>} */
export async function createTables() {
  await pool.query(await readFile(new URL('schema.sql', import.meta.url), 'utf8'));
}

/**
 * @param {(tx: pg.PoolClient) => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function transaction(work) {
  const tx = await pool.connect();
  try {
    await tx.query('BEGIN');
    await work(tx);
    await tx.query('COMMIT');
  } catch (error) {
    await tx.query('ROLLBACK');
    throw error;
  } finally {
    tx.release();
  }
}
