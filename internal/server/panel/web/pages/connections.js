// Endpoints, notices and deliveries, as on the Connections page of XQUARE's vendor panel.

import { h } from "../dom.js";
import { ask, button, choiceField, copyButton, field, numberField, optionalNumber, tickField } from "../parts/actions.js";
import { deliveryDetail, dots, outlook, sendAgain } from "../parts/delivery.js";
import { card, dropdown, empty, noMatch, pager, paging, pill, searchBox, segments, split, table, when } from "../parts/lists.js";
import { link } from "../route.js";
import { number, toneOf } from "../words.js";

/**
 * @import { Delivery, Endpoint, Entry, Notice, Page, SpaceAPI } from "../api.js"
 * @import { Context } from "../main.js"
 */

/** @type {import("../main.js").PageLoader} */
export async function connections(context) {
  const { api, params, summary } = context;
  const { status, endpoint_id, search } = params;
  /** @type {[Page<Endpoint>, Page<Notice>, Page<Delivery>, Delivery | undefined]} */
  const [{ data: endpoints }, notices, deliveries, delivery] = await Promise.all([
    api.get("/endpoints", { limit: 1000 }), api.get("/notices", { order: "newest", limit: 20 }),
    api.get("/deliveries", { ...paging(), status, endpoint_id, search }), api.find("/deliveries", params.open),
  ]);
  const chosen = Number(params.attempt) || (delivery?.attempts.length ?? 0);
  /** @type {Entry | undefined} */
  const entry = await api.find("/journal", delivery?.attempts[chosen - 1]?.entry);
  const byID = new Map(endpoints.map((e) => [e.id, e]));
  /** @type {(name: string, count: number) => import("../dom.js").View} */
  const counted = (name, count) => [name, h("span.faint", null, number(count))];

  /** @param {number} now */
  const list = (now) => table(["Status", "Event.fill", "Attempts.minor", ".spare", "Created.spare", ".end"], deliveries.data.map((d) => ({
    key: d.id, opens: true,
    cells: [
      pill(d.status),
      [h("b", null, d.event_type), " ", h("span.mono.faint", null, d.subject), endpoints.length > 1 && h("div.faint", null, byID.get(d.endpoint_id)?.url)],
      dots(d), h("span.faint", null, outlook(d, now)), when(d.created_at),
      d.status === "failed" && byID.has(d.endpoint_id) && button("Resend", () => sendAgain(api, d, "resend"), { class: "small" }),
    ],
  })));

  return (now) => split(
    h("div.stack", null,
      card("Endpoints", button("Add an endpoint", () => addEndpoint(context), { class: endpoints.length ? "small" : "small primary" }),
        h("div.endpoints", null, endpoints.map((e) => endpointRow(api, e))),
        endpoints.length === 0 && empty("Where should webhooks go?", ["Add your handler’s URL here, or start the mock with ",
          h("code", null, "--forward-to localhost:3000/webhooks"), "."]),
        noticeList(notices.data, byID)),
      card("Deliveries", [
        status === "failed" && deliveries.data.length > 1 && button("Resend these", () => resendAll(api, deliveries.data.filter((d) => byID.has(d.endpoint_id))), { class: "small" }),
        button("Trigger an event", () => trigger(context), { class: endpoints.length ? "small primary" : "small" })],
        h("div.bar.filters", null,
          segments("status", [["", "All"], ["pending", counted("Pending", summary.pending)], ["delivered", counted("Delivered", summary.delivered)], ["failed", counted("Failed", summary.failed)]]),
          endpoints.length > 1 && dropdown("endpoint_id", "Endpoint", [["", "Every endpoint"], ...endpoints.map((e) => /** @type {[string, string]} */ ([e.id, e.url]))]),
          searchBox("Event, voucher or id")),
        deliveries.data.length > 0 ? list(now) : status || endpoint_id || search || params.cursor ? noMatch()
          : empty("No deliveries yet", [endpoints.length ? "Trigger an event here, or run " : "Once there is an endpoint, trigger an event here, or run ",
            h("code", null, "xqmock trigger voucher.redeemed"), "."]),
        pager(deliveries.next))),
    delivery && deliveryDetail({ api, delivery, endpoint: byID.get(delivery.endpoint_id), chosen, entry }, now));
}

/**
 * @param {SpaceAPI} api
 * @param {Delivery[]} newestFirst
 */
async function resendAll(api, newestFirst) {
  let delivered = 0;
  for (const { id } of newestFirst.toReversed()) {
    if ((await api.post(`/deliveries/${id}/resend`)).status === "delivered") delivered++;
  }
  return `${delivered} of ${newestFirst.length} were delivered.`;
}

/** @type {Record<string, string>} */
const meanings = {
  failing: "A delivery has failed for good. Events are still sent.",
  paused: "It answered 410. Nothing is sent until it is resumed.",
  disabled: "Too many deliveries failed. Nothing is sent until it is resumed.",
};

/**
 * @param {SpaceAPI} api
 * @param {Endpoint} e
 */
function endpointRow(api, e) {
  return h("div.endpoint", { key: e.id },
    h("div.bar", null, pill(e.status), h("b.mono.grow", { title: e.id }, e.url),
      e.status !== "active" && button("Resume", () => api.post(`/endpoints/${e.id}/resume`).then(() => "The endpoint is active. Failed deliveries can be resent."), { class: "small" }),
      button("Remove", () => ask({
        title: "Remove this endpoint?", about: `Deliveries that wait for ${e.url} fail, and cannot be resent.`, verb: "Remove", danger: true, submit: () => api.delete(`/endpoints/${e.id}`),
      }), { class: "small quiet" })),
    h("div.bar.faint.secret", null, h("span", null, e.events.join(", ") || "All events", " · secret ", h("span.mono", null, e.secret)), copyButton(e.secret, "secret")),
    e.status !== "active" && h("p.meaning", { class: toneOf(e.status) }, meanings[e.status]));
}

/**
 * @param {Notice[]} notices
 * @param {Map<string, Endpoint>} endpoints
 */
function noticeList(notices, endpoints) {
  /** @param {Notice} n */
  const line = (n) => [when(n.at), " ", n.message.replace(n.endpoint_id, () => endpoints.get(n.endpoint_id)?.url ?? n.endpoint_id)];
  return notices[0] && h("details.notices", null, h("summary", null, h("b", null, notices.length > 1 ? "Notices " : "Notice "), line(notices[0])),
    notices.slice(1).map((n) => h("p", { key: n.id }, line(n))),
    h("p.faint", null, "XQUARE sends such a notice to the owner of the Space."));
}

/** @param {Context} context */
const addEndpoint = ({ api, info }) => ask({
  title: "Add an endpoint", about: "It gets the events that are raised from now on.", verb: "Add",
  fields: () => [
    field("URL", "url", { required: true, placeholder: "http://localhost:3000/webhooks" }),
    field("Secret", "secret", { placeholder: "a random one" }),
    h("fieldset", null, h("legend", null, "Only these events (none ticked is all)"), info.event_types.map((type) => tickField(type, "events", { value: type }))),
  ],
  submit: ({ url = "", secret, events }) => api.post("/endpoints", { url: url.includes("://") ? url : `http://${url}`, secret, events: events?.split(" ") }),
});

/** @param {Context} context */
const trigger = ({ api, info }) => ask({
  title: "Trigger an event", about: "The mock performs the action, and whatever must come before it, so the API agrees with the event.", verb: "Trigger",
  fields: ({ event = info.event_types[0] ?? "" }) => [
    choiceField("Event", "event", info.event_types.map((type) => [type, type])),
    event.startsWith("sponsor") ? field("Sponsor", "sponsor_id", { placeholder: "a new one" }) : field("Voucher", "voucher_code", { placeholder: "a new one" }),
    /issued|redeemed/.test(event) && numberField("Amount, in minor units", "amount", { required: false, placeholder: "any" }),
    h("fieldset.single", { key: "how" },
      tickField("Deliver it twice", "duplicate"),
      tickField("Out of order: raise a neighbouring event too, and deliver the newer first", "out_of_order")),
  ],
  submit: async (values) => {
    /** @type {{deliveries: Delivery[]}} */
    const { deliveries } = await api.post("/triggers", {
      ...values, amount: optionalNumber(values.amount), duplicate: Boolean(values.duplicate), out_of_order: Boolean(values.out_of_order),
    });
    if (deliveries.length === 0) return "The event was raised, but no endpoint subscribes to it.";
    location.hash = link("connections", { open: deliveries.findLast((d) => d.event_type === values.event)?.id });
    return undefined;
  },
});
