// A job only points at a row of the inbox. Whatever is not done there is queued again, so a job
// may fail, run twice or vanish with Redis, and nothing is lost or doubled.
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import * as inbox from './inbox.js';
import { setting } from './settings.js';

/** @param {unknown} error */
const log = (error) => console.error(`jobs: ${error}`);

const queue = new Queue('events', {
  connection: new Redis(setting('REDIS_URL'), { enableOfflineQueue: false }),
  defaultJobOptions: { removeOnComplete: true, removeOnFail: true }, // which frees the job's id
}).on('error', log);

/**
 * Queues each event that has no job yet. It never rejects.
 * @param {string[]} eventIds
 * @returns {Promise<void>}
 */
export async function enqueue(eventIds) {
  const jobs = eventIds.map((id) => ({ name: 'event', data: { id }, opts: { jobId: `event-${encodeURIComponent(id)}` } }));
  await queue.addBulk(jobs).catch(log);
}

/** @returns {void} */
export function startJobs() {
  new Worker('events', (job) => inbox.work(job.data.id), {
    connection: new Redis(setting('REDIS_URL'), { maxRetriesPerRequest: null }),
    concurrency: 4,
    // A killed worker's jobs come back after these. They can be short, since running twice is safe.
    lockDuration: 1000,
    stalledInterval: 500,
  })
    .on('failed', (job, error) => log(`event ${job?.data.id}: ${error}`))
    .on('error', log);

  void repeat(1000, async () => enqueue(await inbox.takeOverdue()));
  void repeat(60 * 60 * 1000, inbox.forgetExpired);
}

/**
 * @param {number} pauseMs
 * @param {() => Promise<void>} task
 * @returns {Promise<never>}
 */
async function repeat(pauseMs, task) {
  for (;;) {
    await task().catch(log);
    await sleep(pauseMs);
  }
}
