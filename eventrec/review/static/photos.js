// The photos of an album or a trip: the most telling, all or the best, to look at, mark, select and split.

import { bestOf, bestTools, USUAL_COUNT } from "./best.js";
import { button, el, fill, icon, isInSight } from "./dom.js";
import { when } from "./format.js";
import { holdBriefly } from "./guard.js";
import { look, lookAt } from "./pictures.js";
import { amend, here } from "./router.js";
import { selectionFor } from "./selection.js";
import { byDay, fillingTheScreen, grid } from "./tiles.js";
import { lookCloser, reopenViewer } from "./viewer.js";

const MARKS = [
  { kind: "typical", label: "Typical", key: "T" },
  { kind: "irrelevant", label: "Do not learn from it", key: "I" },
];

/** `marks` is left out for a trip. `usual` is the set of photos that is shown unless the address names another. */
export function photoPane({ occasion, photos, telling }, actions, { subject, marks, usual, onmark }) {
  const selection = selectionFor(subject);
  const markings = marks ? MARKS : [];
  const byId = new Map(photos.map((photo) => [photo.id, photo]));
  const tiles = new Map();
  const [toolbar, tray] = [el("div.toolbar"), el("div.tray")];
  const element = el("section.pane", { "aria-label": "Photos" }, toolbar, tray);
  let set = here().query.show ?? (telling.length ? usual : "all");
  let bestCount = Number(here().query.best ?? USUAL_COUNT);
  let browsed = photos;

  function update() {
    for (const [photo, tile] of tiles) {
      tile.dataset.mark = marks?.of(photo) ?? "";
      tile.querySelector(".select").ariaPressed = String(selection.has(photo));
      tile.querySelector(".look").classList.toggle("changes", selection.isSplitting);
    }
    element.dataset.mode = selection.isSplitting ? "splitting" : selection.size ? "selecting" : "";
    const focused = toolbar.querySelector(":focus");
    fill(toolbar, selection.isSplitting ? splitTools() : selection.size ? selectionTools() : usualTools());
    if (focused) (toolbar.querySelector(`[data-key="${focused.dataset.key}"]`) ?? element.closest("main")).focus();
  }

  function tab(name, label, key) {
    const made = button(label, key, () => show(name), ".tab");
    made.dataset.key = name;
    made.ariaCurrent = set === name ? "true" : null;
    return made;
  }

  function usualTools() {
    const reshaping = [
      photos.length > 1 && button("Split", "B", beginSplit, ".quiet"),
      button("Join", "J", actions.join, ".quiet.asks"),
    ];
    return [
      telling.length > 0 && tab("telling", "Most telling", set === "all" && "A"),
      tab("all", `All ${photos.length.toLocaleString()}`, set !== "all" && "A"),
      tab("best", "Best", "P"),
      el("span.spacer"),
      set === "best" ? bestTools(occasion, bestCount, (number) => show("best", number)) : reshaping,
    ];
  }

  function selectionTools() {
    const chosen = photos.filter((photo) => selection.has(photo));
    return [
      el("b", {}, `${chosen.length.toLocaleString()} selected`),
      el("span.spacer"),
      button("Take out", "Delete", () => actions.takeOut(chosen), ".changes"),
      button("Move to…", "M", () => actions.move(chosen), ".asks"),
      button("Cancel", "Escape", cancel, ".quiet"),
    ];
  }

  const splitTools = () => [
    el("b", {}, "Choose the first photo of the second part."),
    el("span.spacer"),
    button("Cancel", "Escape", cancel, ".quiet"),
  ];

  function cancel() {
    selection.clear();
    update();
  }

  function beginSplit() {
    selection.isSplitting = true;
    holdBriefly();
    if (set === "all") update();
    else show("all");
  }

  function select(photo, event) {
    if (event?.shiftKey) selection.extendTo(photo, [...tiles.keys()]);
    else selection.toggle(photo);
    update();
  }

  function mark(photo, kind) {
    marks.toggle(photo, kind);
    update();
    onmark();
  }

  async function takeOutAndLookOn(photo) {
    const at = browsed.indexOf(photo);
    const neighbour = browsed[at + 1] ?? browsed[at - 1];
    if ((await actions.takeOut([photo])) && neighbour) lookAt(neighbour)?.click();
  }

  const viewerTools = (photo) => [
    ...markings.map(({ kind, ...tool }) => ({
      ...tool,
      act: () => mark(photo, kind),
      isOn: () => marks.of(photo) === kind,
    })),
    { label: "Select", key: "X", act: () => select(photo), isOn: () => selection.has(photo) },
    { label: "Take out", key: "Delete", act: () => takeOutAndLookOn(photo), style: ".changes" },
  ];

  const open = (id) => lookCloser(browsed, id, viewerTools);

  function tile({ photo, across, size }) {
    function onclick(event) {
      if (selection.isSplitting) return photo !== photos[0] && actions.split(photo);
      const isSelecting = selection.size || event.shiftKey || event.ctrlKey || event.metaKey;
      return isSelecting ? select(photo, event) : open(photo.id);
    }
    const selector = { onclick: (event) => select(photo, event), title: "Select", tabindex: -1 };
    const made = el(
      "figure.tile",
      { "data-across": across },
      look(photo, onclick, size, across && "eager"),
      el("button.select", selector, icon("check")),
      el("figcaption", {}, el("span.mark"), el("span.time", {}, when(photo.taken))),
    );
    tiles.set(photo, made);
    return made;
  }

  const known = (listed) => listed.map(({ id }) => byId.get(id)).filter(Boolean);

  async function drawBest() {
    const waiting = el("p.muted", {}, icon("waiting"), " Choosing the best photos…");
    fill(tray, waiting);
    update();
    try {
      const best = known(await bestOf({ occasion, photos }, bestCount));
      if (tray.contains(waiting)) fill(tray, grid((browsed = best), tile));
    } catch (error) {
      fill(waiting, error.message);
    }
  }

  async function draw() {
    tiles.clear();
    browsed = photos;
    if (set === "best") await drawBest();
    else fill(tray, set === "telling" ? fillingTheScreen(known(telling), tile) : byDay(photos, tile));
    update();
  }

  function show(name, number = bestCount) {
    [set, bestCount] = [name, number];
    amend({ show: name !== usual && name, best: name === "best" && number !== USUAL_COUNT && number });
    draw();
  }

  /** Acts on the photo with the focus or, without one, under the pointer. Otherwise it shows which that would be. */
  const onPhoto = (act) => () => {
    const meant = tray.querySelector(".tile:focus-within") ?? tray.querySelector(".tile:hover");
    const [photo] = [...tiles].find(([, each]) => each === meant) ?? [];
    if (photo && isInSight(meant)) act(photo);
    else if (meant) meant.scrollIntoView({ block: "center" });
    else tray.querySelector(".look")?.focus();
  };

  const keys = {
    X: onPhoto(select),
    B: onPhoto((photo) => selection.isSplitting && lookAt(photo).click()),
    ...Object.fromEntries(markings.map(({ kind, key }) => [key, onPhoto((photo) => mark(photo, kind))])),
  };
  return { element, keys, drawn: draw(), shown: () => reopenViewer(open) };
}
