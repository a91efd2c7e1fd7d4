name: graft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qt6-main=6.12
  - libonnx=1.22
  - libprotobuf=7.35
  - onnxruntime-cpp=1.24.2=*cpu*  # the newest build without this pin is a CUDA one
  - cli11=2.7
  - nlohmann_json=3.12
  - fmt=12
  - mimalloc=3
  - xxhash=0.8
  - miniz=3.1
  - simdutf=8
  - benchmark=1.9
  - gxx=15
  - cmake=4
  - ninja=1.13
  - pkg-config
  - ccache=4
  - mold=2
