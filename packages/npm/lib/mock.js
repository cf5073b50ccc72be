// The mock of a test run. Workers find it by the variables that xqmock's own commands read.
const { spawn } = require('node:child_process');
const { closeSync, mkdtempSync, openSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { locate } = require('./program.js');

// The mock ends when this process's pipe to it closes, which even kill -9 does.
const SERVE = ['serve', '--until-stdin-closes', '--listen=127.0.0.1:0', '--speed=0', '--data=', '--log=json'];
const PATIENCE_MS = 60_000;

/** @type {import('node:net').Socket | undefined} */
let pipe;

/** Starts a mock, unless XQMOCK_URL names one. It blocks, since `node --require` cannot wait for a promise. */
function start() {
  if (process.env.XQMOCK_URL) return;
  const program = locate('xqmock');
  const folder = mkdtempSync(join(tmpdir(), 'xqmock-start-'));
  const file = join(folder, 'output');
  const output = openSync(file, 'w');
  try {
    const child = spawn(program, SERVE, {
      env: { XQMOCK_SEED: '1', ...process.env },
      stdio: ['pipe', output, output],
      detached: process.platform !== 'win32', // out of Ctrl-C's reach, so that tests can still tidy up
    });
    child.on('error', () => {}); // it comes too late, and the missing pid has told
    if (!child.pid) throw new Error(`${program} cannot be run.`);
    child.unref();
    pipe = /** @type {import('node:net').Socket} */ (child.stdin).unref();
    let text = '';
    for (let waited = 0; !text.includes('\n') && waited < PATIENCE_MS; waited += 5) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      text = readFileSync(file, 'utf8');
    }
    if (!text.startsWith('{')) throw new Error(`The mock did not start. ${text.trim()}`);
    const { url, ca_file: caFile } = JSON.parse(text.slice(0, text.indexOf('\n')));
    process.env.XQMOCK_URL = url;
    if (caFile) process.env.XQMOCK_TRUST_CA = caFile;
  } finally {
    closeSync(output);
    rmSync(folder, { recursive: true });
  }
}

/** Stops the mock early, if start() started it here. */
function stop() {
  if (!pipe) return;
  pipe.destroy();
  pipe = undefined;
  delete process.env.XQMOCK_URL;
}

module.exports = { start, stop };
