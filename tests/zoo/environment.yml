# What ./dev zoo exports and judges with. ONNX Runtime is the release that the program bundles.
name: onnxsmith-zoo
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy>=2
  - pip
  # judging
  - onnx=1.22
  # exporting
  - pytorch=2.13=cpu*
  - transformers=4.57
  - timm
  # inputs
  - pillow>=10.1
  - scikit-learn
  - scipy
  - pip:
      - onnxruntime==1.32.0
      - onnxscript==0.7.*
      # The codecs of conda-forge's build conflict with those of torchvision, which timm needs.
      - scikit-image==0.26.*
