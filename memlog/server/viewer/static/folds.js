// Things that unfold, and stay as they were left.

import { fill, h } from "./dom.js";
import { prose } from "./format.js";
import { onChange } from "./live.js";
import { expect, unfolded } from "./place.js";

/** `content` may be a function, which is awaited when the fold first opens. */
export function fold(style, { key, open = false, ...properties }, summary, content) {
  const states = unfolded();
  let load = typeof content === "function" && content;
  const body = h(".body", !load && content);
  const element = h(
    `details.${style}`,
    { open: states[key] ?? open, "data-key": key, ...properties },
    h("summary", summary),
    body,
  );

  async function fetchBody() {
    load = false;
    try {
      fill(body, await content());
    } catch (error) {
      load = content; // the next unfolding tries again, and so does the worker's return
      const waiting = new AbortController();
      onChange(() => {
        waiting.abort();
        if (element.isConnected) notice();
      }, waiting.signal);
      fill(body, h("p.problem", prose(error.message)));
    }
  }

  function notice() {
    if (element.open && load) expect(fetchBody());
  }

  element.ontoggle = () => {
    states[key] = element.open;
    notice();
  };
  notice();
  return element;
}

/** Text as it was recorded, under a title and a note. */
export const textFold = (key, title, note, text) =>
  fold("fold", { key }, [title, h("span.muted", note)], h("pre", { tabIndex: 0 }, text));

/** Mark these words wherever they stand in an element, and unfold what hides them. */
export function reveal(element, words) {
  const escaped = words.map((word) => word.replace(/[^\p{L}\p{N}]/gu, "[^]"));
  const pattern = new RegExp(`(${escaped.join("|")})`, "iu");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter(({ data }) => pattern.test(data))) {
    const box = node.parentElement.closest(".wording, .prose, li, pre");
    if (!box) continue;
    box.closest("details").open = true;
    const parts = node.data.split(pattern);
    node.replaceWith(...parts.map((part, index) => (index % 2 ? h("mark", part) : part)));
  }
}
