// A vendor's client, as small as will do: it sends a call again, with the same key, if no answer came.

/** @param {{ url: string, apiKey: string }} api @param {string} code @param {number} amount @param {string} receipt */
async function redeem({ url, apiKey }, code, amount, receipt) {
  const send = () => fetch(`${url}/v1/vouchers/${encodeURIComponent(code)}/redeem`, {
    method: 'POST',
    headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json', 'idempotency-key': receipt },
    body: JSON.stringify({ amount }),
  });
  const response = await send().catch(send);
  if (!response.ok) throw new Error(await response.text());
}

module.exports = { redeem };
