"""Sidecars written per second by one process: python benchmarks/sidecars.py PHOTO [--count N] [--folder DIR]"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

from eventrec.photos.kinds import is_sidecar
from eventrec.xmp.naming import NAMINGS, plan_sidecars
from eventrec.xmp.record import Stamp
from eventrec.xmp.sidecar import write_stamp

WEDDING, SKIING = Stamp(("Auto Events|Wedding",)), Stamp(("Auto Events|Skiing",))
JOBS = (("create", WEDDING), ("repeat", WEDDING), ("change", SKIING), ("undo", None))


def tag_folder(folder: str, stamp: Stamp | None) -> int:
    names = os.listdir(folder)
    plans = plan_sidecars([name for name in names if not is_sidecar(name)], [*filter(is_sidecar, names)], NAMINGS[0])
    return sum(write_stamp(os.path.join(folder, name), plan, stamp).changed for name, plan in plans.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--folder", help="a folder on the disk to measure")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        first = shutil.copyfile(arguments.photo, Path(folder, f"0{arguments.photo.suffix}"))
        for number in range(1, arguments.count):
            os.link(first, first.with_stem(str(number)))
        for job, stamp in JOBS:
            wall, cpu = time.perf_counter(), time.process_time()
            written = tag_folder(folder, stamp)
            rate, cost = arguments.count / (time.perf_counter() - wall), (time.process_time() - cpu) / arguments.count
            print(f"{job:7} {written:6} written {rate:7.0f} a second {cost * 1000:6.2f} ms of CPU each")


if __name__ == "__main__":
    main()
