// Shows the view that the address names, and keeps the user's position with each entry of the browser's history.
//
// A view is {element, title, keys, subject, content, drawn, shown}. `subject` says what its buttons are about.
// `content` is what it was made from: while that stays the same, a refresh leaves the screen alone. It is shown once
// `drawn` has resolved, and `shown` is then called.

import { failure, fill, state } from "./dom.js";
import { holdBriefly, isWorking } from "./guard.js";
import { position, restore } from "./position.js";

const main = document.querySelector("main");
const SLOW_MS = 600;
const REMEMBER_MS = 150;

let views;
let current = {};
let turn = 0;
let isBuilding = false;
let isOutdated = false;
let isStopped = false;
let closeLayer = null;
let remembering;
/** The address and position at which each view was left. */
const left = new Map();

/** Sends "shown" after a view has come on the screen. */
export const screen = new EventTarget();

export const currentView = () => current;

export const addressOf = (name, query = {}) =>
  `#${name}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`.replace(/\?$/, "");

export function here() {
  const [name, query] = location.hash.slice(1).split("?");
  return {
    name: Object.hasOwn(views, name) ? name : "questions",
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

/** This address with some of its parts changed. */
export const hereWith = (changes) => addressOf(here().name, { ...here().query, ...changes });

export function startRouter(named) {
  views = named;
  addEventListener("popstate", onTraversal);
  document.addEventListener("click", followLink);
  main.addEventListener("scroll", rememberSoon, true);
  main.addEventListener("focusin", rememberSoon);
  addEventListener("beforeunload", remember);
  onTraversal();
}

/** What is presented last then stays, whatever refresh was still due. */
export function stopRouter() {
  isStopped = true;
}

function onTraversal() {
  const closed = closeLayer;
  closeLayer = null;
  closed?.();
  // The entry of a dialog that is gone, after a reload or Forward. Only the viewer can be opened again.
  if (history.state?.isLayer && !here().query.photo) history.back();
  else if (!closed || current.address !== hereWith({})) render(history.state?.position);
}

function followLink(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".bar a")) returnTo(link.hash.slice(1));
  else go(link.hash, { at: link.matches("main nav a") ? { focus: link.dataset.key } : {} });
}

/** Browsers limit how often the history may be changed. */
function rememberSoon() {
  clearTimeout(remembering);
  remembering = setTimeout(remember, REMEMBER_MS);
}

function remember() {
  if (main.inert || history.state?.isLayer) return;
  history.replaceState({ ...history.state, position: position() }, "");
  left.set(here().name, { address: hereWith({}), at: history.state.position });
}

/** Resolves once the view is shown. */
export function go(address, { replace = false, at = {} } = {}) {
  remember();
  if (replace || address === location.hash) history.replaceState({ ...history.state, position: at }, "", address);
  else history.pushState({ position: at, hasEarlier: true }, "", address);
  return render(at);
}

/** Opens a view as it was left. */
export function returnTo(name) {
  const { address = addressOf(name), at } = (name !== here().name && left.get(name)) || {};
  return go(address, { at });
}

export const goBack = () => (history.state?.hasEarlier ? history.back() : returnTo("library"));

/** Notes something in the address that the view already shows. */
export function amend(changes) {
  history.replaceState(history.state, "", hereWith(changes));
  current.address = hereWith({ photo: null });
}

/** Gives a dialog an entry in the history, so that Back calls `onclose`. Returns the function that closes it. */
export function openLayer(onclose) {
  if (!history.state?.isLayer) {
    amend({ photo: null });
    remember();
    history.pushState({ ...history.state, isLayer: true }, "");
  }
  closeLayer = onclose;
  let isClosing = false;
  return () => {
    if (!isClosing && closeLayer === onclose) history.back();
    isClosing = true;
  };
}

/** For an entry whose dialog cannot be opened again. */
export function leaveLayer() {
  amend({ photo: null });
  if (history.state?.isLayer) history.back();
}

/** Brings the view up to date, as soon as that takes nothing from under the user's hands. */
export function refresh() {
  isOutdated = true;
  refreshIfDue();
}

const isInUse = () => closeLayer || isWorking() || main.querySelector("input:focus, select:focus");

export function refreshIfDue() {
  if (isOutdated && !isBuilding && !document.hidden && !isInUse()) render(position(), { quietly: true });
}

async function render(at, options) {
  if (isStopped) return;
  const { name, query } = here();
  return present(() => views[name](query, at ?? {}), at, options);
}

/** Shows what `build` resolves to, unless something newer is shown by then. */
export async function present(build, at, { quietly = false } = {}) {
  const mine = ++turn;
  isOutdated = false;
  isBuilding = true;
  main.inert = !quietly;
  const slow = setTimeout(() => mine === turn && !quietly && showWaiting(), SLOW_MS);
  let view;
  try {
    view = await build();
    await view.drawn;
  } catch (error) {
    view = { element: failure(error, () => render(at)), title: "That did not work" };
  }
  clearTimeout(slow);
  if (mine !== turn) return;
  isBuilding = main.inert = false;
  if (!quietly) show(view, at);
  else if (isInUse()) isOutdated = true;
  else if (!view.content || JSON.stringify(view.content) !== JSON.stringify(current.content)) show(view, position());
  refreshIfDue();
}

function showWaiting() {
  current = {};
  fill(main, state("waiting", "One moment…"));
}

function show(view, at) {
  if (view.subject !== current.subject) holdBriefly();
  current = Object.assign(view, { address: hereWith({ photo: null }) });
  document.title = `${view.title} – eventrec`;
  fill(main, view.element);
  screen.dispatchEvent(new Event("shown"));
  restore(at);
  view.shown?.();
}
