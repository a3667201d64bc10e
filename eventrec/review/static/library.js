// The library by event and year, and search.

import { allWritten } from "./answers.js";
import { listAll, rpc } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, el, fill, icon, kbd, loadMore, state } from "./dom.js";
import { eventName, loadEvents, NO_EVENT } from "./events.js";
import { albumName, count, days, dotted, percent } from "./format.js";
import { arrows } from "./keys.js";
import { problemList } from "./notices.js";
import { picture } from "./pictures.js";
import { emptyLibrary } from "./questions.js";
import { addressOf, go, render } from "./router.js";
import { currentStatus } from "./status.js";

const PAGE = 60;
const PROBLEMS = 200;

/** Where the user was, to come back to from an album. */
let place = { query: {} };

export function backToLibrary() {
  go("library", place.query);
}

export async function libraryView(query) {
  if (addressOf("", query) !== addressOf("", place.query)) place = { query };
  await allWritten();
  const results = el("div.results");
  const more = query.q ? searchPager(query.q, results) : albumPager(query, results);
  const [counts, { problems }, hasMore] = await Promise.all([
    listAll("CountAlbums", "counts"),
    rpc("ListProblems", { page: { size: PROBLEMS } }),
    loadEvents()
      .then(() => more(Math.max(PAGE, place.loaded ?? 0)))
      .catch((error) => !fill(results, state("warning", "That did not work", error.message))),
  ]);
  if (!counts.length && !problems.length) return { element: emptyLibrary(), isLive: true };

  const { revision } = await currentStatus();
  const refresh = button("Albums have changed: refresh", null, () => render(), ".quiet");
  const title = query.q ? `“${query.q}”` : query.event ? eventName(query.event) : "All albums";
  const head = el("header", {}, el("h1", {}, title), searchField(query.q));
  const element = el(
    "div.library",
    {},
    el("aside", {}, eventList(counts, query), problemsButton(problems)),
    el("section", {}, head, !query.q && yearList(counts, query), results, hasMore && loadMore(() => more(PAGE))),
  );
  return {
    element,
    keys: arrows(() => results.querySelectorAll("a.card")),
    shown() {
      const cards = [...results.querySelectorAll("a.card")];
      const opened = cards.find((card) => card.hash === place.opened);
      opened?.scrollIntoView({ block: "center" });
      opened?.focus();
    },
    async changed() {
      if ((await currentStatus()).revision !== revision) head.firstChild.after(refresh);
    },
  };
}

function totals(counts, key) {
  const sums = new Map();
  for (const row of counts) sums.set(row[key], (sums.get(row[key]) ?? 0) + row.albums);
  return [...sums];
}

const sum = (counts) => counts.reduce((total, row) => total + row.albums, 0);

function filterLink(text, albums, query, isCurrent) {
  const attributes = { href: addressOf("library", query), "aria-current": isCurrent && "true" };
  return el("a", attributes, el("span", {}, text), el("small", {}, albums.toLocaleString()));
}

function eventList(counts, { event, year, q }) {
  const inYear = counts.filter((row) => !year || row.year === Number(year));
  const events = totals(inYear, "event").sort(
    ([a], [b]) => (a === NO_EVENT) - (b === NO_EVENT) || eventName(a).localeCompare(eventName(b)),
  );
  return el(
    "nav.events",
    { "aria-label": "Events" },
    filterLink("All albums", sum(inYear), { year }, !event && !q),
    events.map(([id, albums]) => filterLink(eventName(id), albums, { event: id, year }, id === event)),
  );
}

function yearList(counts, { event, year }) {
  const ofEvent = counts.filter((row) => !event || row.event === event);
  const years = totals(ofEvent, "year").filter(([each]) => each);
  return el(
    "nav.years",
    { "aria-label": "Years" },
    filterLink("All years", sum(ofEvent), { event }, !year),
    years
      .sort(([a], [b]) => b - a)
      .map(([each, albums]) => filterLink(String(each), albums, { event, year: each }, each === Number(year))),
  );
}

function problemsButton(problems) {
  if (!problems.length) return null;
  const title = count(problems.length, "problem");
  const open = () => dialog("Files that could not be read or tagged", () => problemList(problems), ".wide");
  return button([icon("warning"), problems.length < PROBLEMS ? title : `${title} or more`], null, open, ".quiet");
}

/** Outside the library, the field comes at once in a dialog: what is typed meanwhile must not act as commands. */
export function search() {
  const input = document.querySelector("main:not([inert]) .search input");
  if (input) return input.select();
  dialog("Search the photos", (close) => el("div", { onsubmit: () => close() }, searchField()));
  document.querySelector("dialog input").focus();
}

function searchField(text) {
  const input = el("input", {
    type: "search",
    value: text,
    maxlength: 1000,
    placeholder: "Search: a cake with candles",
    "aria-label": "Search the photos",
    onkeydown: (event) => event.key === "Escape" && input.blur(),
  });
  function onsubmit(event) {
    event.preventDefault();
    go("library", { q: input.value.trim() });
  }
  return el("form.search", { role: "search", onsubmit }, icon("search"), input, kbd("/"));
}

/** Pagers append up to `size` more albums to `results`, and resolve to whether any are left. */
function albumPager({ event, year }, results) {
  let token = "";
  let lastYear;
  const grid = el("ul.cards.by-year");
  fill(results, grid);
  return async (size) => {
    const page = await rpc("ListAlbums", { event, since: year, until: year, page: { size, token } });
    for (const album of page.albums) {
      const itsYear = album.start.slice(0, 4) || "Undated";
      grid.append(el("li", {}, itsYear !== lastYear && el("h2", {}, itsYear), albumCard(album, album.cover)));
      lastYear = itsYear;
    }
    if (!lastYear) fill(results, state("photo", "No albums here", "Choose another event or year."));
    return Boolean((token = page.nextPageToken));
  };
}

function searchPager(text, results) {
  let token = "";
  const grid = el("ul.cards");
  return async (size) => {
    const { albums, embedded, total, nextPageToken } = await rpc("Search", { text, page: { size, token } });
    const reach =
      Number(embedded) < Number(total)
        ? [
            `Searched ${Number(embedded).toLocaleString()} of ${count(total, "photo")}. `,
            "The rest follow in watched folders, or after ",
            el("code", {}, "eventrec tag --complete"),
          ]
        : `Searched all ${count(total, "photo")}. The best matches come first.`;
    grid.append(...albums.map((match) => el("li", {}, albumCard(match.album, match.best))));
    if (!grid.children.length) fill(results, state("search", "Nothing found", reach));
    else if (!token) fill(results, el("p.muted", {}, reach), grid);
    return albums.length === size && Boolean((token = nextPageToken));
  };
}

function albumCard(album, cover) {
  const href = addressOf("album", { id: album.id });
  function onclick({ currentTarget }) {
    const position = [...document.querySelectorAll("a.card")].indexOf(currentTarget);
    Object.assign(place, { opened: href, loaded: position + PAGE });
  }
  const sureness = album.source === "user" ? icon("check") : album.event && el("small", {}, percent(album.confidence));
  const title = album.source === "user" && "Your answer";
  return el(
    "a.card",
    { href, onclick },
    picture(cover, "small"),
    el(album.event ? "span.badge" : "span.badge.none", { title }, el("span", {}, eventName(album.event)), sureness),
    el("b", {}, albumName(album)),
    el("small", {}, dotted(days(album), count(album.photos, "photo"))),
  );
}
