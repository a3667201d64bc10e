// An album's or a trip's best photos, and saving them.

import { listAll, request } from "./api.js";
import { button, el } from "./dom.js";
import { attempt } from "./notices.js";

const COUNTS = [6, 12, 24, 48];
export const USUAL_COUNT = 12;

let last = {};

/** Choosing reads the photos, so the choice is kept for as long as the album holds the same ones. */
export async function bestOf({ occasion, photos }, count) {
  const key = [occasion.id, count, ...photos.map(({ id }) => id)].join();
  if (last.key !== key) {
    const best = await listAll("ListPhotos", "photos", { album: { id: occasion.id }, best: count });
    if (!best.length) throw new Error("None of the photos can be read. Is their drive connected?");
    last = { key, best };
  }
  return last.best;
}

export function bestTools(occasion, count, choose) {
  const options = COUNTS.map((each) => el("option", { value: each, selected: each === count }, `Up to ${each}`));
  const onchange = ({ target }) => choose(Number(target.value));
  const saver = button("Save as ZIP", "W", save, ".primary");

  async function save() {
    saver.disabled = true;
    await attempt(async () => {
      const href = URL.createObjectURL(await (await request(`best/${occasion.id}/${count}`)).blob());
      el("a", { href, download: `${occasion.title}.zip` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
    saver.disabled = false;
  }

  return [el("select", { onchange, "aria-label": "Number of photos", "data-key": "count" }, options), saver];
}
