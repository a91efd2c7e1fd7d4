"""Each of onnxscript's own rules has the same sites in Graft as in onnxscript.

There is one exception. onnxscript also makes operators that the model's opset lacks, and Graft shows those sites as
near misses.
"""

import collections
from pathlib import Path

import onnx_ir
import onnxscript.optimizer
import onnxscripts_own
import pytest

import graft

pytestmark = pytest.mark.filterwarnings("ignore:.*as_function=True")

CORPUS = sorted((Path(__file__).parents[3] / "shared" / "corpus").glob("*.onnx"))
SMALL = """g (float[2, 4, 4] x) => (float[2, 4, 4] y)
    <float one = {1}, float three = {3}, float zero = {0}, float six = {6}> {
  a = Mul(one, x)  b = Transpose<perm = [0, 2, 1]>(a)  c = Transpose<perm = [1, 0, 2]>(b)
  d = Add(c, three)  e = Clip(d, zero, six)  f = Mul(e, c)  h = Div(f, six)
  i = Relu(h)  j = Relu(i)  k = Relu(j)  y = Add(k, j)
}"""


def try_at(rule, model, container, node):
    """The nodes that onnxscript would replace. The model stays as it is."""
    if rule.graph_pre_visitor:
        rule.graph_pre_visitor()
    try:
        match = rule.match(model, container, node, check_nodes_are_removable=rule.remove_nodes)
    except AttributeError:
        return None  # A slip in one of its checks. Graft shows the traceback.
    if not match:
        return None
    replacement = rule._replacement_pattern.get_replacement(match)
    for made in replacement.new_nodes if replacement else []:
        for slot in range(len(made.inputs)):
            made.replace_input_with(slot, None)
    return replacement and frozenset(part.outputs[0].name for part in match.nodes)


def sites_in_onnxscript(path):
    model, sites = onnx_ir.load(path), set()
    by_operator = collections.defaultdict(list)
    for rule in onnxscripts_own.RULES:
        by_operator[str(rule._target_pattern.output_nodes[0].op)].append(rule)
    for outer in (model.graph, *model.functions.values()):
        nodes = list(onnx_ir.traversal.RecursiveGraphIterator(outer))
        onnxscript.optimizer.basic_constant_propagation(nodes)
        for node in nodes:
            container = outer if node in outer else node.graph
            sites |= {(rule.name, try_at(rule, model, container, node)) for rule in by_operator[node.op_type]}
    return {site for site in sites if site[1]}


def sites_in_graft(path):
    with graft.load(path) as model:
        found = model.match(onnxscripts_own.__file__)
    assert set(found) == {rule.name for rule in onnxscripts_own.RULES}
    sites = (site for findings in found.values() for site in findings.matches + findings.near_misses)
    return {(site.rule, frozenset(site.nodes)) for site in sites if all(d.kind == "opset" for d in site.differences)}


def test_a_small_model(write_model):
    expected = sites_in_onnxscript(path := write_model(SMALL))
    assert len(expected) >= 3
    assert sites_in_graft(path) == expected


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_exports(path):
    assert sites_in_graft(path) == sites_in_onnxscript(path)


@pytest.mark.parametrize("path", [path for path in CORPUS if "dynamo" in path.stem], ids=lambda path: path.stem)
def test_exports_as_its_fusions_expect_them(path, tmp_path):
    model = onnx_ir.load(path)
    onnxscript.optimizer.optimize(model)
    onnx_ir.save(model, tmp_path / "model.onnx", external_data="model.data")
    assert sites_in_graft(tmp_path / "model.onnx") == sites_in_onnxscript(tmp_path / "model.onnx")
