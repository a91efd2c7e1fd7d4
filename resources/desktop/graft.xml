<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="text/x-onnx">
    <comment>ONNX model as text</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.onnxtxt"/>
  </mime-type>
  <mime-type type="text/x-graft">
    <comment>Graft rules</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.graft"/>
  </mime-type>
</mime-info>
