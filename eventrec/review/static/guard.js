// Lets a button of the class "changes" act only on what the user has had time to see, and one at a time.
// One of the class "asks" leads to a text field, so it only has to wait while its album is changing.

/** Less than it takes to see something and decide on it, and more than lies between the two presses of a slip. */
const SEEING_MS = 350;

let timer = 0;
let working = Promise.resolve();
let jobs = 0;

const isHeld = () => Boolean(timer || jobs);
const show = () => document.body.toggleAttribute("data-held", isHeld());

export const isWorking = () => jobs > 0;

export const whenIdle = () => working;

/** For when a button has come to mean something else. */
export function holdBriefly() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = 0;
    show();
  }, SEEING_MS);
  show();
}

/** Runs `work` after any earlier work, and holds the buttons until it is over. */
export function holdDuring(work) {
  jobs++;
  show();
  const result = working.then(work).finally(() => {
    jobs--;
    holdBriefly();
  });
  working = result.catch(() => {});
  return result;
}

function refuseClick(event) {
  const isSecondClick = event.detail > 1;
  const isTooEarly = event.target.closest(".changes")
    ? isHeld() || isSecondClick
    : event.target.closest(".asks") && isWorking();
  if (!isTooEarly) return;
  event.stopPropagation();
  holdBriefly(); // for the rest of a word that is being typed
}

document.addEventListener("click", refuseClick, true);
// Enter repeats on a focused button.
document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
