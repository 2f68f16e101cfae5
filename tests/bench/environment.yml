# The peers that ./dev bench measures against, besides Python's onnx. ./dev schemas uses it too.
name: onnxsmith-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - graphviz
  - python=3.11
  - onnxruntime=1.24=*cpu*
  - onnx=1.22
  - onnxslim
