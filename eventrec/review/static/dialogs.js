// Modal dialogs. Escape, Back and a click beside one all close it.

import { button, el, fill } from "./dom.js";
import { openLayer } from "./router.js";

/**
 * Shows what `build(close, box)` returns, and resolves to the value passed to `close`.
 * It stays until its entry has left the history, so that no key in between reaches the view.
 */
export function dialog(title, build, style = "") {
  return new Promise((resolve) => {
    const box = el(`dialog${style}`, { "aria-label": title });
    let result;
    const leave = openLayer(() => {
      box.close();
      box.remove();
      resolve(result);
    });
    function close(value) {
      result ??= value;
      leave();
    }
    box.addEventListener("cancel", (event) => {
      event.preventDefault();
      close();
    });
    box.addEventListener("close", () => close());
    box.addEventListener("mousedown", (event) => event.target === box && close());
    const head = el(
      "header",
      {},
      el("h2", {}, title),
      button("Close", "Escape", () => close(), ".quiet"),
    );
    document.body.append(fill(box, el("div", {}, head, build(close, box))));
    box.showModal();
  });
}
