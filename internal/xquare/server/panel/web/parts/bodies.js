// Shows the bodies of requests and answers, and how two differ.

import { h } from "../dom.js";
import { copyButton } from "./actions.js";

/** @import { View } from "../dom.js" */

const token = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const deepestIndent = 16;
const keptBytes = 8 << 10;

/**
 * Indents JSON without parsing its values, so numbers, escapes and the order of fields stay as sent.
 * @param {string} text
 * @returns {string[] | undefined} undefined if it is not JSON
 */
function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let [depth, out] = [0, ""];
  const newline = () => `\n${"  ".repeat(Math.min(depth, deepestIndent))}`;
  for (const [t] of text.matchAll(token)) {
    if (t === "{" || t === "[") depth++;
    if (t === "}" || t === "]") {
      depth--;
      out += newline();
    }
    out += t === "{" || t === "[" || t === "," ? t + newline() : t === ":" ? ": " : t;
  }
  return out.split("\n");
}

/** @param {string} line of indented JSON */
function coloured(line) {
  const [, indent, name, value = "", comma] = /^(\s*)("(?:[^"\\]|\\.)*": )?(.*?)(,?)$/s.exec(line) ?? [];
  return [indent, name && h("span.name", null, name), h("span", { class: value.startsWith('"') ? "text" : /^[\w-]/.test(value) && "literal" }, value), comma, "\n"];
}

/**
 * @param {string} title
 * @param {View} firstLine
 * @param {string} headers
 * @param {string} body
 * @param {boolean} [clipped]
 */
export function message(title, firstLine, headers, body, clipped) {
  return h("section.message", { "aria-label": title },
    h("header", null, h("h3", null, title), h("span.mono.grow", null, firstLine), body && copyButton(body, "body")),
    headers && h("pre.faint", null, headers.trim()),
    clipped && h("p.meaning.wary", null, "This is only the start of the body. The journal keeps up to 8 KiB."),
    body ? h("pre", null, indented(body)?.map(coloured) ?? body, clipped && "…") : !clipped && h("p.faint", null, "No body."));
}

/** Bodies are at most 8 KiB, so the table of their common lines stays small. */
class CommonLines {
  /**
   * @param {string[]} a
   * @param {string[]} b
   */
  constructor(a, b) {
    this.width = b.length + 1;
    this.lengths = new Uint16Array((a.length + 1) * this.width);
    for (let i = a.length - 1; i >= 0; i--) {
      for (let j = b.length - 1; j >= 0; j--) {
        this.lengths[i * this.width + j] = a[i] === b[j] ? this.from(i + 1, j + 1) + 1 : Math.max(this.from(i + 1, j), this.from(i, j + 1));
      }
    }
  }

  /**
   * The length of the longest common subsequence from these two lines on.
   * @param {number} i
   * @param {number} j
   */
  from(i, j) {
    return this.lengths[i * this.width + j] ?? 0;
  }
}

/**
 * Where the JSON is the same, the bytes are compared as sent, with their white space made visible.
 * @param {{path: string, body: string, only_formatting: boolean}} first
 * @param {{path: string, body: string}} second
 */
export function diff(first, second) {
  /** @param {{path: string, body: string}} request */
  const lines = ({ path, body }) => [path, ...(first.only_formatting
    ? body.replaceAll(" ", "·").replaceAll("\t", "→").replaceAll("\r", "␍").replaceAll("\n", "↵\n").split("\n")
    : indented(body) ?? body.split("\n"))];
  const [a, b] = [lines(first), lines(second)];
  const bare = (/** @type {string} */ line) => (first.only_formatting ? line : line.replace(/,$/, ""));
  const [x, y] = [a.map(bare), b.map(bare)];
  const common = new CommonLines(x, y);
  const rows = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (x[i] === y[j]) {
      rows.push(h("span", null, b[j++]));
      i++;
    } else if (j === b.length || (i < a.length && common.from(i + 1, j) >= common.from(i, j + 1))) rows.push(h("del", null, a[i++]));
    else rows.push(h("ins", null, b[j++]));
  }
  return h("section.message", { "aria-label": "Difference" },
    h("header", null, h("h3.grow", null, "Difference"), h("span.pill.bad", null, "− first use"), h("span.pill.good", null, "+ this request")),
    [first, second].some(({ body }) => new Blob([body]).size >= keptBytes) && h("p.meaning.wary", null, "Only the first 8 KiB of each body are compared."),
    h("pre.diff", null, rows));
}
