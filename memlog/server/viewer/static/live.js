// The one stream of changes, which every view shares, and the parts of a view that follow it.

import { arrange, h } from "./dom.js";
import { settled } from "./place.js";
import { failure } from "./widgets.js";

const RETRY_MILLISECONDS = 2000;
const REST = 2; // times as long as a refresh took, so that a slow view leaves the worker time

const bus = new EventTarget();

/**
 * `listener` gets `{ written, removed, reset }` until the signal aborts.
 * An empty change says that the worker is back, or the tab is.
 */
export function onChange(listener, signal) {
  bus.addEventListener("change", (event) => listener(event.detail), { signal });
}

/** Run `refresh` now and after changes, never twice at once. Returns when the first run is done. */
export async function keepFresh(refresh, signal) {
  let last = refresh();
  let waiting = false;

  async function again() {
    waiting = false;
    if (signal?.aborted) return;
    const began = performance.now();
    await refresh();
    await new Promise((resolve) => setTimeout(resolve, REST * (performance.now() - began)));
  }

  onChange(() => {
    if (!waiting) last = last.then(again, again);
    waiting = true;
  }, signal);
  await last;
}

/**
 * An element that shows `render(await load(signal))`, or why that failed, and follows the stream.
 * While the worker is away it keeps what it has, unless `refresh()` has asked something new.
 */
export async function live(style, load, render, signal) {
  const element = h(style);
  let asking;
  let latest;
  let drawn;
  let isAnswered = false;

  async function update() {
    asking?.abort();
    asking = new AbortController();
    const either = AbortSignal.any([signal, asking.signal]);
    const { data, error } = await load(either).then(
      (data) => ({ data }),
      (error) => ({ error }),
    );
    const state = JSON.stringify([data, error?.message]);
    if (either.aborted || (isAnswered && error?.isUnreachable)) return;
    isAnswered = true;
    if (state === drawn) return;
    const children = error ? failure(error) : render(data);
    if (drawn) await settled(); // so that what is unfolded doesn't come back empty
    if (either.aborted) return;
    arrange(element, children);
    drawn = state;
  }

  async function refresh() {
    isAnswered = false;
    latest = update();
    let awaited;
    while (awaited !== latest) await (awaited = latest); // a change may overtake it
  }

  await keepFresh(() => (latest = update()), signal);
  return Object.assign(element, { refresh });
}

export function connect(position, onConnection) {
  const announce = (detail) => bus.dispatchEvent(new CustomEvent("change", { detail }));
  let source;
  let wasAway = false;

  function open() {
    source?.close();
    wasAway ||= document.hidden;
    // A browser allows six connections to a host, so a tab that nobody sees gives its own up.
    if (document.hidden) return;
    source = new EventSource(`/viewer/api/stream?after=${position}`);
    source.onopen = () => {
      onConnection(true);
      if (wasAway) announce({ written: [], removed: [] });
    };
    source.onerror = () => {
      wasAway = true;
      onConnection(false);
      if (source.readyState === EventSource.CLOSED) setTimeout(open, RETRY_MILLISECONDS);
    };
    source.onmessage = ({ data }) => {
      const detail = JSON.parse(data);
      position = detail.position;
      announce(detail);
    };
  }

  document.addEventListener("visibilitychange", open);
  open();
}
