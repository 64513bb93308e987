// Your place in a view: what is loaded and unfolded, where it is scrolled, and what has the focus.
// Each entry of the tab's history has its own. It names elements by `data-key`, and holds no text.

const main = document.querySelector("main");
const loading = new Set();

let place = { unfolded: {}, reached: {} };
let isShown = false;
let focused;

export const unfolded = () => place.unfolded; // by the key of a fold
export const reached = () => place.reached; // by the name of a list
export const cameFrom = () => place.from; // the view to which Back leads

/** Put the place of the view that was showing away, and take up that of the address. */
export function move(view) {
  save();
  if (!history.state?.place) history.replaceState({ place: crypto.randomUUID() }, "");
  const id = history.state.place;
  place = {
    id,
    from: place.view,
    view,
    unfolded: {},
    reached: {},
    ...JSON.parse(sessionStorage.getItem(id)),
  };
  isShown = false;
  focused = undefined;
}

/** Call it once the view is whole. Returns whether it had been visited. */
export function resume() {
  isShown = true;
  const { spot } = place;
  scrollTo(0, spot?.scrollY ?? 0);
  if (!spot) return false;
  const landmark = byKey(spot.landmark);
  if (landmark && spot.scrollY) scrollBy(0, landmark.getBoundingClientRect().top - spot.top);
  focus(handleOf(byKey(spot.focus)) ?? main.querySelector(".first") ?? main);
  return true;
}

function save() {
  if (!isShown) return;
  const landmark = [...main.querySelectorAll("[data-key]")].find(startsInView);
  place.spot = {
    scrollY,
    landmark: landmark?.dataset.key,
    top: landmark?.getBoundingClientRect().top,
    focus: focused?.key,
  };
  sessionStorage.setItem(place.id, JSON.stringify(place));
}

/** Content that is on its way. The place can be found only when all of it is there. */
export function expect(promise) {
  const done = promise.finally(() => loading.delete(done));
  loading.add(done);
}

export async function settled() {
  while (loading.size) await Promise.allSettled(loading);
}

export function startsInView(element) {
  const { top } = element.getBoundingClientRect();
  return top >= 0 && top < innerHeight && element.checkVisibility();
}

const byKey = (key) => key && main.querySelector(`[data-key="${CSS.escape(key)}"]`);
const handleOf = (element) => element?.querySelector(":scope > :is(summary, input)") ?? element;
const focus = (element) => element.focus({ preventScroll: true });

export const focusOn = (key) => byKey(key)?.focus();

function noteFocus({ target }) {
  const owner = target.closest("[data-key]");
  const siblings = owner ? [...owner.parentElement.querySelectorAll(":scope > [data-key]")] : [];
  const index = siblings.indexOf(owner);
  const heirs = [
    siblings[index + 1],
    siblings[index - 1],
    owner?.parentElement.closest("[data-key]"),
  ];
  focused = { target, key: owner?.dataset.key, heirs: heirs.map((heir) => heir?.dataset.key) };
}

/** When what had the focus is redrawn, its twin gets it; when it is removed, a neighbour. */
function recoverFocus() {
  if (!focused || document.activeElement !== document.body) return;
  const { target, key, heirs } = focused;
  const owner = key ? byKey(key) : main;
  const twin = [...(owner?.querySelectorAll(target.tagName) ?? [])].find(
    (other) => other.textContent === target.textContent,
  );
  const row = [owner, ...heirs.map(byKey)].find(Boolean);
  focus(target.isConnected ? target : (twin ?? handleOf(row) ?? main));
}

history.scrollRestoration = "manual";
addEventListener("pagehide", save);
main.addEventListener("focusin", noteFocus);
new MutationObserver(recoverFocus).observe(document.body, { childList: true, subtree: true });
