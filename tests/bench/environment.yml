# The peers that ./dev bench measures against, besides Python's onnx.
name: onnxsmith-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - graphviz
  - python=3.11
  - onnx=1.22
  - onnxslim
  - selenium
  - pip
  - pip:
      - netron
      - onnxruntime==1.32.0
