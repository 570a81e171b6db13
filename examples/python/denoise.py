#!/usr/bin/python3
"""Denoises and brightens frames that a Python program makes and takes back."""

import random
import statistics
import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

WIDTH, HEIGHT = 320, 240


def noisy_frame() -> bytes:
    return bytes(random.randint(44, 84) for _ in range(WIDTH * HEIGHT))


def describe(frame: bytes) -> str:
    return f"level {statistics.fmean(frame):.0f}, noise {statistics.pstdev(frame):.0f}"


def filter_frame(pipeline: Gst.Pipeline, frame: bytes) -> bytes:
    pipeline.get_by_name("source").emit("push-buffer", Gst.Buffer.new_wrapped(frame))
    while not (sample := pipeline.get_by_name("sink").emit("try-pull-sample", Gst.SECOND)):
        if message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(message.parse_error()[0].message)
    buffer = sample.get_buffer()
    return bytes(buffer.extract_dup(0, buffer.get_size()))


def main() -> None:
    Gst.init(None)
    random.seed(1)
    pipeline = Gst.parse_launch(
        f"appsrc name=source caps=video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT}"
        " ! clbilateral diameter=9 sigma-color=60 ! cllut name=grade"
        " ! appsink name=sink sync=false"
    )
    grade = pipeline.get_by_name("grade")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        for lift in (0, 50):
            # Settings can change at any time, and apply from the next frame.
            grade.set_property("table", Gst.ValueArray([min(i + lift, 255) for i in range(256)]))
            frame = noisy_frame()
            print(describe(frame), "->", describe(filter_frame(pipeline, frame)))
        print("on", grade.get_property("device-name"))
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
