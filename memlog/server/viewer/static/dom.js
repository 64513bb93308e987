// Building elements. A string only ever becomes a text node, so recorded text can't be markup.

/** `h("a.chip", { href, onclick }, "text", child)`. Lists are flattened, and blanks left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.includes("-")) element.setAttribute(name, value);
    else if (value !== undefined) element[name] = value;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Like `fill`, but children that stay are not moved, so they keep their focus and selection. */
export function arrange(parent, ...elements) {
  const children = elements.flat(Infinity).filter(Boolean);
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** Makes a function that renders a list, reusing the element of each item that is as it was. */
export function reusing(render) {
  let made = new Map();
  return (items) => {
    const before = made;
    made = new Map();
    for (const item of items) {
      const state = JSON.stringify(item);
      made.set(state, before.get(state) ?? render(item));
    }
    return [...made.values()];
  };
}

const ICONS = {
  feed: "M3 12h4l3-8 4 16 3-8h4",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14m5 12 5 5",
  sessions: "M4 5h16v11H10l-4 4v-4H4zm4 4h8m-8 3h5",
  context: "M6 3h8l5 5v13H6zm7 0v6h6M9 13h7m-7 4h5",
  knowledge: "M4 6l2 2 3-4m3 3h8M4 14l2 2 3-4m3 3h8m-8 5h8",
  forgotten: "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14m-8 4v6m4-6v6",
  statistics: "M5 20v-8m7 8V4m7 16V9",
  health: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zm-3 9 2 2 4-4",
  settings: "M4 7h16M4 17h16M15 4v6M9 14v6",
  theme: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}
