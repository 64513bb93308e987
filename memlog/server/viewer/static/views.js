// Every view, by its name in the address. All load at once: a browser never retries a failed import.

import { show as context } from "./views/context.js";
import { show as events } from "./views/events.js";
import { show as feed } from "./views/feed.js";
import { show as forgotten } from "./views/forgotten.js";
import { show as health } from "./views/health.js";
import { show as instructions } from "./views/instructions.js";
import { show as memories } from "./views/memories.js";
import { show as records } from "./views/records.js";
import { show as search } from "./views/search.js";
import { show as sessions } from "./views/sessions.js";
import { show as settings } from "./views/settings.js";
import { show as statistics } from "./views/statistics.js";

export const VIEWS = new Map(
  Object.entries({
    context,
    events,
    feed,
    forgotten,
    health,
    instructions,
    memories,
    records,
    search,
    sessions,
    settings,
    statistics,
  }),
);

// These show the same whichever project is chosen, even one that is gone.
export const WITHOUT_PROJECT = ["events", "forgotten", "health", "records", "settings"];

// These take the latest project if none is chosen.
export const WITH_ONE_PROJECT = ["context", "instructions"];
