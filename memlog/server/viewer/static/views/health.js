import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { clock, counted, label, number, prose } from "../format.js";
import { button, heading, meter, notice, panel } from "../widgets.js";

// The indexes advance without the stream's knowledge, so this view asks while it is looked at.
const WATCH_MILLISECONDS = 1000;

export async function show({ signal }) {
  const tiles = h(".tiles");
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

  async function refresh() {
    const { status, rebuild } = await get("health", {}, signal);
    rebuildButton.ariaDisabled = Boolean(rebuild?.running);
    sawRebuild ||= rebuild?.running;
    fill(tiles, figures(status));
    fill(
      standings,
      Object.keys(status.projections).map((name) => standing(name, status, rebuild)),
    );
    tell(remarks(status, rebuild, sawRebuild));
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
    tiles,
    panel("Projections", "how far each has followed the log", standings),
    panel("Doctor", doctorButton, findings),
  ];
}

function figures({ events, spooled, worker, version }) {
  const all = {
    Events: number(events),
    "Waiting in the spool": number(spooled),
    Port: worker?.port,
    Version: version,
  };
  return Object.entries(all).map(([name, value]) =>
    h(".panel", h("span.muted", name), h("p.figure", value)),
  );
}

function remarks({ paused, problems, projections }, rebuild, sawRebuild) {
  return [
    paused && "Recording is paused. Run `memlog resume`.",
    ...Object.entries(problems).map(([topic, text]) => !(topic in projections) && text),
    rebuild?.error && `The rebuild stopped. ${rebuild.error}`,
    sawRebuild && rebuild && !rebuild.running && !rebuild.error && "The rebuild is done.",
  ].filter(Boolean);
}

function standing(name, { head, projections }, rebuild) {
  const { position, lag, problem } = projections[name];
  const rebuilding = rebuild?.running && rebuild.names.includes(name);
  const reached = rebuilding ? (rebuild.reached[name] ?? 0) : position;
  const settled = lag ? `${counted(lag, "event")} behind` : "Up to date";
  const state = rebuilding ? `Rebuilding: ${number(reached)} of ${number(head)}` : settled;
  const level = problem ? "error" : lag || rebuilding ? "warning" : "ok";
  return row(
    name,
    level,
    h(
      ".standing",
      meter(name, reached, head),
      h("span", state),
      problem && h("p.muted", prose(problem)),
    ),
  );
}

const row = (name, level, content) =>
  h(".check", h(`strong.${level}`, { title: level }, label(name)), content);
