<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/gst-clfilters">
    <file>addressing.clh</file>
    <file>area.cl</file>
    <file>bilateral.cl</file>
    <file>bilateral_block.clh</file>
    <file>bilateral_rows.clh</file>
    <file>colour.clh</file>
    <file>convert.cl</file>
    <file>frame_reader.clh</file>
    <file>frame_writer.clh</file>
    <file>frames.clh</file>
    <file>grade.cl</file>
    <file>halve.cl</file>
    <file>lanes.clh</file>
    <file>look.clh</file>
    <file>lookup.cl</file>
    <file>plane.clh</file>
    <file>pyrdown.cl</file>
    <file>reader.clh</file>
    <file>sums.clh</file>
    <file>window.clh</file>
    <file>writer.clh</file>
  </gresource>
</gresources>
