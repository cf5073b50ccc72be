import got from 'got';
import { serve } from '../serve.js';
import { client } from './recipe.js';

const stock = got.extend({ timeout: { request: 2000 } });
const post = stock.extend({ retry: { methods: ['POST'] } });

serve({ recipe: client, stock, post }, (chosen, url, headers, json) => chosen.post(url, { headers, json }));
