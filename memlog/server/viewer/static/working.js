// Who is working on what now.

import { to } from "./address.js";
import { get } from "./api.js";
import { h, reusing } from "./dom.js";
import { clock, microseconds, prose } from "./format.js";
import { live } from "./live.js";
import { meta } from "./widgets.js";

const MOST = 100;
const WATCH_MILLISECONDS = 60_000; // a session that falls silent drops out with no event

export async function workingNow({ project, signal }) {
  const cards = reusing(card);
  const load = (signal) => get("sessions", { project, live: true, limit: MOST }, signal);
  const content = (all) => all.length > 0 && [h("h2.group.ok", "Working now"), cards(all)];
  const element = await live("section.working", load, content, signal);
  const timer = setInterval(element.refresh, WATCH_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return element;
}

const card = ({ id, session_id: session, doing, title, agent, project, branch, files, last_at }) =>
  h(
    "a.card",
    { href: to("sessions", session), "data-key": `working ${id}` },
    h("strong", prose(doing || title || "No prompt yet")),
    files.length > 0 && h("p", files.join(", ")),
    meta(agent, project, branch && h("code", branch), `last at ${clock(microseconds(last_at))}`),
  );
