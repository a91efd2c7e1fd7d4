# The Python package, which the conda package of the program depends on. One build serves every Python.
context:
  version: ${{ env.get("GRAFT_VERSION") }}

package:
  name: graft-onnx
  version: ${{ version }}

source:
  path: ../../app/python

build:
  noarch: python
  script: python -m pip install --no-deps --no-build-isolation .

requirements:
  host:
    - python =3.12
    - pip
    - setuptools >=77
  run:
    - python >=3.11

tests:
  - script:
      - python -c "import graft; assert graft.__version__ == '${{ version }}'"

about:
  summary: The Python package of Graft, an inspector for ONNX graph rewrites
  license: Apache-2.0
