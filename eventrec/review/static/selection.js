// The photos that the user has picked in an album, and whether a split is being placed.

class Selection {
  isSplitting = false;
  #ids = new Set();
  #lastId;

  get size() {
    return this.#ids.size;
  }

  has(photo) {
    return this.#ids.has(photo.id);
  }

  toggle(photo) {
    if (!this.#ids.delete(photo.id)) this.#ids.add(photo.id);
    this.#lastId = photo.id;
  }

  /** Adds those of `shown` that lie between this photo and the one picked before it. */
  extendTo(photo, shown) {
    const [from, to] = [this.#lastId, photo.id]
      .map((id) => shown.findIndex((each) => each.id === id))
      .sort((a, b) => a - b);
    if (from < 0) return this.toggle(photo);
    for (const { id } of shown.slice(from, to + 1)) this.#ids.add(id);
  }

  clear() {
    this.#ids.clear();
    this.isSplitting = false;
  }
}

let current = {};

/** It outlasts a refresh of the screen, but no change to the album. */
export function selectionFor(subject) {
  if (current.subject !== subject) current = { subject, selection: new Selection() };
  return current.selection;
}
