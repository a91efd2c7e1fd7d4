# For the tests and the linters of the Python code. Graft itself needs none of it.
name: graft-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - onnx=1.21
  - onnxruntime=1.24.2=*cpu*
  - onnxscript=0.5.6
  - pytest=9
  - ruff=0.16
  - mypy=2
  - pip
  - setuptools
