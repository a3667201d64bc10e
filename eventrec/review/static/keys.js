// The keyboard. A key presses the button that shows it, so whatever it does can be seen. Arrows move within a grid.

import { isInSight } from "./dom.js";
import { holdBriefly } from "./guard.js";

/** "A", "Shift+D", "?" or "Escape"; null for a key that belongs to the browser or to a text field. */
function keyOf(event) {
  if (event.isComposing || event.target.matches("input, select, textarea")) return null;
  if ((event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z") return "U";
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (/^[a-z]$/i.test(event.key)) return (event.shiftKey ? "Shift+" : "") + event.key.toUpperCase();
  // By position where the layout has other letters, or needs Shift for its digits.
  if (/^Digit[0-3]$/.test(event.code)) return event.code.at(-1);
  if (/^Key/.test(event.code) && /^\p{L}$/u.test(event.key)) return event.code.at(-1);
  return event.key;
}

/** `commands` holds the keys that have no button within `scope`. Only arrows repeat when held. */
export function runKey(event, scope, commands = {}) {
  const key = keyOf(event);
  const hasKey = (each) => each.getAttribute("aria-keyshortcuts") === key && !each.closest("[inert], [hidden]");
  const target = [...scope.querySelectorAll("[aria-keyshortcuts]")].find(hasKey);
  const command = target ? () => press(target) : Object.hasOwn(commands, key) && commands[key];
  if (!command && /^(Shift\+)?.$/.test(key)) holdBriefly(); // a word is being typed outside any field
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) command();
}

function press(target) {
  if (target.matches(".changes") && !isInSight(target)) target.scrollIntoView({ block: "center" });
  else target.click();
}

/** Commands that move the focus among the cards and photos in `scope`. */
export function arrows(scope) {
  function move(step, vertical) {
    const all = [...scope.querySelectorAll(".card, .look")];
    const from = all.findIndex((item) => item.parentElement.contains(document.activeElement));
    const to = from < 0 ? (all.find(isInSight) ?? all[0]) : vertical ? inNextRow(all, from, step) : all[from + step];
    to?.focus();
  }
  return {
    ArrowLeft: () => move(-1, false),
    ArrowRight: () => move(1, false),
    ArrowUp: () => move(-1, true),
    ArrowDown: () => move(1, true),
  };
}

function inNextRow(all, from, step) {
  const here = all[from].getBoundingClientRect();
  const distance = (box) => Math.abs(box.left + box.right - here.left - here.right);
  let best;
  for (let index = from + step; all[index]; index += step) {
    const box = all[index].getBoundingClientRect();
    if (Math.abs(box.top - here.top) < 8) continue;
    if (best && Math.abs(box.top - best.box.top) >= 8) break;
    if (!best || distance(box) < distance(best.box)) best = { box, index };
  }
  return all[best?.index];
}
