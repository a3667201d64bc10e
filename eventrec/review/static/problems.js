// What keeps photos from being read or tagged: the daemon's warnings, its list of files, and unwritten answers.

import { post, rpc } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, el, fill, icon } from "./dom.js";
import { count, pathOf } from "./format.js";
import { notice } from "./notices.js";

const MOST_LISTED = 200;

let unwritten = [];
let circumstances;

export const hasUnwritten = () => unwritten.length > 0;

export const problemList = (problems) =>
  el(
    "ul.problems",
    { tabindex: 0 },
    problems.map(({ uri, reason }) => el("li", {}, el("code", {}, pathOf(uri)), el("span", {}, reason))),
  );

export function showUnwritten(problems) {
  unwritten = problems;
  const text = hasUnwritten() && "Your answers are kept, but these tags are not written yet.";
  notice("unwritten", text, problemList(problems), button("Try again", null, retryUnwritten));
}

export async function retryUnwritten() {
  if (hasUnwritten()) showUnwritten(await post("retry").catch(() => unwritten));
}

export function showWarnings(status) {
  notice("connection", status.error);
  if (status.error) return;
  const offline = status.roots.filter((root) => !root.online).map((root) => pathOf(root.uri));
  const warnings = [...status.notices, ...offline.map((path) => `${path} is offline. Connect it to see its photos.`)];
  notice("daemon", warnings[0], ...warnings.slice(1).map((text) => el("p", {}, text)));
  showUnwritten(status.problems);
  const before = circumstances;
  circumstances = [status.unwritten, warnings].join();
  if (before && circumstances !== before) retryUnwritten();
}

export async function showProblemCount() {
  const { problems, nextPageToken } = await rpc("ListProblems", { page: { size: MOST_LISTED } });
  const opener = document.querySelector("#problems");
  opener.hidden = !problems.length;
  opener.onclick = () => dialog("Files that could not be read or tagged", () => problemList(problems), ".wide");
  fill(opener, icon("warning"), count(problems.length, "problem"), nextPageToken && " or more");
}
