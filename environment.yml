# Everything that building, testing and linting need. ./dev creates this environment.
name: onnxsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  # product
  - libonnx=1.22
  - libprotobuf
  - onnxruntime-cpp=1.24=*cpu* # for its headers; the library is the newer one below
  - qt6-main=6.11
  - qt6-charts=6.11
  - cli11>=2.4,<3
  - font-ttf-ibm-plex-sans
  - font-ttf-source-code-pro
  - harfbuzz # cuts down the font that an SVG embeds
  - freetype # for the text of its licence
  # build
  - cxx-compiler
  - gxx=15
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  - libgl-devel
  - patchelf
  # checks
  - clang=22
  - clang-tools=22
  - rapidcheck
  - ruff
  - shellcheck
  - python=3.11
  - onnx=1.22
  - pip
  - pip:
      # Microsoft's own package, since conda-forge's releases get Attention wrong.
      - onnxruntime==1.32.0
