// The list of keys.

import { dialog } from "./dialogs.js";
import { el, kbd } from "./dom.js";

const KEYS = {
  Album: [
    ["1 2 3", "One of the guesses"],
    ["E", "Another event"],
    ["N", "A new event"],
    ["0", "No event"],
    ["S", "Skip"],
    ["R", "Rename"],
    ["B", "Split"],
    ["J", "Join"],
    ["U", "Undo"],
  ],
  Photos: [
    ["← ↑ ↓ →", "Move between them"],
    ["Enter", "Look closer"],
    ["A", "All, or the most telling"],
    ["P", "The best"],
    ["X", "Select"],
    ["M", "Move the selected"],
    ["Del", "Take them out"],
    ["T", "Typical of the event"],
    ["I", "Do not learn from it"],
  ],
  Anywhere: [
    ["Q", "Questions"],
    ["L", "Library"],
    ["/", "Search"],
    ["Esc", "Cancel, or back"],
    ["Shift D Enter", "Done"],
  ],
};

export function showKeys() {
  const row = ([keys, meaning]) => el("li", {}, meaning, el("span", { "aria-label": keys }, keys.split(" ").map(kbd)));
  const group = ([name, rows]) => el("section", {}, el("h3", {}, name), el("ul", {}, rows.map(row)));
  return dialog("Keys", () => el("div.key-list", {}, Object.entries(KEYS).map(group)), ".wide");
}
