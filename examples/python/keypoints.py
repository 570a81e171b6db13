#!/usr/bin/python3
"""Runs two pipelines on one OpenCL context, and reads the keypoints that clsift attaches."""

import struct
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstCL", "1.0")
from gi.repository import Gst, GstCL  # noqa: E402

# GstCLKeypoint: x, y, sigma, angle and response.
KEYPOINT = struct.Struct("5f")
BALL = "videotestsrc pattern=ball ! video/x-raw,format=GRAY8,width=320,height=240"


def pull_first_frame(filters: str, context: GstCL.Context) -> Gst.Buffer:
    pipeline = Gst.parse_launch(
        f"{BALL} ! {filters} ! video/x-raw(memory:CLMemory) ! appsink name=sink"
    )
    pipeline.set_context(context.to_gst_context())
    pipeline.set_state(Gst.State.PAUSED)
    try:
        while not (sample := pipeline.get_by_name("sink").emit("try-pull-preroll", Gst.SECOND)):
            if message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(message.parse_error()[0].message)
        return sample.get_buffer()
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    Gst.init(None)
    context = GstCL.Context.new(None)
    print("on", context.get_device_name())
    # Positions follow the picture through the scaler.
    for filters in ("clsift", "clsift ! clfedresize"):
        frame = pull_first_frame(filters, context)
        is_shared = GstCL.memory_get_context(frame.peek_memory(0)) is context
        _, keypoints, descriptors = GstCL.buffer_get_cl_keypoint_meta(frame).read()
        x, y, *_ = KEYPOINT.unpack_from(keypoints.get_data())
        print(
            f"{filters}: {descriptors.get_size() // GstCL.DESCRIPTOR_SIZE} keypoints,"
            f" the strongest at ({x:.0f}, {y:.0f}); shared context: {is_shared}"
        )


if __name__ == "__main__":
    main()
