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
export const microseconds = (iso) => Date.parse(iso) * 1000;

export const number = (value) => value.toLocaleString();
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const label = (name) => name[0].toUpperCase() + words(name.slice(1)).toLowerCase();

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 3);
  return `${number(Number((size / 1000 ** power).toFixed(1)))} ${["B", "kB", "MB", "GB"][power]}`;
}

const EMPHASIS = /```[^\n`]*\n([^]*?)\n? *```\n?|`([^`\n]+)`|\*\*([^*\n]+)\*\*|^#{1,4} (.+)$/gm;

/** Text with its code and emphasis set apart. Links, images and HTML stay as they were typed. */
export function prose(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(EMPHASIS)) {
    const [whole, block, code, bold, heading] = match;
    const strong = bold ?? heading;
    const part = strong
      ? h("strong", prose(strong))
      : code
        ? h("code", code)
        : h("code.block", block);
    parts.push(text.slice(end, match.index), part);
    end = match.index + whole.length;
  }
  return [...parts, text.slice(end)];
}
