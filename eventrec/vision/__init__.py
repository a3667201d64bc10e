"""Turns pixels and text into embeddings."""

import os

# These libraries report usage when they are imported, so the switches are set before any module here can import one.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# OpenVINO and oneDNN each have a cap on the instruction set, and models fail to compile when only oneDNN's is set.
if "ONEDNN_MAX_CPU_ISA" in os.environ:
    os.environ.setdefault("OV_CPU_MAX_ISA", os.environ["ONEDNN_MAX_CPU_ISA"])
