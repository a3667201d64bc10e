// Warnings under the top bar. Each has a topic, and stays until its cause is gone or it is dismissed.

import { button, el, icon } from "./dom.js";

const shown = new Map();

/** Without a text, the topic's warning is withdrawn. One that was dismissed returns only if it has changed. */
export function notice(topic, text, ...details) {
  const dismiss = button("Dismiss", null, () => element.remove(), ".quiet");
  const element = el("div.notice", {}, icon("warning"), el("div", {}, el("p", {}, text), details), dismiss);
  if (text && shown.get(topic)?.textContent === element.textContent) return;
  shown.get(topic)?.remove();
  shown.delete(topic);
  if (text) document.querySelector("#notices").append(shown.set(topic, element).get(topic));
}

/** Resolves to whether `work` went well. If not, says why, until something else goes well. */
export async function attempt(work) {
  notice("request");
  try {
    await work();
    return true;
  } catch (error) {
    notice("request", error.message);
    return false;
  }
}
