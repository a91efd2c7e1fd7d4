# For `./dev package`.
name: graft-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
