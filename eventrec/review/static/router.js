// Shows the view that the address names. A view is {element, keys, shown, isLive}.

import { failure, fill, state } from "./dom.js";

const main = document.querySelector("main");
let views;
let current = {};
let turn = 0;

export const currentView = () => current;

export const addressOf = (name, query = {}) =>
  `#${name}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`.replace(/\?$/, "");

export function startRouter(named) {
  views = named;
  addEventListener("hashchange", () => render());
  render();
}

export function go(name, query) {
  const address = addressOf(name, query);
  if (address !== location.hash) history.pushState(null, "", address);
  render();
}

export function render({ quietly } = {}) {
  const [name, query] = location.hash.slice(1).split("?");
  const view = Object.hasOwn(views, name) ? name : "questions";
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = (link.hash === "#questions") === (view === "questions") ? "page" : null;
  }
  return present(() => views[view](Object.fromEntries(new URLSearchParams(query))), quietly);
}

/** Shows what `build` resolves to, unless something newer is shown by then. Meanwhile nothing can be answered twice. */
export async function present(build, quietly = false) {
  const mine = ++turn;
  current = {};
  main.inert = !quietly;
  const slow = setTimeout(() => mine === turn && !quietly && fill(main, state("waiting", "One moment…")), 600);
  let view;
  try {
    view = await build();
  } catch (error) {
    view = { element: failure(error, () => render()) };
  }
  clearTimeout(slow);
  if (mine !== turn) return;
  current = view;
  main.inert = false;
  fill(main, view.element).focus({ preventScroll: true });
  scrollTo(0, 0);
  view.shown?.();
}
