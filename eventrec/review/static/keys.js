// The keyboard: single-key commands, and arrows within a grid.

/** "a", "Shift+d", "?" or "Escape"; null for a key that belongs to the browser or to a text field. */
export function keyOf(event) {
  if (event.isComposing || event.target.matches("input, select, textarea")) return null;
  if ((event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z") return "u";
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (/^[a-z]$/i.test(event.key)) return (event.shiftKey ? "Shift+" : "") + event.key.toLowerCase();
  // By position where the layout has other letters, or needs Shift for its digits.
  if (/^Digit[0-3]$/.test(event.code)) return event.code.at(-1);
  if (/^Key/.test(event.code) && /^\p{L}$/u.test(event.key)) return event.code.at(-1).toLowerCase();
  return event.key;
}

/** A held key must not answer for one album after another, so only arrows repeat. */
export function runKey(event, commands) {
  const key = keyOf(event);
  if (!Object.hasOwn(commands, key)) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) commands[key]();
}

/** Commands that move the focus among the elements that `items` returns. */
export function arrows(items) {
  function move(step, vertical) {
    const all = [...items()];
    const from = all.findIndex((item) => item.parentElement.contains(document.activeElement));
    const to = from < 0 ? all[0] : vertical ? inNextRow(all, from, step) : all[from + step];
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
