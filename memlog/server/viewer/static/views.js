// Every view, by its name in the address. The first is loaded alone, and the others after it.

import { unreachable } from "./api.js";

export const MENU = [
  "knowledge",
  "feed",
  "search",
  "sessions",
  "context",
  "forgotten",
  "statistics",
  "health",
  "settings",
];
export const VIEWS = [...MENU, "events", "records"];

// These show the same whichever project is chosen, even one that is gone.
export const WITHOUT_PROJECT = ["events", "forgotten", "health", "records", "settings"];

// These take the latest project if none is chosen.
export const WITH_ONE_PROJECT = ["context"];

/** A browser never retries a failed import, so only a reload mends that. */
export const load = (name) =>
  import(`./views/${name}.js`).catch((cause) => {
    throw Object.assign(unreachable(), { cause, needsReload: true });
  });
