import axios from 'axios';
import axiosRetry, { isRetryableError } from 'axios-retry';
import { serve } from '../serve.js';
import { client } from './recipe.js';

const stock = axios.create({ timeout: 2000 });
axiosRetry(stock);
const post = axios.create({ timeout: 2000 });
axiosRetry(post, { retryCondition: isRetryableError });

serve({ recipe: client, stock, post }, (chosen, url, headers, body) => chosen.post(url, body, { headers }));
