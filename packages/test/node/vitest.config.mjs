export default { test: { globalSetup: '@xquare/conformance/setup', dir: 'vitest' } };
