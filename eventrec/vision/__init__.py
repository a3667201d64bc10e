"""Turns pixels and text into embeddings."""

import os

# These libraries report usage when they are imported, so the switches are set before any module here can import one.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
