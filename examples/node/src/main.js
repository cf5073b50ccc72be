import express from 'express';
import { createTables } from './database.js';
import { endpoint } from './endpoint.js';
import { startJobs } from './jobs.js';
import { setting } from './settings.js';

await createTables();
startJobs();

const app = express();
app.use('/webhooks', endpoint);
app.listen(Number(setting('XQ_PORT')), process.env.LISTEN_HOST ?? '127.0.0.1');
