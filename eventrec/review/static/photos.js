// The photos of an album or a trip: the most telling, all or the best, to look at, mark, select and split.

import { bestOf, bestTools, USUAL_COUNT } from "./best.js";
import { button, el, fill, icon, isInSight } from "./dom.js";
import { count, weekday, when } from "./format.js";
import { holdBriefly } from "./guard.js";
import { look, mosaic } from "./pictures.js";
import { amend, here } from "./router.js";
import { lookCloser, reopenViewer } from "./viewer.js";

const MARKS = { typical: ["Typical", "T"], irrelevant: ["Do not learn from it", "I"] };

/** What the user is in the middle of. It outlasts a refresh, but no change to the album. */
let draft = {};

/** `marks` is left out for a trip. `usual` is the set of photos that is shown unless the address names another. */
export function photoPane({ occasion, photos, telling }, actions, { subject, marks, usual, onmark }) {
  if (draft.subject !== subject) draft = { subject, selected: new Set(), isSplitting: false };
  const { selected } = draft;
  const byId = new Map(photos.map((photo) => [photo.id, photo]));
  const tiles = new Map();
  const [toolbar, body] = [el("div.toolbar"), el("div.tray")];
  const element = el("section.pane", { "aria-label": "Photos" }, toolbar, body);
  let [set, bestCount] = [here().query.show ?? usual, Number(here().query.best ?? USUAL_COUNT)];
  let browsed = photos;
  let lastSelected;

  const chosen = () => photos.filter((photo) => selected.has(photo.id));

  function update() {
    for (const [photo, tile] of tiles) {
      tile.dataset.mark = marks?.of(photo) ?? "";
      tile.querySelector(".select").ariaPressed = String(selected.has(photo.id));
    }
    element.dataset.mode = draft.isSplitting ? "splitting" : selected.size ? "selecting" : "";
    const focused = toolbar.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(toolbar, draft.isSplitting ? splitTools() : selected.size ? selectionTools() : usualTools());
    if (focused !== false) (toolbar.querySelector(`[data-key="${focused}"]`) ?? element.closest("main")).focus();
  }

  function usualTools() {
    const tab = (name, label, key) =>
      Object.assign(
        button(label, key, () => show(name), ".tab"),
        { ariaCurrent: set === name ? "true" : null },
      );
    return [
      telling.length > 0 && tab("telling", "Most telling", set === "all" && "A"),
      tab("all", `All ${photos.length.toLocaleString()}`, (set !== "all" || !telling.length) && "A"),
      tab("best", "Best", "P"),
      el("span.spacer"),
      set === "best"
        ? bestTools(occasion, bestCount, (number) => show("best", number))
        : [
            photos.length > 1 && button("Split", "B", beginSplit, ".quiet"),
            button("Join", "J", actions.join, ".quiet"),
          ],
    ];
  }

  const cancel = () =>
    button("Cancel", "Escape", () => (selected.clear(), (draft.isSplitting = false), update()), ".quiet");

  const selectionTools = () => [
    el("b", {}, `${selected.size.toLocaleString()} selected`),
    el("span.spacer"),
    button("Take out", "Delete", () => actions.takeOut(chosen()), ".changes"),
    button("Move to…", "M", () => actions.move(chosen())),
    cancel(),
  ];

  const splitTools = () => [el("b", {}, "Choose the first photo of the second part."), el("span.spacer"), cancel()];

  function beginSplit() {
    draft.isSplitting = true;
    holdBriefly();
    if (set === "all") update();
    else show("all");
  }

  function select(photo, isRange = false) {
    const order = [...tiles.keys()];
    const [from, to] = [order.indexOf(lastSelected), order.indexOf(photo)].sort((a, b) => a - b);
    if (isRange && from >= 0) order.slice(from, to + 1).forEach(({ id }) => selected.add(id));
    else if (!selected.delete(photo.id)) selected.add(photo.id);
    lastSelected = photo;
    update();
  }

  function mark(photo, kind) {
    marks.toggle(photo, kind);
    update();
    onmark();
  }

  function toolsFor(listed) {
    const photo = byId.get(listed.id);
    const marker = ([kind, [label, key]]) => ({
      label,
      key,
      act: () => mark(photo, kind),
      isOn: () => marks.of(photo) === kind,
    });
    return [
      ...(marks ? Object.entries(MARKS).map(marker) : []),
      { label: "Select", key: "X", act: () => select(photo), isOn: () => selected.has(photo.id) },
      { label: "Take out", key: "Delete", act: () => actions.takeOut([photo]), style: ".changes" },
    ];
  }

  const open = (id) => lookCloser(browsed, id, toolsFor);

  function tile({ photo, across, size }) {
    function onclick(event) {
      if (draft.isSplitting) splitter.click();
      else if (selected.size || event.shiftKey || event.ctrlKey || event.metaKey) select(photo, event.shiftKey);
      else open(photo.id);
    }
    const splitter = el("span.changes", { hidden: true, onclick: () => photo !== photos[0] && actions.split(photo) });
    const selector = {
      onclick: (event) => select(photo, event.shiftKey),
      "aria-label": "Select",
      title: "Select",
      tabindex: -1,
    };
    const made = el(
      "figure.tile",
      { "data-across": across },
      look(photo, onclick, size, across && "eager"),
      el("button.select", selector, icon("check")),
      splitter,
      el("figcaption", {}, el("span.mark"), el("span.time", {}, when(photo.taken))),
    );
    tiles.set(photo, made);
    return made;
  }

  const grid = (listed) =>
    el(
      "div.photos.all",
      {},
      listed.map((photo) => tile({ photo })),
    );

  function byDay() {
    const days = [...Map.groupBy(photos, (photo) => weekday(photo.taken))];
    if (days.length === 1) return grid(photos);
    return days.map(([day, listed]) => [
      el("h2.day", {}, day, el("small", {}, count(listed.length, "photo"))),
      grid(listed),
    ]);
  }

  const known = (listed) => listed.map(({ id }) => byId.get(id)).filter(Boolean);

  async function draw() {
    const [mySet, myCount] = [set, bestCount];
    tiles.clear();
    browsed = photos;
    if (set === "best") {
      fill(body, el("p.muted", {}, icon("waiting"), " Choosing the best photos…"));
      update();
      const best = await bestOf({ occasion, photos }, bestCount).catch((error) => error);
      if (set !== mySet || bestCount !== myCount) return;
      browsed = best instanceof Error ? [] : known(best);
      const why = best.message ?? "None of the photos can be read. Is their drive connected?";
      fill(body, browsed.length ? grid(browsed) : el("p.muted", {}, why));
    } else if (set === "telling" && telling.length)
      fill(body, el("div.photos.telling", {}, mosaic(known(telling)).map(tile)));
    else fill(body, byDay());
    update();
  }

  function show(name, number = bestCount) {
    [set, bestCount] = [name, number];
    amend({ show: name !== usual && name, best: name === "best" && number !== USUAL_COUNT && number });
    return draw();
  }

  /** Acts on the photo with the focus or, without one, under the pointer. Otherwise it shows which that would be. */
  const onPhoto = (act) => () => {
    const within = body.querySelector(".tile:focus-within") ?? body.querySelector(".tile:hover");
    const found = [...tiles].find(([, each]) => each === within);
    if (found && isInSight(within)) act(found[0]);
    else ((within ?? body).querySelector(".look")?.focus(), within?.scrollIntoView({ block: "nearest" }));
  };

  const keys = {
    X: onPhoto(select),
    B: onPhoto((photo) => draft.isSplitting && tiles.get(photo).querySelector(".look").click()),
    Delete: onPhoto(select),
    ...(marks && { T: onPhoto((photo) => mark(photo, "typical")), I: onPhoto((photo) => mark(photo, "irrelevant")) }),
  };
  const drawn = draw();
  return { element, keys, shown: () => drawn.then(() => reopenViewer(open)) };
}
