"""Real videos, made with ffmpeg."""

import shutil
import subprocess

import pytest


def make_video(path, *metadata):
    """A second of picture and sound, with these "key=value" items."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    sources = ["-f", "lavfi", "-i", "testsrc=duration=1:size=64x48:rate=30000/1001", "-f", "lavfi", "-i", "sine=d=1"]
    items = [part for item in ("creation_time=2022-06-11T13:20:00Z", *metadata) for part in ("-metadata", item)]
    coding = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-colorspace", "bt709"]
    subprocess.run(["ffmpeg", "-v", "error", *sources, *items, *coding, path], check=True)
    return path
