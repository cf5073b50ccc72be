// A Space for one test.
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const { text } = require('node:stream/consumers');
const { start } = require('./mock.js');
const { locate } = require('./program.js');
const routes = require('./routes.json');

/** @typedef {import('../types/index.js').Space} Space */
/** @typedef {{ url: string, token?: string, caFile?: string }} Mock */

class ControlError extends Error {
  name = 'ControlError';

  /** @param {number} status @param {{ code: string, message: string }} cause */
  constructor(status, { code, message }) {
    super(`${message} (${status} ${code})`);
    this.status = status;
    this.code = code;
  }
}

/**
 * Calls the control API. It does without fetch, which tests often replace, and which takes no CA.
 * @param {Mock} mock @param {string} method @param {string} path @param {object} [body]
 * @returns {Promise<any>}
 */
async function request({ url, token, caFile }, method, path, body) {
  const options = { method, agent: false, ca: caFile && readFileSync(caFile), headers: token ? { authorization: `Bearer ${token}` } : {} };
  /** @type {http.IncomingMessage} */
  const response = await new Promise((resolve, reject) => {
    (url.startsWith('https:') ? https : http).request(`${url}/_mock${path}`, options, resolve)
      .on('error', (error) => reject(new Error(`No mock answers at ${url}, which XQMOCK_URL names: ${error.message}`)))
      .end(body && JSON.stringify(body));
  });
  const answer = await text(response);
  if (response.statusCode === 204) return undefined;
  if (!response.headers['content-type']?.includes('json')) throw new Error(`${url} answered ${response.statusCode}, and does not look like xqmock.`);
  if (Number(response.statusCode) >= 300) throw new ControlError(Number(response.statusCode), JSON.parse(answer).error);
  return JSON.parse(answer);
}

/**
 * Makes the method for a route. It takes the path's variables, and then the body or the query.
 * @param {Mock} mock @param {string} base @param {{ method: string, path: string, list: boolean }} route
 */
const methodFor = (mock, base, { method, path, list }) => async (/** @type {any[]} */ ...input) => {
  const target = base + path.replace(/{\w+}/g, () => encodeURIComponent(input.shift()));
  if (!list) return request(mock, method, target, input[0]);
  const query = new URLSearchParams(Object.entries({ ...input[0], limit: 1000 }).filter(([, value]) => value !== undefined).map(([name, value]) => [name, String(value)]));
  for (const items = []; ;) {
    const page = await request(mock, method, `${target}?${query}`);
    items.push(...page.data);
    if (page.next === null) return items;
    query.set('cursor', page.next);
  }
};

/** @type {typeof import('../types/index.js').openSpace} */
async function openSpace() {
  start();
  const { XQMOCK_URL: address = '', XQMOCK_TOKEN: token, XQMOCK_TRUST_CA: caFile } = process.env;
  const url = (address.includes('://') ? address : `http://${address}`).replace(/\/$/, '');
  const mock = { url, token, caFile };
  const { id, api_key: apiKey } = await request(mock, 'POST', '/spaces', { speed: 0 });
  const base = `/spaces/${id}`;
  const operations = /** @type {Record<keyof typeof routes, (...input: any[]) => Promise<any>>} */ (
    Object.fromEntries(Object.entries(routes).map(([name, route]) => [name, methodFor(mock, base, route)])));
  return {
    ...operations, id, url, apiKey, caFile,
    issueVoucher: async (input) => (await operations.perform({ ...input, action: 'issueVoucher' })).data.voucher,
    journalText() {
      const tail = ['tail', '--follow=false', '--lines=100', `--url=${url}`, `--space=${id}`, `--token=${token ?? ''}`, `--trust-ca=${caFile ?? ''}`];
      const { stdout, stderr } = spawnSync(locate('xqmock'), tail, { encoding: 'utf8' });
      return stdout + stderr;
    },
    close: () => request(mock, 'DELETE', base),
  };
}

module.exports = { ControlError, openSpace };
