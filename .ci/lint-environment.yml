# Apart from environment.yml: only people who change Graft need these, and they bring their own LLVM.
name: graft-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-format=22
  - clang=22  # for the compiler's own headers
