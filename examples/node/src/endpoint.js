// Answers 2xx only for an event that is in the inbox or of no interest, and 4xx only for a request
// that XQUARE did not send, since a 4xx is never retried.
import express from 'express';
import { Webhook, WebhookVerificationError } from 'standardwebhooks';
import { handledTypes } from './books.js';
import * as inbox from './inbox.js';
import { enqueue } from './jobs.js';
import { setting } from './settings.js';
/** @import { Event } from './books.js' */

const verifier = new Webhook(setting('XQ_WEBHOOK_SECRET'));

/**
 * @param {express.Request} req
 * @param {express.Response} res
 * @returns {Promise<void>}
 */
async function receive(req, res) {
  const body = req.body ?? '';
  const event = /** @type {Event} */ (verifier.verify(body, /** @type {Record<string, string>} */ (req.headers)));
  if (handledTypes.has(event.type) && (await inbox.store(event.id, body.toString()))) {
    void enqueue([event.id]); // the answer need not wait for Redis
  }
  res.sendStatus(202);
}

/** @type {express.ErrorRequestHandler} */
function refuse(error, _req, res, next) {
  if (res.headersSent) return next(error);
  console.error(`webhook: ${error}`);
  res.sendStatus(error instanceof WebhookVerificationError ? 401 : 503);
}

// The signature covers the bytes as they were sent, so no JSON parser may run before this route.
export const endpoint = express.Router().post('/', express.raw({ type: () => true, limit: '8mb' }), receive, refuse);
