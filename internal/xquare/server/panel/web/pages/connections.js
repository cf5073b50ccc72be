// Endpoints, notices and deliveries, as on the Connections page of XQUARE's vendor panel.

import { Refusal } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/actions.js";
import { deliveryDetail, deliveryPill, dots, outlook, sendAgain } from "../parts/delivery.js";
import { endpointCard, readEndpoints, withURLs } from "../parts/endpoints.js";
import { card, dropdown, empty, gone, noMatch, pager, paging, searchBox, segments, split, table, when } from "../parts/lists.js";
import { trigger } from "../parts/trigger.js";
import { number } from "../words.js";

/** @import { Delivery, Endpoint, Entry, Notice, Page, SpaceAPI } from "../api.js" */

/** @type {import("../main.js").PageLoader} */
export async function connections({ api, params, info, summary }) {
  const { status, endpoint_id, search } = params;
  /** @type {[Endpoint[], Page<Notice>, Page<Delivery>, Delivery | undefined]} */
  const [endpoints, notices, deliveries, delivery] = await Promise.all([
    readEndpoints(api), api.get("/notices", { order: "newest", limit: 20 }),
    api.get("/deliveries", { ...paging(), status, endpoint_id, search }), api.find("/deliveries", params.open),
  ]);
  const attempts = delivery?.attempts ?? [];
  const chosen = attempts[Number(params.attempt) - 1] ? Number(params.attempt) : attempts.length;
  /** @type {[Entry | undefined, Endpoint | undefined]} */
  const [entry, endpoint] = await Promise.all([api.find("/journal", attempts[chosen - 1]?.entry), api.find("/endpoints", delivery?.endpoint_id)]);
  const byID = new Map(endpoints.map((e) => [e.id, e]));
  /** @type {(name: string, count: number) => import("../dom.js").View} */
  const counted = (name, count) => [name, h("span.faint", null, number(count))];

  /** @param {number} now */
  const list = (now) => table(["Status", "Event.fill", "Attempts.minor", ".spare", "Created.spare", ".end"], deliveries.data.map((d) => ({
    key: d.id, opens: true,
    cells: [
      deliveryPill(d),
      [h("b", null, d.event_type), " ", h("span.mono.faint", null, d.subject), endpoints.length > 1 && h("div.faint", null, byID.get(d.endpoint_id)?.url),
        d.held && h("div.meaning.wary", null, `Because ${d.held}`)],
      dots(d), h("span.faint", null, outlook(d, now)), when(d.created_at),
      d.status === "failed" && byID.has(d.endpoint_id) && button("Resend", () => sendAgain(api, d, "resend"), { class: "small" }),
    ],
  })));

  return (now) => split(
    h("div.stack", null,
      endpointCard(api, info, endpoints, notices.data),
      card("Deliveries", [
        status === "failed" && deliveries.data.length > 1 && button("Resend these", () => resendAll(api, deliveries.data, endpoints), { class: "small" }),
        button("Trigger an event", () => trigger(api, info, endpoints), { class: endpoints.length ? "small primary" : "small" })],
        h("div.bar.filters", null,
          segments("status", [["", "All"], ["pending", counted("Pending", summary.pending)], ["delivered", counted("Delivered", summary.delivered)], ["failed", counted("Failed", summary.failed)]]),
          (endpoints.length > 1 || endpoint_id) && dropdown("endpoint_id", "Endpoint", [
            ["", "Every endpoint"], ...endpoints.map((e) => /** @type {[string, string]} */ ([e.id, e.url])),
            ...(endpoint_id && !byID.has(endpoint_id) ? [/** @type {[string, string]} */ ([endpoint_id, "A removed endpoint"])] : []),
          ]),
          searchBox("Event, voucher or id")),
        deliveries.data.length > 0 ? list(now) : status || endpoint_id || search || params.cursor ? noMatch()
          : empty("No deliveries yet", [endpoints.length ? "Trigger an event here, or run " : "Once there is an endpoint, trigger an event here, or run ",
            h("code", null, "xqmock trigger voucher.redeemed"), "."]),
        pager(deliveries.next))),
    delivery ? deliveryDetail({ api, delivery, endpoint, chosen, entry }, now)
      : params.open && gone("delivery", params.open, "A reset removes deliveries, and so does a restart without --data."));
}

/**
 * One that the mock refuses keeps none of the others back.
 * @param {SpaceAPI} api
 * @param {Delivery[]} newestFirst
 * @param {Endpoint[]} endpoints
 */
async function resendAll(api, newestFirst, endpoints) {
  let delivered = 0;
  const refusals = [];
  for (const { id } of newestFirst.toReversed()) {
    try {
      if ((await api.post(`/deliveries/${id}/resend`)).status === "delivered") delivered++;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(withURLs(error.message, endpoints));
    }
  }
  const unsent = refusals.length > 0 ? [`${refusals.length} could not be sent.`, ...[...new Set(refusals)].slice(0, 3)] : [];
  return { say: [`${delivered} of ${newestFirst.length} were delivered.`, ...unsent].join(" ") };
}
