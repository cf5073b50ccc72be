// Reads what the address asks for, draws it, and keeps it current.

import { keepToken, Refusal, request, SpaceAPI } from "./api.js";
import { draw, h } from "./dom.js";
import { watch } from "./live.js";
import { connections } from "./pages/connections.js";
import { data } from "./pages/data.js";
import { faults } from "./pages/faults.js";
import { journal } from "./pages/journal.js";
import { requests } from "./pages/requests.js";
import { changes } from "./parts/actions.js";
import { clockBar } from "./parts/clock.js";
import { header } from "./parts/header.js";
import { trouble } from "./parts/trouble.js";
import { route } from "./route.js";

/**
 * @import { Clock, Info, Space, Summary } from "./api.js"
 * @import { View } from "./dom.js"
 * @import { Params } from "./route.js"
 *
 * @typedef {{api: SpaceAPI, params: Params, info: Info, summary: Summary, chaos: number}} Context
 * @typedef {(context: Context) => Promise<(now: number) => View>} PageLoader reads, and returns a view for any time on the Space's clock
 */

const pages = new Map(Object.entries({ connections, requests, data, faults, journal }));
const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const tickMS = 250;

/** @type {{view: (now: number) => View, clock: Clock, readAt: number} | undefined} */
let shown;
/** @type {unknown} */
let failure;
let paused = false;
let asked = 0;
let answered = 0;
let watcher = new AbortController();

function redraw() {
  const now = shown ? Date.parse(shown.clock.now) + (performance.now() - shown.readAt) * (paused || failure ? 0 : shown.clock.speed) : 0;
  const stale = shown && !(failure instanceof Refusal); // what a stopped mock last showed is still of use
  draw(app, failure ? trouble(failure, Boolean(stale)) : null, (!failure || stale) && shown?.view(now));
}

async function read() {
  const { space, page, params } = route();
  const api = new SpaceAPI(space);
  /** @type {[Info, {data: Space[]}, Summary, {rate: number}]} */
  const [info, spaces, summary, { rate: chaos }] = await Promise.all([
    request("GET", "/info"), request("GET", "/spaces?order=newest"), api.get("/summary"), api.get("/chaos"),
  ]);
  /** @type {[(now: number) => View, Clock]} */
  const [body, clock] = await Promise.all([(pages.get(page) ?? connections)({ api, params, info, summary, chaos }), api.get("/clock")]);
  /** @param {number} now */
  const view = (now) => [
    header({ api, shownPage: page, spaces: spaces.data, summary, paused, togglePause }),
    clockBar(api, clock, now, chaos),
    h("main", { key: `${space}/${page}` }, body(now)),
  ];
  document.title = `${summary.failed ? `(${summary.failed} failed) ` : ""}xqmock · ${space}`;
  return { view, clock, readAt: performance.now() };
}

async function refresh() {
  const turn = ++asked;
  const [result] = await Promise.allSettled([read()]);
  if (turn < answered) return;
  answered = turn;
  if (result.status === "fulfilled") [shown, failure] = [result.value, undefined];
  else failure = result.reason;
  redraw();
}

/** A hidden tab lets go of its connection, since a browser allows a host only six. */
function follow() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    keepToken(token);
    history.replaceState(null, "", location.pathname);
  }
  watcher.abort();
  watcher = new AbortController();
  if (paused || document.hidden) refresh();
  else watch(new SpaceAPI(route().space), refresh, watcher.signal);
}

function togglePause() {
  paused = !paused;
  follow();
}

addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", follow);
changes.addEventListener("change", refresh);
setInterval(() => shown?.clock.speed && !document.hidden && redraw(), tickMS);
follow();
