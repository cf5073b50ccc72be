// The two programs, which come in a package for each platform.
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { dirname, join } = require('node:path');

/** @param {'xqmock' | 'xqconform'} name */
function locate(name) {
  const holder = `@xquare/conformance-${process.platform}-${process.arch}`;
  try {
    return join(dirname(require.resolve(`${holder}/package.json`)), process.platform === 'win32' ? `${name}.exe` : name);
  } catch {
    throw new Error(`${name} is in the package ${holder}, which is not installed. It is optional, so --omit=optional leaves it out.`);
  }
}

/**
 * Stands in for a program: its arguments, its signals and its exit code.
 * @param {'xqmock' | 'xqconform'} name
 */
function run(name) {
  /** @param {unknown} error */
  const fail = (error) => {
    console.error(String(error));
    process.exitCode = 2; // 1 would read as a verdict
  };
  try {
    const child = spawn(locate(name), process.argv.slice(2), { stdio: 'inherit' });
    for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
      // On Windows the console tells the program itself, and kill() would give it no time to tidy up.
      process.on(signal, () => process.platform === 'win32' || child.kill(signal));
    }
    child.on('error', fail).on('exit', (code, signal) => {
      process.exitCode = signal ? 128 + constants.signals[signal] : Number(code);
    });
  } catch (error) {
    fail(error);
  }
}

module.exports = { locate, run };
