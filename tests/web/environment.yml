# What ./dev web needs, besides Chromium and its driver.
name: onnxsmith-web
channels:
  - conda-forge
  - nodefaults
dependencies:
  - biome=2.4
  - python=3.11
  - onnx=1.22
  - selenium
