// Modal dialogs: a type-ahead list, the new event's form, and the list of keys.

import { button, el, fill, kbd } from "./dom.js";
import { addEvent, offeredEvents } from "./events.js";

/** Shows what `build(close)` returns, and resolves to the value passed to `close`; undefined on Escape. */
export function dialog(title, build, style = "") {
  return new Promise((resolve) => {
    const box = el(`dialog${style}`, { "aria-label": title });
    const close = (value) => {
      box.close();
      box.remove();
      resolve(value);
    };
    box.addEventListener("cancel", () => close()); // "close" comes late, and the next key would be lost
    box.addEventListener("close", () => close());
    box.addEventListener("mousedown", (event) => event.target === box && close());
    const head = el("header", {}, el("h2", {}, title), button("Close", "Esc", () => close(), ".quiet"));
    document.body.append(fill(box, el("div", {}, head, build(close, box))));
    box.showModal();
  });
}

const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’.]/gu, "").toLowerCase();

/** Whole matches first, then those at the start, at the start of a word, and anywhere. */
function matching(options, typed) {
  const text = folded(typed);
  const words = text.split(/\s+/);
  const rank = (label) => [label === text, label.startsWith(text), label.includes(` ${text}`), true].indexOf(true);
  return options
    .filter(({ label, detail = "" }) => words.every((word) => folded(`${label} ${detail}`).includes(word)))
    .sort((a, b) => rank(folded(a.label)) - rank(folded(b.label)));
}

/** Options are {label, value, detail, picture}. `another(typed)` may offer one more, at the end. */
export function pick(title, placeholder, options, another = () => null) {
  return dialog(title, (close) => {
    const list = el("ul.options", { id: "options", role: "listbox", "aria-label": title });
    const input = el("input", {
      placeholder,
      autofocus: "",
      autocomplete: "off",
      role: "combobox",
      "aria-label": placeholder,
      "aria-controls": "options",
      "aria-expanded": "true",
      oninput: filter,
      onkeydown(event) {
        if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
        event.preventDefault();
        if (!shown.length) return;
        if (event.key === "Enter") close(shown[active].value);
        else activate((active + (event.key === "ArrowDown" ? 1 : shown.length - 1)) % shown.length);
      },
    });
    let shown, active;

    function filter() {
      const typed = input.value.trim();
      const taken = options.some(({ label }) => folded(label) === folded(typed));
      shown = [...matching(options, typed).slice(0, 100), typed && !taken && another(typed)].filter(Boolean);
      const rows = shown.map(({ label, value, detail, picture }, index) =>
        el(
          "li",
          { id: `option-${index}`, role: "option", onclick: () => close(value) },
          picture?.(),
          el("span", {}, label, detail && el("small", {}, detail)),
        ),
      );
      fill(list, rows.length ? rows : el("li.muted", { role: "presentation" }, "Nothing matches."));
      if (rows.length) activate(0);
    }

    function activate(index) {
      active = index;
      [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === index));
      input.setAttribute("aria-activedescendant", `option-${index}`);
      list.children[index].scrollIntoView({ block: "nearest" });
    }

    filter();
    return [input, list];
  });
}

/** Resolves to an event's id. */
export async function chooseEvent() {
  const options = offeredEvents().map(({ id, name }) => ({ label: name, value: { id } }));
  const create = (name) => ({ label: `New event “${name}”…`, value: { name } });
  const chosen = await pick("Which event is it?", "Type an event", options, create);
  return chosen?.name ? createEvent(chosen.name) : chosen?.id;
}

/** Resolves to the new event's id. */
export function createEvent(suggested = "") {
  return dialog("A new event", (close) => {
    const name = el("input", { value: suggested, required: "", autofocus: "", placeholder: "First day of school" });
    const description = el("input", { placeholder: "Children with satchels in front of a school" });
    const complaint = el("p.complaint", { role: "alert" });
    const submit = el("button.primary", {}, "Add and answer");
    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      try {
        close((await addEvent(name.value.trim(), description.value.trim())).id);
      } catch (error) {
        complaint.textContent = error.message;
        submit.disabled = false;
      }
    }
    return el(
      "form",
      { onsubmit, autocomplete: "off" },
      el("label", {}, "Name", name),
      el("label", {}, "What its photos show ", el("small", {}, "optional, in any language"), description),
      complaint,
      submit,
    );
  });
}

const KEYS = {
  Answer: [
    ["1 2 3", "One of the guesses"],
    ["E", "Another event"],
    ["N", "A new event"],
    ["0", "No event"],
    ["S", "Skip"],
    ["U", "Undo"],
  ],
  Photos: [
    ["← ↑ ↓ →", "Move between them"],
    ["Enter", "Look closer"],
    ["T", "Typical of the event"],
    ["I", "Irrelevant to it"],
    ["A", "All, or the most telling"],
    ["B", "Split before this one"],
    ["J", "Join with another album"],
  ],
  Anywhere: [
    ["Q", "Questions"],
    ["L", "Library"],
    ["/", "Search"],
    ["Esc", "Back"],
    ["Shift D", "Done"],
  ],
};

export function showKeys() {
  const row = ([keys, meaning]) => el("li", {}, meaning, el("span", { "aria-label": keys }, keys.split(" ").map(kbd)));
  const group = ([name, rows]) => el("section", {}, el("h3", {}, name), el("ul", {}, rows.map(row)));
  return dialog("Keys", () => el("div.key-list", {}, Object.entries(KEYS).map(group)), ".wide");
}
