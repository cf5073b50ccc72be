// One mock for the whole run. Vitest and Jest take this as globalSetup, and node --test takes it with --require.
const { start } = require('./mock.js');

start();
module.exports = start;
