"""Times the review page in Chromium, on the library of the present EVENTREC_HOME: python -m benchmarks.review_page

It skips questions and takes each skip back, so the stored answers end as they began.
"""

import argparse
import json
import statistics

from playwright.sync_api import Page

from tests.review.browsing import chromium, reviewing

# Presses a key, and resolves at the first frame after a new view is there with every picture on the screen decoded.
TIME_KEY = """async (key) => {
  const main = document.querySelector("main"), before = main.firstElementChild, start = performance.now();
  const frame = () => new Promise(requestAnimationFrame);
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (main.firstElementChild === before || main.inert) await frame();
  await frame();
  const view = performance.now() - start;
  const visible = [...main.querySelectorAll("img")].filter((image) => image.getBoundingClientRect().top < innerHeight);
  await Promise.allSettled(visible.map((image) => image.decode()));
  await frame();
  return { view, pictures: performance.now() - start };
}"""


def time_questions(page: Page, count: int, pause: float) -> list[dict[str, float]]:
    timings = []
    try:
        while len(timings) < count and page.locator(".album").count():
            page.wait_for_timeout(1000 * pause)
            timings.append(page.evaluate(TIME_KEY, "s"))
    finally:
        for _ in timings:
            page.evaluate(TIME_KEY, "u")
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
    arguments = parser.parse_args()
    with reviewing("--no-browser", *arguments.paths) as review, chromium() as browser:
        if not review.url:
            raise SystemExit(review.stderr.read())
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(review.url)
        page.wait_for_selector(".album, .state:not(.waiting)", timeout=120_000)
        first = page.evaluate("performance.now()")
        library = [page.evaluate(TIME_KEY, "l") for _ in range(6)]
        page.evaluate(TIME_KEY, "q")
        questions = time_questions(page, arguments.questions, arguments.pause)
        page.get_by_role("button", name="Done").first.click()
        review.wait()
    report = {
        "first_question_ms": round(first),
        "next_question": summary(questions),
        "library_first": summary(library[:1]),
        "library_again": summary(library[1:]),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
