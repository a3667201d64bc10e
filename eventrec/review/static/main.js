// Puts the page together.

import { showActivity } from "./activity.js";
import { allWritten, answerCount, showLastAnswer } from "./answers.js";
import { post } from "./api.js";
import { state } from "./dom.js";
import { count } from "./format.js";
import { whenIdle } from "./guard.js";
import { showKeys } from "./help.js";
import { arrows, runKey } from "./keys.js";
import { libraryView } from "./library.js";
import { notice } from "./notices.js";
import { albumView, tripView } from "./opened.js";
import { retryPictures } from "./pictures.js";
import { problemList, retryUnwritten, showProblemCount, showWarnings } from "./problems.js";
import { questionsView } from "./questions.js";
import { currentView, here, present, refresh, refreshIfDue, screen, startRouter, stopRouter } from "./router.js";
import { focusSearch, searchView, showSearchText, startSearchField } from "./search.js";
import { daemon, startFollowing, stopFollowing } from "./status.js";

const running = new AbortController();
const on = (target, type, listener) => target.addEventListener(type, listener, { signal: running.signal });
const doneButton = document.querySelector("#done");
let isEnding = false;

async function done() {
  if (isEnding) return;
  isEnding = true;
  await whenIdle(); // an answer that is under way still has a view to show
  await present(async () => {
    await allWritten();
    const problems = await post("retry");
    await post("done");
    running.abort();
    stopFollowing();
    stopRouter();
    document.body.classList.add("finished");
    const saved = answerCount() ? `${count(answerCount(), "answer")} saved. ` : "";
    if (!problems.length)
      return { element: state("check", "All done", `${saved}You can close this tab.`), title: "All done" };
    const title = "Some tags are not written yet";
    const text = `${saved}eventrec writes the tags once it can. You can close this tab.`;
    return { element: state("warning", title, text, problemList(problems)), title };
  });
  isEnding = false;
}

// Shift+D only leads to the button, since a capital D is easily typed by mistake.
const ANYWHERE = { ...arrows(document.querySelector("main")), "/": focusSearch, "Shift+D": () => doneButton.focus() };

function showWhereWeAre() {
  const isAsking = here().name === "questions";
  document.querySelector("#to-questions").ariaCurrent = isAsking ? "page" : null;
  document.querySelector("#to-library").ariaCurrent = isAsking ? null : "page";
  showSearchText();
  showLastAnswer();
}

async function onStatus({ detail: status }) {
  showWarnings(status);
  if (status.error) return;
  showActivity(status);
  showLastAnswer();
  refreshIfDue();
  if (await retryPictures()) await retryUnwritten();
}

const countProblems = () => showProblemCount().catch(() => {}); // the status says why

on(document, "keydown", (event) => {
  const viewKeys = document.querySelector("main").inert ? {} : currentView().keys;
  if (!document.querySelector("dialog")) runKey(event, document, { ...ANYWHERE, ...viewKeys });
});
on(document.querySelector("#help"), "click", showKeys);
on(doneButton, "click", done);
on(window, "unhandledrejection", ({ reason }) => notice("request", reason.message));
on(window, "focus", retryUnwritten); // the user may have mended something in another window
on(document, "visibilitychange", refreshIfDue);
on(screen, "shown", showWhereWeAre);
on(daemon, "status", onStatus);
on(daemon, "change", refresh);
on(daemon, "change", countProblems);

startFollowing();
startSearchField();
countProblems();
startRouter({
  questions: (query) => questionsView(query, done),
  library: libraryView,
  search: searchView,
  album: albumView,
  trip: tripView,
});
