# For rattler-build, which `./dev package` runs. The versions are those of environment.yml.
context:
  version: ${{ env.get("GRAFT_VERSION") }}

package:
  name: graft
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    - >-
      cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG"
      -DCMAKE_CXX_COMPILER=$BUILD_PREFIX/bin/g++ -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
      -DCMAKE_PREFIX_PATH=$PREFIX -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      -DCMAKE_BUILD_RPATH=$PREFIX/lib
    - CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime cmake --build build -j $CPU_COUNT
    - cmake --install build --strip

requirements:
  build:
    - gxx =15
    - cmake =4
    - ninja
    - pkg-config
    - ccache
  host:
    - qt6-main =6.12
    - libonnx =1.22
    - libprotobuf =7.35
    - libabseil
    - onnxruntime-cpp =1.24.2 *cpu*
    - cli11 =2.7
    - nlohmann_json =3.12
    - fmt =12
    - mimalloc =3
    - xxhash =0.8
    - miniz =3.1
    - simdutf =8
  run:
    - graft-onnx ==${{ version }}
    - __glibc >=2.34
    - libgcc >=15
    - libstdcxx >=15
    - ${{ pin_compatible("libonnx", upper_bound="x.x") }}
    - ${{ pin_compatible("mimalloc", upper_bound="x") }}
    - ${{ pin_compatible("miniz", upper_bound="x") }}
    - ${{ pin_compatible("simdutf", upper_bound="x.x") }}
    - onnxruntime-cpp =1.24.2 *cpu*
  ignore_run_exports:
    from_package:
      - xxhash  # Compiled in from its header.

tests:
  - script:
      - graft --version
      - graft apply $PREFIX/share/graft/samples/tour.onnxtxt --opset 14 -o out.onnx
      - graft verify $PREFIX/share/graft/samples/tour.onnxtxt out.onnx
      - python -c "import graft; graft.load('out.onnx').apply()"
      - graft view out.onnx --screenshot window.png

about:
  summary: A desktop inspector and command line for ONNX graph rewrites
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
