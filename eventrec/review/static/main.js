// Puts the page together.

import { allWritten, answerCount, undo } from "./answers.js";
import { post } from "./api.js";
import { QuestionQueue } from "./queue.js";
import { showKeys } from "./dialogs.js";
import { state } from "./dom.js";
import { loadEvents } from "./events.js";
import { count } from "./format.js";
import { runKey } from "./keys.js";
import { backToLibrary, libraryView, search } from "./library.js";
import { notice } from "./notices.js";
import { openedView } from "./opened.js";
import { questionsView } from "./questions.js";
import { currentView, go, present, render, startRouter } from "./router.js";
import { library, stopFollowing } from "./status.js";

let queue;
let finished = false;

async function theQueue() {
  if (!queue) {
    const [chosen] = await Promise.all([post("chosen"), loadEvents()]);
    queue ??= new QuestionQueue(chosen);
  }
  return queue;
}

function done() {
  present(async () => {
    await allWritten();
    await post("done");
    stopFollowing();
    finished = true;
    document.body.classList.add("finished");
    const saved = answerCount() ? `${count(answerCount(), "answer")} saved. ` : "";
    return { element: state("check", "All done", `${saved}You can close this tab.`) };
  });
}

const ANYWHERE = { q: () => go("questions"), l: backToLibrary, u: undo, "/": search, "?": showKeys, "Shift+d": done };

document.addEventListener("keydown", (event) => {
  if (!finished && !document.querySelector("dialog")) runKey(event, { ...ANYWHERE, ...currentView().keys });
});
// The second click of a double click would land on the next album's answers.
const isSecondClick = (event) => event.detail > 1 && event.target.closest(".answers");
document.addEventListener("click", (event) => isSecondClick(event) && event.stopPropagation(), true);
document.querySelector("#help").addEventListener("click", showKeys);
document.querySelector("#done").addEventListener("click", done);
addEventListener("unhandledrejection", ({ reason }) => finished || notice(reason.message));
library.addEventListener("change", () => {
  if (currentView().isLive) render({ quietly: true });
  else currentView().changed?.();
});

startRouter({
  questions: async () => questionsView(await theQueue(), done),
  library: libraryView,
  album: async (query) => openedView(query, await theQueue()),
});
