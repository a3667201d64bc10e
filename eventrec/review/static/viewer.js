// One photo at full size. The address names it, so it stays open through a reload.

import { rpc } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, el, fill } from "./dom.js";
import { dotted, pathOf, placeName, when } from "./format.js";
import { runKey } from "./keys.js";
import { lookAt, picture, prefetch } from "./pictures.js";
import { amend, here, leaveLayer } from "./router.js";

/**
 * Opens `photos` at the one with this id. `toolsFor(photo)` gives buttons as {label, key, act, isOn}. One that has
 * `isOn` is a switch; any other closes the viewer before it acts.
 */
export async function lookCloser(photos, id, toolsFor) {
  let index = photos.findIndex((photo) => photo.id === id);
  if (index < 0) return leaveLayer();

  function build(close, box) {
    const stage = el("div.stage", { tabindex: -1, autofocus: "" });
    const [facts, path, tools] = [el("p.facts"), el("code"), el("span.tools")];
    const copy = button("Copy path", "C", () => copyPath(path, copy), ".quiet");
    const previous = button("Previous", "ArrowLeft", () => show(index - 1));
    const next = button("Next", "ArrowRight", () => show(index + 1));

    function toolButton({ label, key, act, isOn, style }) {
      if (!isOn) return button(label, key, () => close(act), style);
      const toggle = button(label, key, () => {
        act();
        toggle.ariaPressed = String(isOn());
      });
      toggle.ariaPressed = String(isOn());
      return toggle;
    }

    async function show(at) {
      const photo = photos[(index = at)];
      amend({ photo: photo.id });
      box.querySelector("h2").textContent = `${(at + 1).toLocaleString()} of ${photos.length.toLocaleString()}`;
      [previous.disabled, next.disabled] = [at === 0, at === photos.length - 1];
      path.textContent = pathOf(photo.uri);
      facts.textContent = when(photo.taken);
      copy.firstChild.data = "Copy path";
      fill(stage, picture(photo, "small", "eager"), picture(photo, "large", "eager"));
      fill(tools, toolsFor(photo).map(toolButton));
      if (!box.querySelector(":focus:enabled")) stage.focus(); // the keys must still reach the viewer
      if (photos[at + 1]) prefetch(photos[at + 1], "large");
      const known = await rpc("GetPhoto", { id: photo.id, withPlace: true }).catch(() => photo);
      if (index === at) facts.textContent = dotted(when(known.taken), placeName(known.place));
    }

    box.addEventListener("keydown", (event) => runKey(event, box));
    queueMicrotask(() => {
      box.querySelector("h2").after(facts);
      show(index);
    });
    return [stage, el("p.path", {}, path, copy), el("footer", {}, previous, tools, next)];
  }

  const act = await dialog("Photo", build, ".viewer");
  lookAt(photos[index])?.focus();
  act?.();
}

/** Opens the photo that the address names, if any. */
export function reopenViewer(open) {
  if (here().query.photo) open(here().query.photo);
}

/** Where the browser refuses, the path is left selected. */
async function copyPath(path, copy) {
  getSelection().selectAllChildren(path);
  copy.firstChild.data = await navigator.clipboard.writeText(path.textContent).then(
    () => "Copied",
    () => "Press Ctrl+C",
  );
}
