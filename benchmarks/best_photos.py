"""Mixes spoilt photos into real albums, and counts those that are among the best ten while a good one is left.

    python benchmarks/best_photos.py DATA [--cache FILE.npz] [--sheets FOLDER]

DATA holds albums/. The limits in quality.py were set on the albums with odd numbers.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from places import table
from search import embed_albums

from eventrec.arrays import unit
from eventrec.recognition.bursts import find_bursts
from eventrec.recognition.catalogue import load_catalogue
from eventrec.recognition.prompts import Prompts
from eventrec.sharing.best import choose_best
from eventrec.sharing.quality import quality_of
from eventrec.vision.network import open_network
from eventrec.vision.pixels import load_pixels
from tests.sharing import spoiling

SPOILERS = (spoiling.blurred, spoiling.shaken, spoiling.dark, spoiling.duplicate, spoiling.screenshot)
REAL_SCREENSHOTS = "a31"
TILE = 120


def spoil(originals, screenshots, folder, random):
    """Rows of path, fault and original. Blur and darkness replace their original, so no better twin hides them."""
    rows = [(path, "", number) for number, path in enumerate(originals)]
    for spoiler, number in zip(SPOILERS, random.permutation(len(originals)), strict=False):
        path = folder / f"{originals[0].parent.name}-{spoiler.__name__}.jpg"
        spoiler(Image.open(originals[number]).convert("RGB"), random).save(path, quality=85)
        if spoiler not in (spoiling.duplicate, spoiling.screenshot):
            rows.remove((originals[number], "", number))
        rows.append((path, spoiler.__name__, number))
    return [*rows, (screenshots[random.integers(len(screenshots))], "screenshot", 0)]


def wrong_picks(picks, rows, embeddings, times):
    """A good photo is left if it is neither picked nor in the burst of a pick."""
    for place, pick in enumerate(picks):
        earlier = picks[:place]
        good = [row for row, (_, fault, _) in enumerate(rows) if not fault and row not in earlier]
        left = [row for row in good if find_bursts(embeddings[[*earlier, row]], times[[*earlier, row]])[-1] == place]
        twins = [rows[row][1] for row in (*earlier, pick) if rows[row][2] == rows[pick][2]]
        if {"", "duplicate"} <= set(twins) and rows[pick][1] in ("", "duplicate"):
            yield "duplicate"
        elif left and rows[pick][1] not in ("", "duplicate"):
            yield rows[pick][1]


def contact_sheet(albums):
    """Each album's picks, then a gap, then what was passed over."""
    sheet = Image.new("RGB", (TILE * 17, TILE * len(albums)))
    for line, (rows, picks) in enumerate(albums):
        rest = [row for row in range(len(rows)) if row not in picks]
        for column, row in [*enumerate(picks), *enumerate(rest[:7], 10)]:
            corner = column * TILE + 12 * (column >= 10), line * TILE
            sheet.paste(ImageOps.fit(Image.open(rows[row][0]), (TILE - 3, TILE - 3)), corner)
            ImageDraw.Draw(sheet).text(corner, rows[row][1], "red", font_size=20)
    return sheet


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--sheets", type=Path)
    options, network, catalogue = parser.parse_args(), open_network(), load_catalogue()
    stored, prompts = embed_albums(options.data, network, options.cache), Prompts(catalogue, network.space)
    screenshots = sorted((options.data / "albums" / REAL_SCREENSHOTS).glob("*.jpg"))
    random, shown, seconds = np.random.default_rng(1), [], []
    mixed, wrong = Counter(), {"tuned": Counter(), "set aside": Counter()}
    with tempfile.TemporaryDirectory() as folder:
        for label in table(options.data / "albums" / "labels.tsv"):
            name, event = label["album"], label["events"].split(";")[0]
            originals = sorted((options.data / "albums" / name).glob("*.jpg"))
            if event == "none" or len(originals) < 8:
                continue
            rows = spoil(originals, screenshots, Path(folder), random)
            added = network.embed([load_pixels(path, network.backbone) for path, fault, _ in rows if fault])
            embeddings = unit(np.vstack([stored[name][[number for _, fault, number in rows if not fault]], added]))
            times = np.array([600.0 * number + 2 * (fault == "duplicate") for _, fault, number in rows])
            relevance = prompts.shares(embeddings)[:, catalogue.columns[event]]
            started = time.process_time()
            qualities = [quality_of(str(path)) for path, _, _ in rows]
            picks = choose_best(10, embeddings, times, relevance, qualities, [0] * len(rows))
            seconds.append((time.process_time() - started) / len(rows))
            part = "tuned" if int(name[1:]) % 2 else "set aside"
            mixed[part] += len(added)
            wrong[part].update(faults := list(wrong_picks(picks, rows, embeddings, times)))
            if faults:
                print(name, *faults)
            shown.append((rows, picks))
        for start in range(0, len(shown), 12) if options.sheets else ():
            contact_sheet(shown[start : start + 12]).save(options.sheets / f"best-{start // 12}.png")
    for part, faults in wrong.items():
        print(f"{part}: {faults.total()} of {mixed[part]} spoilt photos picked too early", dict(faults))
    print(f"{len(shown)} albums. Measuring and choosing: {np.mean(seconds) * 1000:.1f} ms a photo")


if __name__ == "__main__":
    main()
