// Numbers, times and prose for people. Times are microseconds, as everywhere in memlog.

import { h } from "./dom.js";

const dateOf = (at) => new Date(at / 1000);
const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at) => format.format(dateOf(at));
};

export const clock = formatter({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
export const shortDay = formatter({ dateStyle: "medium" });
export const day = formatter({ dateStyle: "full" });
export const period = (first, last) =>
  day(first) === day(last) ? moment(first) : `${moment(first)} to ${moment(last)}`;
export const microseconds = (iso) => Date.parse(iso) * 1000;

export const number = (value) => value.toLocaleString();
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const label = (name) => name[0].toUpperCase() + words(name.slice(1)).toLowerCase();

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 3);
  return `${number(Number((size / 1000 ** power).toFixed(1)))} ${["B", "kB", "MB", "GB"][power]}`;
}

const CODE = /```[^\n`]*\n(?<block>[^]*?)\n? *```\n?|`(?<code>[^`\n]+)`/gm;
// Stars that touch a path or a name belong to it, as in a glob or a power.
const BOLD = /(?<![\w/*])\*\*(?<bold>[^\s/*](?:[^*\n]*[^\s/*])?)\*\*(?![\w/*])/;
const MARKDOWN = new RegExp(`${CODE.source}|${BOLD.source}|^#{1,4} (?<heading>.+)$`, "gm");

/** Text with its code set apart. All else stays as it was typed. */
export function prose(text, marks = CODE) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(marks)) {
    const { block, code, bold, heading } = match.groups;
    const strong = bold ?? heading;
    const part = strong
      ? h("strong", markdown(strong))
      : code
        ? h("code", code)
        : h("code.block", block);
    parts.push(text.slice(end, match.index), part);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** With its emphasis too, for what an agent wrote as Markdown. */
export const markdown = (text) => prose(text, MARKDOWN);

/** What a person typed is shown as it is. */
export const wordingOf = ({ kind }, text) =>
  ["prompt", "memory"].includes(kind) ? text : markdown(text);
