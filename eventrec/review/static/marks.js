// The photos that the user calls typical of an album's event, or wants nothing learnt from. They travel with the event.

/** By album, the marks that are not saved yet, with the id of the answer from which they started. */
const drafts = new Map();

export class Marks {
  #saved;
  #marks;

  constructor({ occasion, answers, photos }) {
    const { id, typicalUris = [], irrelevantUris = [] } = answers.find(({ kind }) => kind === "label") ?? {};
    this.#saved = new Map([
      ...typicalUris.map((uri) => [uri, "typical"]),
      ...irrelevantUris.map((uri) => [uri, "irrelevant"]),
    ]);
    if (!drafts.has(occasion.id) || drafts.get(occasion.id).id !== id)
      drafts.set(occasion.id, { id, marks: new Map(this.#saved) });
    this.#marks = drafts.get(occasion.id).marks;
    const present = new Set(photos.map(({ uri }) => uri));
    for (const uri of this.#marks.keys()) if (!present.has(uri)) this.#marks.delete(uri);
  }

  /** "typical", "irrelevant" or undefined. */
  of(photo) {
    return this.#marks.get(photo.uri);
  }

  toggle(photo, kind) {
    if (this.of(photo) === kind) this.#marks.delete(photo.uri);
    else this.#marks.set(photo.uri, kind);
  }

  get isSaved() {
    return (
      this.#marks.size === this.#saved.size && [...this.#marks].every(([uri, kind]) => this.#saved.get(uri) === kind)
    );
  }

  /** As fields of an answer. */
  get uris() {
    const marked = (kind) => [...this.#marks.keys()].filter((uri) => this.#marks.get(uri) === kind);
    return { typicalUris: marked("typical"), irrelevantUris: marked("irrelevant") };
  }
}
