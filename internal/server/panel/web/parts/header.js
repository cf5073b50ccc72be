// The bar on top of every page: the pages, the Space, and the theme.

import { request } from "../api.js";
import { h } from "../dom.js";
import { link, route } from "../route.js";
import { act, ask, button } from "./actions.js";

/** @import { Space, SpaceAPI, Summary } from "../api.js" */

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
root.dataset.theme = localStorage.getItem("theme") ?? "";

/** Choosing the system's own theme goes back to following the system. */
async function switchTheme() {
  const system = systemIsDark.matches ? "dark" : "light";
  const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = other === system ? "" : other;
  localStorage.setItem("theme", root.dataset.theme);
}

/**
 * The marked tab is the page that is shown. The address is ahead of it while the next one loads.
 * @param {{api: SpaceAPI, shownPage: string, spaces: Space[], summary: Summary, paused: boolean, togglePause: () => void}} state
 */
export function header({ api, shownPage, spaces, summary, paused, togglePause }) {
  /** @type {(page: string, name: string, count?: number, tone?: string, what?: string) => import("../dom.js").View} */
  const tab = (page, name, count, tone, what) => h("a", { href: link(page), "aria-current": shownPage === page && "page" },
    name, Boolean(count) && h("span.count", { class: tone, title: `${count} ${what}` }, Number(count) > 999 ? "999+" : count));
  return h("header.top", null,
    h("a.brand", { href: link("connections") }, h("img", { src: "icon.svg", alt: "" }), "xqmock"),
    h("nav", { "aria-label": "Pages" },
      tab("connections", "Connections", summary.failed, "bad", "failed"),
      tab("requests", "Requests"),
      tab("data", "Data"),
      tab("faults", "Faults", summary.armed_faults, "odd", "armed"),
      tab("journal", "Journal", summary.hints, "wary", "hints")),
    h("div.tools", null,
      h("button.quiet.live", { onclick: togglePause, class: paused && "paused", title: paused ? "Follow changes again" : "Stop following changes" }, paused ? "Paused" : "Live"),
      spaceSwitcher(api, spaces),
      button("Reset", () => ask({
        title: "Reset this Space?", verb: "Reset", danger: true, submit: () => api.post("/reset").then(() => "The Space is as new."),
        about: "Its records, deliveries, faults and journal go. Its API keys, and the endpoints of --forward-to, stay.",
      }), { class: "quiet" }),
      button(h("span.theme"), switchTheme, { class: "quiet", "aria-label": "Switch between light and dark", title: "Light or dark" })));
}

/**
 * @param {SpaceAPI} api
 * @param {Space[]} spaces the newest
 */
function spaceSwitcher(api, spaces) {
  const { space, page } = route();
  /** @param {string} id */
  const visit = (id) => void (location.hash = link(page, {}, id));
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onchange = ({ currentTarget: select }) => {
    const choice = select.value;
    select.value = space;
    if (choice === "+") act(async () => visit((await request("POST", "/spaces")).id));
    else if (choice !== "-") visit(choice);
    else ask({ title: "Delete this Space?", about: "All that it holds goes, and its API keys stop working.", verb: "Delete", danger: true, submit: () => api.delete("").then(() => visit("default")) });
  };
  return h("select.space", { "aria-label": "Space", value: space, onchange },
    [...new Set(["default", space, ...spaces.map((s) => s.id)])].map((id) => h("option", { key: id, value: id }, `Space: ${id}`)),
    h("option", { value: "+" }, "New Space"),
    space !== "default" && h("option", { value: "-" }, "Delete this Space…"));
}
