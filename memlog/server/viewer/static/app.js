// Showing the view that the address names.

import { amend, current } from "./address.js";
import { get } from "./api.js";
import { fill } from "./dom.js";
import { label } from "./format.js";
import { onKey } from "./keyboard.js";
import { connect, keepFresh, onChange } from "./live.js";
import { showAddress, showProjects, showState } from "./navigation.js";
import { move, resume, settled } from "./place.js";
import { VIEWS, WITHOUT_PROJECT, WITH_ONE_PROJECT } from "./views.js";
import { empty, failure, toast } from "./widgets.js";

const main = document.querySelector("main");

// Health and Settings must show even when the tables can't be read.
let overview = { projects: [], position: 0 };
let isLive = false;
let showing;

/** A view's `show(page)` gives its content. `page.signal` aborts when it is left. */
async function showView() {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  document.querySelector("dialog")?.close();
  const { name, argument } = current();
  move(argument ? `${name}/one` : name);
  showAddress();
  main.ariaBusy = true;
  let hasFailed = false;
  const content = await contentOf(signal).catch((error) => {
    hasFailed = true;
    onChange(showView, signal);
    return failure(error);
  });
  await settled();
  if (signal.aborted) return;
  document.title = `${label(name)} · memlog`;
  fill(main, content).ariaBusy = false;
  if (hasFailed) return; // the place is kept for the next try
  const isPicking = document.activeElement.id === "project";
  if (resume() || isPicking) return;
  const anchor = main.querySelector(".anchor > summary");
  (anchor ?? main.querySelector(".first") ?? main).focus({ preventScroll: true });
  (main.querySelector(".anchor mark") ?? anchor)?.scrollIntoView({ block: "center" });
}

async function contentOf(signal) {
  const { name, argument, query } = current();
  const show = VIEWS.get(name);
  if (!show) return empty("There is no such view", "Choose one from the menu.");
  let { project = "" } = query;
  if (lacksItsProject() && project) {
    ({ id: project } = await get("project", { project }, signal).catch(explainUnknown));
    amend({ project });
    showAddress();
  }
  return show({ argument, query, project, projects: () => overview.projects, signal });
}

function explainUnknown(error) {
  if (error.status !== 404) throw error;
  const message = `memlog knows no project ${current().query.project}. Choose one in the picker.`;
  throw Object.assign(new Error(message), { title: "Unknown project" });
}

function lacksItsProject() {
  const { name, query } = current();
  if (!query.project) return WITH_ONE_PROJECT.includes(name) && overview.projects.length === 0;
  return (
    !WITHOUT_PROJECT.includes(name) && !overview.projects.some(({ id }) => id === query.project)
  );
}

async function refreshOverview() {
  const latest = await get("overview").catch(() => overview);
  const lacked = lacksItsProject();
  overview = latest;
  showProjects(overview.projects);
  if (!showing) return;
  showState({ isLive, ...overview });
  if (lacksItsProject() !== lacked) showView(); // it was merged or forgotten, or has appeared
}

document.querySelector("#skip").onclick = () => main.focus();
addEventListener("keydown", onKey);
addEventListener(
  "unhandledrejection",
  ({ reason }) => reason.name === "AbortError" || toast(reason.message),
);

// The position is taken before any view reads, so no change falls between the two.
await keepFresh(refreshOverview);
connect(overview.position, (connected) => showState({ isLive: (isLive = connected), ...overview }));
addEventListener("hashchange", showView);
showView();
