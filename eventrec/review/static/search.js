// The search field, which stays in the top bar and so keeps the focus, and what it finds.

import { rpc } from "./api.js";
import { card, cardGrid, isKnownMatch } from "./cards.js";
import { button, el, icon, state } from "./dom.js";
import { loadEvents } from "./events.js";
import { count } from "./format.js";
import { look } from "./pictures.js";
import { position } from "./position.js";
import { addressOf, go, here, hereWith, returnTo } from "./router.js";
import { grid } from "./tiles.js";
import { lookCloser, reopenViewer } from "./viewer.js";

const PAGE = 60;
const form = document.querySelector("#search");
const input = form.querySelector("input");

const cardRow = (cards) => el("ul.cards.row", {}, cards);

export function focusSearch() {
  input.focus();
  input.select();
}

export function startSearchField() {
  form.prepend(icon("search"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value.trim()) go(addressOf("search", { q: input.value.trim() }));
    else returnTo("library");
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Escape", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    const first = event.key === "ArrowDown" && document.querySelector("main :is(.card, .look)");
    (first || document.querySelector("main")).focus();
  });
}

export function showSearchText() {
  if (document.activeElement !== input) input.value = (here().name === "search" && here().query.q) || "";
}

export async function searchView({ q = "", size = PAGE }) {
  const [found] = await Promise.all([rpc("Search", { text: q, page: { size: Number(size) } }), loadEvents()]);
  const title = `“${q}”`;
  const occasions = [...found.trips, ...found.albums].sort((a, b) => b.score - a.score);
  if (!occasions.length && !found.photos.length)
    return { element: state("search", "Nothing found", reach(found)), title };

  const photos = found.photos.map(({ photo, albumId }) => ({ ...photo, albumId }));
  const toolsFor = ({ albumId }) => [
    { label: "Open its album", key: "O", act: () => go(addressOf("album", { id: albumId })) },
  ];
  const open = (id) => lookCloser(photos, id, toolsFor);
  const tile = ({ photo }) =>
    el(
      "figure.tile",
      {},
      look(photo, () => open(photo.id)),
    );
  const cards = (matches) => matches.map(({ trip, album, best }) => card(trip ?? album, { cover: best }));
  const section = (heading, items, layOut) => items.length > 0 && [el("h2", {}, heading), layOut(items)];
  const more = () => go(hereWith({ size: Number(size) + 2 * PAGE }), { replace: true, at: position() });
  const element = el(
    "div.results",
    {},
    el("header", {}, el("h1", {}, title), el("p.muted", {}, reach(found))),
    section("Trips and albums", cards(occasions.filter(isKnownMatch)), cardGrid),
    section("Albums with such photos", cards(found.albums.filter((match) => !isKnownMatch(match))), cardRow),
    section("Photos", photos, (all) => grid(all, tile)),
    found.nextPageToken && el("div.more", {}, button("Show more", null, more)),
  );
  return { element, title, content: found, shown: () => reopenViewer(open) };
}

const reach = ({ embedded, total }) =>
  Number(embedded) < Number(total)
    ? [
        `Only ${Number(embedded).toLocaleString()} of ${count(total, "photo")} can be found by what they show. `,
        "For the rest, watch their folder or run ",
        el("code", {}, "eventrec tag --complete"),
      ]
    : `Searched all ${count(total, "photo")}. The best matches come first.`;
