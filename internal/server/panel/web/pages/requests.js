// The vendor's calls to the API, and what the idempotency rules made of each.

import { h } from "../dom.js";
import { copyButton } from "../parts/actions.js";
import { entryDetail, marks } from "../parts/entry.js";
import { card, dropdown, empty, facts, noMatch, pager, paging, pill, searchBox, split, statusCode, table, when } from "../parts/lists.js";
import { forgottenNote, markFilter } from "./journal.js";

/** @import { Entry, Journal, Space } from "../api.js" */

/** @type {[string, string][]} */
const dispositions = [
  ["", "Any outcome"], ["first", "First: ran, and was stored"], ["replayed", "Replayed"], ["reused", "Reused key"], ["in_progress", "In progress"],
  ["not_stored", "Not stored"], ["guarded", "Guarded redemption"], ["rejected", "Rejected early"], ["unkeyed", "Unkeyed: a read"],
];

/** @type {import("../main.js").PageLoader} */
export async function requests({ api, params }) {
  const { disposition, mark, search } = params;
  /** @type {[Journal, Entry | undefined, Space]} */
  const [calls, open, space] = await Promise.all([
    api.get("/journal", { ...paging(), kind: "call", disposition, mark, search }), api.find("/journal", params.open), api.get(""),
  ]);
  const rows = calls.data.flatMap((entry) => (entry.call ? [{
    key: entry.seq, opens: true,
    cells: [
      statusCode(entry.call.status),
      [marks(entry), h("span.mono", null, h("b", null, entry.call.method), " ", entry.call.path), " ", h("span.faint", null, entry.call.code)],
      h("span.mono.key", null, entry.call.idempotency_key), pill(entry.call.disposition), when(entry.at),
    ],
  }] : []));
  const view = split(
    card("Requests", null,
      h("div.bar.filters", null, markFilter(), dropdown("disposition", "Outcome", dispositions), searchBox("Path, key or error code")),
      rows.length > 0 ? table(["Status", "Request.fill", "Key.minor", "Outcome", "Time.spare"], rows)
        : disposition || mark || search || params.cursor ? noMatch()
          : empty("No requests yet", ["Point your client here, or run the curl line that ", h("code", null, "xqmock serve"), " printed. Run it twice to see a replay."],
            facts([
              ["Base URL", [h("span.mono", null, location.origin), copyButton(location.origin, "base URL")]],
              ["API key", [h("span.mono", null, space.api_key), copyButton(space.api_key, "API key")]],
            ])),
      pager(calls.next, forgottenNote(calls))),
    open && entryDetail(open));
  return () => view;
}
