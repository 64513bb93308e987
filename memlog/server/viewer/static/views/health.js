import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { clock, counted, label, number, prose } from "../format.js";
import { button, heading, meter, notice, panel, tiles } from "../widgets.js";

// The indexes advance without the stream's knowledge, so this view asks while it is looked at.
const WATCH_MILLISECONDS = 1000;

export async function show({ signal }) {
  const totals = h("div");
  const standings = h("div");
  const notices = h("div", { role: "status" });
  const invitation = h(
    "p.muted",
    "It fires the hooks, and checks the settings, disk, log and indexes.",
  );
  const findings = h("div", invitation);
  const rebuildButton = button("Rebuild all", rebuildAll, "primary");
  const doctorButton = button("Run the doctor", examine);
  let sawRebuild = false;
  let drawn;

  async function refresh() {
    const { status, rebuild } = await get("health", {}, signal);
    sawRebuild ||= rebuild?.running;
    tell(remarks(status, rebuild, sawRebuild));
    const state = JSON.stringify([status, rebuild]);
    if (state === drawn) return; // drawing again would drop a selection
    drawn = state;
    rebuildButton.ariaDisabled = Boolean(rebuild?.running);
    fill(totals, figures(status));
    fill(
      standings,
      Object.keys(status.projections).map((name) => standing(name, status, rebuild)),
    );
  }

  /** When these change, what the doctor found no longer holds. */
  function tell(texts) {
    if (notices.dataset.texts === texts.join()) return;
    notices.dataset.texts = texts.join();
    fill(notices, texts.map(notice));
    fill(findings, invitation);
  }

  function rebuildAll() {
    sawRebuild = true;
    return post("rebuild").then(refresh);
  }

  async function examine() {
    doctorButton.ariaDisabled = true;
    const found = await post("doctor").finally(() => (doctorButton.ariaDisabled = false));
    await refresh(); // it may have brought a problem to light
    fill(
      findings,
      found.map(({ check, level, message }) => row(check, level, h("span", prose(message)))),
      h("p.muted", `As it was at ${clock(Date.now() * 1000)}.`),
    );
  }

  async function watch() {
    if (signal.aborted) return;
    if (!document.hidden)
      await refresh().catch((error) => tell([`These figures are out of date. ${error.message}`]));
    setTimeout(watch, WATCH_MILLISECONDS);
  }

  await refresh();
  setTimeout(watch, WATCH_MILLISECONDS);
  return [
    heading(
      "Health",
      "Everything but the log can be rebuilt, and keeps answering meanwhile.",
      rebuildButton,
    ),
    notices,
    totals,
    panel("Projections", "how far each has followed the log", standings),
    panel("Doctor", doctorButton, findings),
  ];
}

const figures = ({ events, log_readable: isReadable, spooled, worker, version }) =>
  tiles({
    events: isReadable ? number(events) : "Unknown",
    waiting_in_the_spool: number(spooled),
    port: worker?.port,
    version,
  });

function remarks({ paused, problems, projections, suggestion }, rebuild, sawRebuild) {
  return [
    paused && "Recording is paused. Run `memlog resume`.",
    ...Object.entries(problems).map(([topic, text]) => !(topic in projections) && text),
    suggestion,
    rebuild?.error && `The rebuild stopped. ${rebuild.error}`,
    sawRebuild && rebuild && !rebuild.running && !rebuild.error && "The rebuild is done.",
  ].filter(Boolean);
}

function standing(name, { head, projections, log_readable: isReadable }, rebuild) {
  const { position, lag, version, problem, embedded, to_embed: owed } = projections[name];
  const rebuilding = rebuild?.running && rebuild.names.includes(name);
  const reached = rebuilding ? (rebuild.reached[name] ?? 0) : position;
  const shortfall =
    (rebuilding && `Rebuilding: ${number(reached)} of ${number(head)}`) ||
    (problem && version === null && "Not built") ||
    (!isReadable && `At event ${number(position)}`) ||
    (owed > 0 && `${number(embedded)} of ${counted(embedded + owed, "record")} embedded`) ||
    (lag > 0 && `${counted(lag, "event")} behind`);
  const isBroken = problem && name !== "vectors"; // without those, search still goes by keywords
  const level = isBroken ? "error" : problem || shortfall ? "warning" : "ok";
  return row(
    name,
    level,
    h(
      ".standing",
      meter(name, reached, head),
      h("span", shortfall || "Up to date"),
      problem && h("p.muted", prose(problem)),
    ),
  );
}

const row = (name, level, content) =>
  h(".check", h(`strong.${level}`, { title: level }, label(name)), content);
