import axios from 'axios';
import axiosRetry, { exponentialDelay } from 'axios-retry';

export const client = axios.create({ timeout: 2000 });

axiosRetry(client, {
  shouldResetTimeout: true, // or all attempts share one timeout
  retryDelay: exponentialDelay, // waits out Retry-After too
  retryCondition({ response }) {
    const status = response?.status ?? 0;
    if (status === 409) return !JSON.stringify(response?.data ?? '').includes('idempotency_key_reused');
    return status < 400 || status === 429 || status >= 500; // below 400: no answer, or one that broke off
  },
});
