// Thumbnails, and the layout of an album's most telling ones.

import { request, thumbnailUrl } from "./api.js";
import { el, fill, icon, isInSight } from "./dom.js";
import { fileName } from "./format.js";

/** The frames whose photo could not be shown, each with the function that tries again. */
const failed = new Map();

/** An image does not say why it failed, so this asks again. Undefined if nothing is wrong any more. */
async function troubleWith(src) {
  try {
    await (await request(src)).blob();
  } catch (error) {
    return error.message;
  }
}

export function picture(photo, size, loading = "lazy") {
  const frame = el("span.picture");
  if (!photo) return fill(frame, icon("photo"));
  const src = thumbnailUrl(photo, size);
  const show = () => fill(frame, el("img", { loading, alt: "", src, onerror: () => troubleWith(src).then(explain) }));

  function explain(trouble = "It cannot be shown.") {
    fill(frame, icon("warning"), el("small", {}, `${fileName(photo.uri)}: ${trouble}`));
    failed.set(frame, retry);
  }

  async function retry() {
    const trouble = await troubleWith(src);
    if (trouble) explain(trouble);
    else show();
    return !trouble;
  }

  return show();
}

/** Tries again those on the screen, as after a drive has returned. Resolves to whether any is back. */
export async function retryPictures() {
  const retries = [];
  for (const [frame, retry] of failed) {
    const isDue = frame.isConnected && isInSight(frame.parentElement);
    if (isDue || !frame.isConnected) failed.delete(frame);
    if (isDue) retries.push(retry());
  }
  return (await Promise.all(retries)).includes(true);
}

const ROWS = [[], [1], [2], [1, 2], [2, 2], [2, 3], [3, 3], [3, 4], [2, 3, 3]];

/** For each of up to eight photos, how many share its row, and the thumbnail size that fills its place. */
export function mosaic(photos) {
  const across = ROWS[Math.min(photos.length, 8)].flatMap((count) => Array(count).fill(count));
  return across.map((count, at) => ({ photo: photos[at], across: count, size: count > 2 ? "small" : "medium" }));
}

export function prefetch(photo, size) {
  const image = Object.assign(new Image(), { fetchPriority: "low", src: thumbnailUrl(photo, size) });
  return image.decode().catch(() => {});
}

export const lookAt = (photo) => document.querySelector(`main [data-key="photo ${photo.id}"]`);

/** A photo in a grid, which opens with `onclick`. */
export function look(photo, onclick, size = "small", loading = "lazy") {
  const attributes = { onclick, "aria-label": fileName(photo.uri), "data-key": `photo ${photo.id}` };
  return el("button.look", attributes, picture(photo, size, loading));
}
