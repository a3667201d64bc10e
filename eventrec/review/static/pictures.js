// Thumbnails, the layout of an album's most telling ones, and the closer look.

import { thumbnailUrl } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, el, fill, icon } from "./dom.js";
import { dotted, fileName, when } from "./format.js";
import { runKey } from "./keys.js";

export function picture(photo, size, loading = "lazy") {
  const frame = el("span.picture");
  if (!photo) return fill(frame, icon("photo"));
  const onerror = () => fill(frame, icon("photo"), el("small", {}, `Cannot show ${fileName(photo.uri)}`));
  return fill(frame, el("img", { loading, alt: "", onerror, src: thumbnailUrl(photo, size) }));
}

const ROWS = [[], [1], [2], [1, 2], [2, 2], [2, 3], [3, 3], [3, 4], [2, 3, 3]];

/** For each of up to eight photos, how many share its row, and the thumbnail size that fills its place. */
export function mosaic(photos) {
  const across = ROWS[Math.min(photos.length, 8)].flatMap((count) => Array(count).fill(count));
  return across.map((count, at) => ({ photo: photos[at], across: count, size: count > 2 ? "small" : "medium" }));
}

/** One at a time, so that what is on screen comes first. */
export async function prefetch(photos) {
  for (const { photo, size } of mosaic(photos)) {
    const image = Object.assign(new Image(), { fetchPriority: "low", src: thumbnailUrl(photo, size) });
    await image.decode().catch(() => {});
  }
}

/** Resolves to the index of the photo that was shown last. */
export async function lookCloser(photos, index, marks) {
  await dialog(
    "Photo",
    (close, box) => {
      const stage = el("div.stage", { tabindex: -1, autofocus: "" });
      const commands = {
        ArrowLeft: () => show(index - 1),
        ArrowRight: () => show(index + 1),
        t: () => mark("typical"),
        i: () => mark("irrelevant"),
      };
      const toggles = {
        typical: button("Typical", "T", commands.t),
        irrelevant: button("Irrelevant", "I", commands.i),
      };
      const previous = button("Previous", null, commands.ArrowLeft);
      const next = button("Next", null, commands.ArrowRight);

      function show(at) {
        if (!photos[at]) return;
        const photo = photos[(index = at)];
        box.querySelector("h2").textContent = dotted(fileName(photo.uri), when(photo.taken));
        fill(stage, picture(photo, "small", "eager"), picture(photo, "large", "eager"));
        showMarks();
      }

      function mark(kind) {
        marks.toggle(photos[index], kind);
        showMarks();
      }

      function showMarks() {
        for (const [kind, toggle] of Object.entries(toggles)) toggle.ariaPressed = marks.of(photos[index]) === kind;
      }

      box.addEventListener("keydown", (event) => runKey(event, commands));
      queueMicrotask(() => show(index));
      return [stage, el("footer", {}, previous, Object.values(toggles), next)];
    },
    ".viewer",
  );
  return index;
}
