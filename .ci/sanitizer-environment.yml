# Clang with its sanitizers and libFuzzer, for `./dev sanitize` and `./dev fuzz`. It uses the C++ library of environment.yml.
name: graft-sanitizers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22
  - llvm-tools=22  # for llvm-symbolizer
