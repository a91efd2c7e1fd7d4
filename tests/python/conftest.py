import textwrap

import onnx
import pytest


@pytest.fixture
def write_model(tmp_path):
    """From a graph in ONNX text."""

    def write(graph, opset=18, name="model.onnx"):
        onnx.save(onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}]> {graph}'), tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def write_rules(tmp_path):
    """The text starts on line 2."""

    def write(text, name="rules.py"):
        head = "from onnxscript.rewriter import pattern\n"
        (tmp_path / name).write_text(head + textwrap.dedent(text).lstrip("\n"))
        return tmp_path / name

    return write
