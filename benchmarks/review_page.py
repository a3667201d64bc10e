"""Times the review page in Chromium, on the library of the present EVENTREC_HOME: python -m benchmarks.review_page

It skips questions and takes each skip back, so the stored answers end as they began.
"""

import argparse
import json
import statistics

from playwright.sync_api import Page

from tests.review.browsing import chromium, reviewing
from tests.review.tabs import READY, Tab

# After a key, or else from the start of loading: the time until the first frame with a new view, and until that with
# every picture on the screen decoded.
TIME_VIEW = """async (key) => {
  const main = document.querySelector("main"), start = key ? performance.now() : 0;
  const shown = () => main.querySelector(".album, .library, .state:not(.waiting)"), before = key && shown();
  const frame = () => new Promise(requestAnimationFrame);
  if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (!shown() || shown() === before || main.inert) await frame();
  await frame();
  const view = performance.now() - start;
  const visible = [...main.querySelectorAll("img")].filter((image) => image.getBoundingClientRect().top < innerHeight);
  await Promise.allSettled(visible.map((image) => image.decode()));
  await frame();
  return { view, pictures: performance.now() - start };
}"""
# Scrolls evenly, and counts the frames in which the bottom of the screen lacks its cards or their covers.
SCROLL = """async ([screensPerSecond, seconds]) => {
  const main = document.querySelector("main"), start = performance.now();
  const counts = { frames: 0, without_cards: 0, without_covers: 0 };
  const isAtEnd = () => !main.querySelector(".more") && main.scrollTop + main.clientHeight >= main.scrollHeight - 1;
  while (performance.now() - start < 1000 * seconds && !isAtEnd()) {
    main.scrollTop = (screensPerSecond * main.clientHeight * (performance.now() - start)) / 1000;
    await new Promise(requestAnimationFrame);
    const cover = document.elementFromPoint(400, innerHeight - 10)?.closest(".card")?.querySelector("img");
    counts.frames++;
    counts.without_cards += main.querySelector(".more")?.getBoundingClientRect().top < innerHeight;
    counts.without_covers += cover?.complete === false;
  }
  return { ...counts, cards: main.querySelectorAll(".card").length };
}"""


def time_loading(page: Page, url: str) -> dict[str, float]:
    page.goto("about:blank")
    page.goto(url)
    return page.evaluate(TIME_VIEW, None)


def time_questions(page: Page, count: int, pause: float) -> list[dict[str, float]]:
    timings = []
    try:
        while len(timings) < count and page.locator(".album").count():
            page.wait_for_timeout(1000 * pause)
            page.wait_for_selector(READY)
            timings.append(page.evaluate(TIME_VIEW, "s"))
    finally:
        Tab(page).press(*"u" * len(timings))
    return timings


def summary(timings: list[dict[str, float]]) -> dict[str, float] | None:
    if not timings:
        return None
    complete = [timing["pictures"] for timing in timings]
    return {
        "runs": len(timings),
        "view_median_ms": round(statistics.median(timing["view"] for timing in timings)),
        "with_pictures_median_ms": round(statistics.median(complete)),
        "with_pictures_worst_ms": round(max(complete)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="go through these albums instead of the daemon's questions")
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--pause", type=float, default=1.5, help="seconds spent looking at each question")
    parser.add_argument("--speed", type=float, default=3, help="screens scrolled in a second, for up to 20 seconds")
    arguments = parser.parse_args()
    with chromium() as browser, reviewing("--no-browser", *arguments.paths) as review:
        if not review.url:
            raise SystemExit(review.stderr.read())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        timeline = [time_loading(page, f"{review.url}#library") for _ in range(6)]
        report = {
            "timeline_first": summary(timeline[:1]),
            "timeline_again": summary(timeline[1:]),
            "scrolling": page.evaluate(SCROLL, [arguments.speed, 20]),
            "first_question": summary([time_loading(page, review.url)]),
            "next_question": summary(time_questions(page, arguments.questions, arguments.pause)),
        }
        Tab(page).click("#done")
        review.wait()
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
