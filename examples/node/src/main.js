import { parseArgs } from 'node:util';
import express from 'express';
import { createTables } from './database.js';
import { endpoint } from './endpoint.js';
import { startJobs } from './jobs.js';
import { setting } from './settings.js';

const { values: flags } = parseArgs({ options: { 'test-hooks': { type: 'boolean' } } });

await createTables();
startJobs();

const app = express();
app.use('/webhooks', endpoint);
if (flags['test-hooks']) app.use('/test', (await import('./hooks.js')).hooks);
app.listen(Number(setting('XQ_PORT')), process.env.LISTEN_HOST ?? '127.0.0.1');
