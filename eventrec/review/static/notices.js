// Things that went wrong. They stay until dismissed.

import { button, el, icon } from "./dom.js";
import { count, pathOf } from "./format.js";

const shown = new Map();

export function notice(text, ...details) {
  withdraw(text);
  const dismiss = button("Dismiss", null, () => withdraw(text), ".quiet");
  shown.set(text, el("div.notice", {}, icon("warning"), el("div", {}, el("p", {}, text), details), dismiss));
  document.querySelector("#notices").append(shown.get(text));
}

export function withdraw(text) {
  shown.get(text)?.remove();
  shown.delete(text);
}

export const problemList = (problems) =>
  el(
    "ul.problems",
    { tabindex: 0 },
    problems.map(({ uri, reason }) => el("li", {}, el("code", {}, pathOf(uri)), el("span", {}, reason))),
  );

export function noticeProblems(subject, problems) {
  const text = `${subject}: the answer is saved, but ${count(problems.length, "sidecar")} could not be updated.`;
  if (problems.length) notice(text, problemList(problems));
}
