import got from 'got';

export const client = got.extend({
  timeout: { request: 2000 },
  retry: {
    enforceRetryRules: false, // calculateDelay alone decides; 0 means no retry
    calculateDelay({ attemptCount, error: { response }, retryAfter }) {
      const status = response?.statusCode ?? 0;
      const refused = status === 409
        ? String(response?.body).includes('idempotency_key_reused')
        : status >= 400 && status < 500 && status !== 429;
      return refused || attemptCount > 3 ? 0 : Math.max(retryAfter || 0, 100 * 2 ** attemptCount);
    },
  },
});
