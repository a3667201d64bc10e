// Lets a button of the class "changes" act only on what the user has had time to see, and one at a time.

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
  if (event.target.closest(".changes") && (isHeld() || isSecondClick)) event.stopPropagation();
}

document.addEventListener("click", refuseClick, true);
// Enter repeats on a focused button.
document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
