// The keys that work in every view.

import { current, to } from "./address.js";
import { startsInView } from "./place.js";
import { undoLast } from "./widgets.js";

const main = document.querySelector("main");
const typeahead = document.querySelector("#typeahead");

const KEYS = {
  "/": goToSearch,
  f: () => main.querySelector("[type=search]")?.focus(),
  j: () => step(1),
  k: () => step(-1),
  u: undoLast,
};

/** The card that has the focus may add its own, as `aria-keyshortcuts` of its buttons. */
export function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.closest("input:not([type=checkbox]), textarea, select, dialog")) return;
  const buttons = [...(target.closest(".card")?.querySelectorAll("button") ?? [])];
  const own = buttons.find((button) => button.ariaKeyShortcuts === key);
  if (!own && !KEYS[key]) return;
  event.preventDefault();
  if (event.repeat && !"jk".includes(key)) return;
  if (own) own.click();
  else KEYS[key]();
}

function goToSearch() {
  const box = main.ariaBusy !== "true" && main.querySelector(".first");
  if (box) return box.focus();
  catchTyping();
  if (current().name !== "search") location.hash = to("search");
}

/** Until the search box is there, so that no letter is lost, or taken for a key. */
export const catchTyping = () => typeahead.focus({ preventScroll: true });

/** Returns whether anything had been typed. */
export function handTypingTo(box) {
  const { value } = typeahead;
  typeahead.value = "";
  if (!value || !box) return false;
  box.value = value;
  box.focus();
  box.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}

/** From the row that holds the focus, or to the first in view if that is scrolled away. */
export function step(direction, block = "nearest") {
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
  next?.scrollIntoView({ block });
}
