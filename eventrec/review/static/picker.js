// A dialog with a type-ahead list.

import { dialog } from "./dialogs.js";
import { el, fill } from "./dom.js";

const MOST_SHOWN = 100;

export const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}'’.]/gu, "")
    .toLowerCase();

/** Whole matches first, then those at the start, at the start of a word, and anywhere. */
export function matching(options, typed) {
  const text = folded(typed);
  const words = text.split(/\s+/);
  const rank = (label) => [label === text, label.startsWith(text), label.includes(` ${text}`), true].indexOf(true);
  return options
    .filter(({ label, detail = "", also = "" }) =>
      words.every((word) => folded(`${label} ${detail} ${also}`).includes(word)),
    )
    .sort((a, b) => rank(folded(a.label)) - rank(folded(b.label)));
}

/**
 * Resolves to the chosen option's value. `optionsFor(typed)` is an async generator of ever better lists of
 * {label, value, detail, picture}. Enter chooses nothing until something is typed or an arrow is pressed.
 */
export function pick(title, placeholder, optionsFor) {
  return dialog(title, (close) => {
    const list = el("ul.options", { id: "options", role: "listbox", "aria-label": title });
    const input = el("input", {
      placeholder,
      autofocus: "",
      autocomplete: "off",
      maxlength: 200,
      role: "combobox",
      "aria-label": placeholder,
      "aria-controls": "options",
      "aria-expanded": "true",
      oninput: () => (loading = load()),
      onkeydown,
    });
    let shown = [];
    let active = -1;
    let turn = 0;
    let loading = load();

    async function load() {
      const [mine, typed] = [++turn, input.value.trim()];
      list.ariaBusy = "true";
      try {
        for await (const options of optionsFor(typed)) {
          if (mine !== turn) return;
          show(options.slice(0, MOST_SHOWN), typed ? "Nothing matches." : "");
          if (typed && shown.length) activate(0);
        }
      } catch (error) {
        if (mine === turn) show([], error.message);
      }
      if (mine === turn) list.ariaBusy = null;
    }

    function show(options, otherwise) {
      [shown, active] = [options, -1];
      input.removeAttribute("aria-activedescendant");
      const row = ({ label, value, detail, picture }, index) =>
        el(
          "li",
          { id: `option-${index}`, role: "option", onclick: (event) => event.detail < 2 && close(value) },
          picture?.(),
          el("span", {}, label, detail && el("small", {}, detail)),
        );
      fill(list, shown.length ? shown.map(row) : otherwise && el("li.muted", { role: "presentation" }, otherwise));
    }

    async function onkeydown(event) {
      if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
      event.preventDefault();
      await loading;
      if (event.key === "Enter") return shown[active] && close(shown[active].value);
      const next = event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) - 1;
      if (shown.length) activate((next + shown.length) % shown.length);
    }

    function activate(index) {
      active = index;
      [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === index));
      input.setAttribute("aria-activedescendant", `option-${index}`);
      list.children[index].scrollIntoView({ block: "nearest" });
    }

    return [input, list];
  });
}
