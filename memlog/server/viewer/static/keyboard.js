// The keys that work in every view.

import { current, to } from "./address.js";
import { startsInView } from "./place.js";

const main = document.querySelector("main");

const KEYS = {
  "/": goToSearch,
  j: () => step(1),
  k: () => step(-1),
  u: () => [...document.querySelectorAll(".toast button")].at(-1)?.click(),
};

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  if (event.target.closest("input:not([type=checkbox]), textarea, select, dialog")) return;
  event.preventDefault();
  KEYS[event.key]();
}

function goToSearch() {
  if (current().name === "search") main.querySelector(".first").focus();
  else location.hash = to("search");
}

/** From the row that holds the focus, or to the first in view if that is scrolled away. */
export function step(direction) {
  const rows = [...main.querySelectorAll(":is(.entry, .chapter) > summary, .card")].filter((row) =>
    row.checkVisibility(),
  );
  const active = document.activeElement;
  const owner = active.closest(".entry, .chapter, .card");
  const index = rows.findIndex((row) => row === owner || row === owner?.firstElementChild);
  const { top, bottom } = active.getBoundingClientRect();
  const isHere = index >= 0 && bottom > 0 && top < innerHeight;
  const next = isHere ? rows[index + direction] : (rows.find(startsInView) ?? rows[0]);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
