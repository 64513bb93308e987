// The side of the page: the menu, the project picker, the connection's light and the theme.

import { current, to } from "./address.js";
import { fill, h, icon } from "./dom.js";
import { label } from "./format.js";
import { MENU } from "./views.js";

const menu = document.querySelector("nav");
const picker = document.querySelector("#project");
const connection = document.querySelector("#connection");
const links = new Map(MENU.map((view) => [view, h("a", icon(view), label(view))]));

export function showAddress() {
  const { name, query } = current();
  for (const [view, link] of links) {
    Object.assign(link, { href: to(view), ariaCurrent: view === name ? "page" : null });
  }
  menu.scrollLeft = (links.get(name)?.offsetLeft ?? 0) - innerWidth / 3; // on a phone
  picker.value = query.project ?? "";
}

export function showProjects(projects) {
  const option = (project) => h("option", { value: project.id }, project.label);
  const options = [h("option", { value: "" }, "All projects"), ...projects.map(option)];
  const isListed = (each) => [...picker.options].some((old) => old.isEqualNode(each));
  if (options.length !== picker.length || !options.every(isListed)) fill(picker, options);
  showAddress();
}

export function showState({ isLive, paused }) {
  const [text, className, title] = !isLive
    ? ["Reconnecting", "warning", ""]
    : paused
      ? ["Paused", "warning", "Nothing is recorded until you run: memlog resume"]
      : ["Live", "ok", ""];
  document.querySelector("#away").hidden = isLive;
  if (connection.textContent !== text) Object.assign(fill(connection, text), { className, title });
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.theme || system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme = next === system ? "" : next;
}

document.documentElement.dataset.theme = localStorage.theme ?? "";
fill(menu, [...links.values()]);
fill(document.querySelector("#theme"), icon("theme")).onclick = switchTheme;
picker.onchange = () => {
  const { name, query } = current();
  const changed = { ...query, project: picker.value, branch: "" };
  location.hash = to(MENU.includes(name) ? name : "feed", "", changed);
};
