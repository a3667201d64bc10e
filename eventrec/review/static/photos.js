// An album's photos: the most telling ones or all of them, with the user's marks.

import { rpc } from "./api.js";
import { button, el, fill, icon, kbd, loadMore } from "./dom.js";
import { count, dotted, fileName, when } from "./format.js";
import { arrows } from "./keys.js";
import { lookCloser, mosaic, picture } from "./pictures.js";

const PAGE = 120;

/** `marked` maps a photo's URI to "typical" or "irrelevant". `split` gets an album's first photo and a later one. */
export function photoPane({ album, telling }, marked, split, join) {
  const grid = el("div.photos");
  const hint = el("p.hint");
  const element = el("section.pane", { "aria-label": "Photos" });
  const switcher = button("", "A", () => (showingAll ? showTelling() : showAll()), ".quiet");
  const splitter = album.photos > 1 && button("Split", "B", beginSplit, ".quiet");
  const footer = el("footer", {}, hint, splitter, button("Join", "J", join, ".quiet"), switcher);
  let photos, showingAll;

  const marks = {
    of: (photo) => marked.get(photo.uri),
    toggle(photo, kind) {
      if (marks.of(photo) === kind) marked.delete(photo.uri);
      else marked.set(photo.uri, kind);
      showMark(grid.children[photos.indexOf(photo)], photo);
      showHint();
    },
  };

  function showMark(tile, photo) {
    tile.dataset.mark = marks.of(photo) ?? "";
    for (const toggle of tile.querySelectorAll("[aria-pressed]")) toggle.ariaPressed = toggle.name === marks.of(photo);
    return tile;
  }

  function showHint() {
    const tally = (kind) => {
      const number = [...marked.values()].filter((mark) => mark === kind).length;
      return number && `${number} ${kind}`;
    };
    const advice = ["Mark a photo as typical ", kbd("T"), " or irrelevant ", kbd("I")];
    const tallies = dotted(tally("typical"), tally("irrelevant"));
    fill(hint, tallies ? [el("b", {}, tallies), ": saved with the event you choose"] : advice);
  }

  function tile({ photo, across, size = "small" }, index) {
    const label = dotted(fileName(photo.uri), when(photo.taken));
    const tool = (name, title, onclick, more) =>
      el("button", { name, title, onclick, "aria-label": title, tabindex: -1, ...more }, icon(name));
    const toggle = (kind, title) => tool(kind, title, () => marks.toggle(photo, kind), { "aria-pressed": "false" });
    const onclick = async () => {
      const last = await lookCloser(photos, index, marks);
      grid.children[last].firstChild.focus();
    };
    const image = picture(photo, size, across && "eager");
    const made = el(
      "figure.tile",
      { "data-across": across },
      el("button.look", { onclick, "aria-label": label, tabindex: index ? -1 : 0 }, image),
      el(
        "div.tools",
        {},
        showingAll && index > 0 && tool("split", "Split before this photo", () => split(photos[0], photo)),
        toggle("typical", "Typical"),
        toggle("irrelevant", "Irrelevant"),
      ),
      photo.taken && el("figcaption", {}, when(photo.taken)),
    );
    return showMark(made, photo);
  }

  function show(all, shown, tiles, more) {
    [showingAll, photos] = [all, shown];
    grid.className = all ? "photos all" : "photos telling";
    fill(switcher, all ? "Most telling" : `All ${count(album.photos, "photo")}`, kbd("A"));
    fill(element, el("div.tray", {}, fill(grid, tiles), more), footer);
    showHint();
  }

  const showTelling = () => show(false, telling, mosaic(telling).map(tile));

  function showAll() {
    const listed = [];
    let token = "";
    async function more() {
      const page = await rpc("ListPhotos", { album: { id: album.id }, page: { size: PAGE, token } });
      if (photos !== listed) return false;
      for (const photo of page.photos.filter((each) => each.primary)) {
        grid.append(tile({ photo }, listed.push(photo) - 1));
      }
      return Boolean((token = page.nextPageToken));
    }
    show(true, listed, [], loadMore(more));
  }

  /** The photo with the focus or, without one, under the pointer. */
  function current() {
    const chosen = grid.querySelector(".tile:focus-within") ?? grid.querySelector(".tile:hover");
    return photos[[...grid.children].indexOf(chosen)];
  }

  function mark(kind) {
    if (current()) marks.toggle(current(), kind);
    else grid.querySelector(".look")?.focus();
  }

  function beginSplit() {
    if (!showingAll) showAll();
    grid.classList.add("splitting");
    fill(hint, el("b", {}, "Where does the second album begin?"), " Choose that photo with ", icon("split"), kbd("B"));
  }

  const splitHere = () => (showingAll && photos.indexOf(current()) > 0 ? split(photos[0], current()) : beginSplit());

  if (telling.length) showTelling();
  else showAll();
  const keys = {
    ...arrows(() => grid.querySelectorAll(".look")),
    a: () => switcher.click(),
    t: () => mark("typical"),
    i: () => mark("irrelevant"),
    b: splitHere,
    j: join,
  };
  return { element, keys };
}
