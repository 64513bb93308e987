// The one stream of changes, which every view shares.

const RETRY_MILLISECONDS = 2000;

const bus = new EventTarget();

/** `listener` gets `{ written, removed, reset }` until the signal aborts. */
export function onChange(listener, signal) {
  bus.addEventListener("change", (event) => listener(event.detail), { signal });
}

/** Run `refresh` now and after changes, never twice at once. Returns when the first run is done. */
export async function keepFresh(refresh, signal) {
  let last = refresh();
  let waiting = false;
  const again = () => {
    waiting = false;
    if (!signal.aborted) return refresh();
  };
  onChange(() => {
    if (!waiting) last = last.then(again, again);
    waiting = true;
  }, signal);
  await last;
}

export function connect(position, onConnection) {
  let source;

  function open() {
    source?.close();
    // A browser allows six connections to a host, so a tab that nobody sees gives its own up.
    if (document.hidden) return;
    source = new EventSource(`/viewer/api/stream?after=${position}`);
    source.onopen = () => onConnection(true);
    source.onerror = () => {
      onConnection(false);
      if (source.readyState === EventSource.CLOSED) setTimeout(open, RETRY_MILLISECONDS);
    };
    source.onmessage = ({ data }) => {
      const detail = JSON.parse(data);
      position = detail.position;
      bus.dispatchEvent(new CustomEvent("change", { detail }));
    };
  }

  document.addEventListener("visibilitychange", open);
  open();
}
