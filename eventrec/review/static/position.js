// Where the user is within a view: how far it is scrolled, and what has the focus. Elements are known by `data-key`.

const main = document.querySelector("main");

/** In a narrow window, an album's photos scroll by themselves. */
const tray = () => main.querySelector(".tray");
const withKey = (key) => (key ? main.querySelector(`[data-key="${CSS.escape(key)}"]`) : null);
const offsetOf = (element) => element.getBoundingClientRect().top - main.getBoundingClientRect().top;

/** The first card or photo on the screen, which stays in place when others arrive above it. */
function firstShown() {
  const all = main.querySelectorAll(".card, .look");
  let [low, high] = [0, all.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (offsetOf(all[middle]) < 0) low = middle + 1;
    else high = middle;
  }
  return all[low];
}

export function position() {
  const first = main.scrollTop > 0 ? firstShown() : null;
  return {
    top: main.scrollTop,
    trayTop: tray()?.scrollTop,
    first: first && { key: first.dataset.key, offset: offsetOf(first) },
    focus: main.contains(document.activeElement) ? document.activeElement.dataset.key : null,
    cards: main.querySelectorAll(".card").length,
  };
}

/** The focus is never taken from a field or a button outside the view: what is typed next would act as commands. */
export function restore({ top = 0, trayTop = 0, first, focus } = {}) {
  main.scrollTop = top;
  tray()?.scrollTo(0, trayTop);
  if (withKey(first?.key)) main.scrollTop += offsetOf(withKey(first.key)) - first.offset;
  if (!document.activeElement.closest("#search, #done, dialog"))
    (withKey(focus) ?? main).focus({ preventScroll: true });
}
