<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <icon name="onnxsmith"/>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
