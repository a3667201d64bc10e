// The timeline of trips and occasions, with its filters.

import { rpc } from "./api.js";
import { card, cardGrid } from "./cards.js";
import { el, loadMore, state } from "./dom.js";
import { eventName, loadEvents } from "./events.js";
import { count } from "./format.js";
import { addressOf } from "./router.js";
import { currentStatus } from "./status.js";

const PAGE = 120;
const GROUPS = { trips: "Trips", unsure: "Unsure", "no-event": "No event", everyday: "Everyday" };

const kindName = ({ event, group }) => (event ? eventName(event) : (GROUPS[group] ?? "Trips and occasions"));

export async function libraryView({ event = "", group = "", year = 0 }, { cards = 0 }) {
  const filter = { event, group, year: Number(year) };
  const list = el("div.timeline");
  const content = [];
  let page = { nextPageToken: "" };
  let grid;

  function add(entry) {
    if (entry.year !== content.at(-1)?.year) {
      grid = cardGrid([]);
      list.append(el("h2", {}, String(entry.year || "Undated")), grid);
    }
    content.push(entry);
    if (entry.everydayPhotos) list.append(everydayLine(entry));
    else grid.append(card(entry.trip ?? entry.album, { within: entry.occasions }));
  }

  async function more(size = PAGE) {
    page = await rpc("ListTimeline", { ...filter, page: { size, token: page.nextPageToken } });
    page.entries.forEach(add);
    return Boolean(page.nextPageToken);
  }

  // As many cards as there were, so that the position can be restored.
  const missing = () => cards - list.querySelectorAll(".card").length;
  await loadEvents();
  await more(Math.max(PAGE, missing()));
  while (page.nextPageToken && missing() > 0) await more(missing());
  if (!content.length && !(event || group || year)) return emptyLibrary();

  const title = [kindName(filter), year].filter(Boolean).join(" in ");
  const element = el(
    "div.library",
    {},
    el("aside", {}, kindList(page.byKind, filter)),
    el(
      "section",
      {},
      el("header", {}, el("h1", {}, title), yearList(page.byYear, filter)),
      content.length ? list : state("photo", "Nothing here", "Choose another event or year."),
      page.nextPageToken && loadMore(more),
    ),
  );
  const shown = () => element.querySelectorAll("nav [aria-current]").forEach(reveal);
  return { element, title, shown, content: [content, page.byKind, page.byYear, title] };
}

/** The filters scroll by themselves: as rows in a narrow window, and as a column in a low one. */
function reveal(link) {
  const row = link.parentElement;
  link.closest("aside")?.scrollTo(0, link.offsetTop - row.parentElement.clientHeight / 2);
  row.scrollLeft = link.offsetLeft - row.offsetLeft - (row.clientWidth - link.offsetWidth) / 2;
}

function everydayLine({ everydayPhotos, year }) {
  const href = addressOf("library", { group: "everyday", year });
  return el(
    "p.everyday",
    {},
    el("a", { href, "data-key": `everyday ${year}` }, count(everydayPhotos, "everyday photo")),
  );
}

function filterLink(text, key, { entries, ...query }, isCurrent) {
  const attributes = { href: addressOf("library", query), "data-key": key, "aria-current": isCurrent && "true" };
  return el("a", attributes, el("span", {}, text), el("small", {}, entries.toLocaleString()));
}

function kindList(counts, filter) {
  const isCurrent = ({ event, group }) => event === filter.event && group === filter.group;
  const all = { event: "", group: "", year: filter.year, entries: 0 };
  const rows = new Map([all, { ...filter, entries: 0 }, ...counts].map((row) => [`${row.event}/${row.group}`, row]));
  const rank = ({ event, group }) =>
    ["", "trips", "unsure", "events", "no-event", "everyday"].indexOf(event ? "events" : group);
  const sorted = [...rows].sort(([, a], [, b]) => rank(a) - rank(b) || kindName(a).localeCompare(kindName(b)));
  const link = ([key, row]) => filterLink(rank(row) ? kindName(row) : "All", key, row, isCurrent(row));
  return el("nav.events", { "aria-label": "Events" }, sorted.map(link));
}

function yearList(counts, { year }) {
  const link = (row) => filterLink(String(row.year || "All years"), `year ${row.year}`, row, row.year === year);
  return el("nav.years", { "aria-label": "Years" }, counts.map(link));
}

export async function emptyLibrary() {
  const advice = ["Run ", el("code", {}, "eventrec watch ~/Pictures"), " and albums will appear here."];
  const isIndexing = (await currentStatus()).pending > 0;
  const [title, text] = isIndexing ? ["Still indexing", "Albums will appear here."] : ["No photos yet", advice];
  return { element: state("photo", title, text), title, content: title };
}
