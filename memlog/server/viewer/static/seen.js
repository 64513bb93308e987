// Which lessons and memories this browser has shown before. It keeps their ids, and no text.

const stored = () => new Set(JSON.parse(localStorage.seen ?? "[]"));
const store = (names) =>
  (localStorage.seen = JSON.stringify([...new Set([...stored(), ...names])]));

let before; // as it was when this visit began
const visited = new Set();

// A memory keeps its id when it gets a new value.
const nameOf = ({ id, group, at }) => (group === "memory" ? `${id} ${at}` : id);

/** What has been on the screen is new no more on the next visit, or once it has had the focus. */
export function novelty(isNewVisit, signal) {
  if (isNewVisit || !before) before = stored();
  const observer = new IntersectionObserver(
    (entries) => {
      const shown = entries.filter((entry) => entry.intersectionRatio >= 0.5);
      store(shown.map(({ target }) => target.dataset.name));
    },
    { threshold: 0.5 },
  );
  signal.addEventListener("abort", () => observer.disconnect());
  const has = (item) => !(item.judged_by || item.group === "past" || before.has(nameOf(item)));

  function watch(item, element) {
    const name = nameOf(item);
    if (!has(item) || visited.has(name)) return element;
    element.classList.add("unseen");
    element.dataset.name = name;
    element.addEventListener("focusin", () => {
      visited.add(name);
      store([name]);
      element.classList.remove("unseen");
    });
    observer.observe(element);
    return element;
  }

  function seeAll(items) {
    store(items.map(nameOf));
    before = stored();
    for (const element of document.querySelectorAll(".unseen")) element.classList.remove("unseen");
  }

  return { has, watch, seeAll };
}
