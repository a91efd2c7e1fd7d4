"""The package `graft`, against the program that the variable GRAFT names."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import numpy
import onnx
import onnx_ir
import pytest

import graft

HARDSWISH = """g (float[n, 8] x) => (float[n, 8] y, float[n, 8] z)
    <float three = {3}, float zero = {0}, float six = {6}, float five = {5}> {
  a = Add(x, three)  b = Clip(a, zero, six)  c = Mul(x, b)  y = Div(c, six)
  d = Add(y, three)  e = Clip(d, zero, six)  f = Mul(y, e)  z = Div(f, five)
}"""
WRONG = "rule wrong { match { y = Clip(x, 0, 6) } rewrite { y = Relu(x) } }"


def operators_of(proto):
    return [node.op_type for node in proto.graph.node]


def in_new_process(code, **variables):
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)


@pytest.fixture
def path(write_model):
    return write_model(HARDSWISH)


def test_a_near_miss_says_why(path):
    found = graft.load(path).match("hardswish")["hardswish"]
    assert [site.nodes for site in found.matches] == [["a", "b", "c", "y"]]
    (difference,) = found.near_misses[0].differences
    assert (difference.kind, difference.node) == ("constant", "z")
    (site,) = graft.load(path).explain("z", "hardswish", trace=True)
    assert site.differences == [difference]
    assert not all(step.holds for step in site.trace)


@pytest.mark.parametrize("read", [str, onnx.load, onnx_ir.load])
def test_each_kind_of_source_is_optimised_and_left_alone(path, read):
    source, before = read(path), path.read_bytes()
    assert operators_of(graft.optimize(source, "hardswish")) == ["HardSwish", "Add", "Clip", "Mul", "Div"]
    assert graft.load(source).info().nodes == 8
    assert path.read_bytes() == before


@pytest.mark.parametrize("read", [onnx.load, onnx_ir.load])
def test_weights_too_large_for_one_message_arrive_whole(tmp_path, monkeypatch, read):
    monkeypatch.setattr("graft._sources.LARGEST_WHOLE", 1000)
    weight = numpy.arange(4096, dtype=numpy.float32)
    proto = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 18]> g (float[4096] x) => (float[4096] y) { v = Neg(w) y = Add(x, v) }'
    )
    proto.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
    onnx.save(proto, tmp_path / "m.onnx")
    source = read(tmp_path / "m.onnx")
    for _ in range(2):
        with graft.load(source) as model:
            model.use_inputs({"x": numpy.ones(4096, numpy.float32)})
            assert (model.run().values["y"] == 1 - weight).all()


def test_steps_are_undone_and_replayed(path, tmp_path):
    model = graft.load(path)
    assert model.edit(fix={"n": 2}, rename={"z": "last"}).changes
    step = model.apply("hardswish")
    assert (step.nodes_before, step.nodes_after, step.applied) == (8, 5, {"hardswish": 1})
    assert step.verification.result == "same"
    assert model.undo()
    assert model.info().nodes == 8
    assert model.redo()
    assert not model.redo()
    model.save_recipe(tmp_path / "steps.json")
    again = graft.load(path)
    again.replay(tmp_path / "steps.json")
    assert again.to_proto() == model.to_proto()
    assert [(port.name, port.shape) for port in again.info().outputs] == [("y", [2, 8]), ("last", [2, 8])]


def test_a_wrong_result_is_never_handed_over(path, tmp_path):
    (rules := tmp_path / "wrong.graft").write_text(WRONG)
    with pytest.raises(graft.CheckFailed) as failure:
        graft.optimize(path, rules)
    assert failure.value.verification.rule == "wrong"
    model = graft.load(path)
    model.apply(rules, verify=False)
    with pytest.raises(graft.CheckFailed):
        model.save(tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists()


def test_it_runs_profiles_and_compares(path, write_model):
    model = graft.load(path)
    model.use_inputs({"x": numpy.full((1, 8), 4, numpy.float32)})
    assert model.run("a").values["a"].tolist() == [[7] * 8]
    assert {node.node for node in model.profile().nodes} == set("abcydefz")
    other = write_model(HARDSWISH.replace("{5}", "{7}"), name="other.onnx")
    assert model.verify(other).first_difference.value == "z"
    assert not model.diff(other).identical
    model.apply("hardswish")
    assert model.measure().ratio > 0


def test_pictures_and_reports(path, tmp_path):
    model = graft.load(path)
    site = model.match("hardswish")["hardswish"].near_misses[0]
    assert "<svg" in model._repr_svg_()
    assert "Clip" in site._repr_svg_()
    model.apply("hardswish")
    assert site._repr_svg_() is None
    assert "HardSwish" in model.diff()._repr_html_()
    model.report(tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["verification"]["result"] == "same"
    graft.view(model, screenshot=tmp_path / "window.png")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda model: graft.load("gone.onnx"), "gone.onnx"),
        (lambda model: graft.load(3), "no int"),
        (lambda model: model.match("hardswich"), "hardswish"),
        (lambda model: model.explain("nowhere"), "nowhere"),
        (lambda model: model.edit(fix={"n": 2}, cut_to="nowhere"), "nowhere"),
        (lambda model: model.convert(opset=999), "999"),
        (lambda model: model.use_inputs({"x": numpy.ones(3)}), "x"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(path, call, words):
    model = graft.load(path)
    with pytest.raises(graft.Error, match=words):
        call(model)
    assert model.info().steps == []


def test_ctrl_c_cancels_a_call_and_keeps_the_model(path, tmp_path, write_rules):
    # The rule says through a pipe when it is at work, and then hangs.
    os.mkfifo(pipe := tmp_path / "pipe")
    rules = write_rules(f"""
        import os
        def check(context, x):
            if os.path.exists({str(pipe)!r}):
                open({str(pipe)!r}).read()
            return True
        rule = pattern.RewriteRule(lambda op, x: op.Clip(x, 0, 6), lambda op, x: op.Relu(x), check)
    """)

    def interrupt():
        with open(pipe, "w"):
            pipe.unlink()
            os.kill(os.getpid(), signal.SIGINT)
            cancelled.wait()

    model, cancelled = graft.load(path), threading.Event()
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.apply(rules)
    assert (model.info().nodes, model.info().steps) == (8, [])
    cancelled.set()
    assert len(model.match(rules)["rule"].matches) == 2


def test_it_loads_no_library_that_could_clash(path):
    code = f"import graft, sys; graft.load({str(path)!r}).apply(); print(*sys.modules)"
    modules = in_new_process(code).stdout.split()
    assert "graft" in modules
    assert not {"onnx", "onnxruntime", "google.protobuf", "numpy"} & set(modules)


def test_it_finds_the_program_that_it_was_installed_with(path, tmp_path):
    shutil.copytree(os.path.dirname(graft.__file__), tmp_path / "share/graft/python/graft")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/graft").symlink_to(os.environ["GRAFT"])
    code = f"import graft; print(graft.load({str(path)!r}).info().nodes)"
    assert in_new_process(code, GRAFT="", PATH="", PYTHONPATH=str(tmp_path / "share/graft/python")).stdout == "8\n"


def test_without_the_program_it_says_how_to_get_it(path):
    done = in_new_process(f"import graft; graft.load({str(path)!r})", GRAFT="", PATH="")
    assert "./dev install" in done.stderr


def test_the_figures_of_a_folder(path, tmp_path, write_model):
    (tmp_path / "a|broken.onnx").write_text("no model")
    write_model("g (float[m] x) => (float[m] y) { a = Neg(x)  y = Sin(a) }", name="wrong.onnx")
    (rules := tmp_path / "sine.graft").write_text("rule sine { match { y = Sin(Neg(x)) } rewrite { y = Sin(x) } }")
    script = os.path.join(os.path.dirname(__file__), "../bench/figures.py")
    options = ["-r", "hardswish", "-r", rules, "--size-of", "model*", "n=4", "--size", "nowhere=1"]
    done = subprocess.run([sys.executable, "-B", script, tmp_path, *options], capture_output=True, text=True)
    broken, right, wrong, means = (line[2:-2].split(" | ") for line in done.stdout.splitlines()[2:])
    assert (broken[0], broken[5]) == (r"a\|broken.onnx", "failed")
    assert "broken.onnx" in broken[7]
    assert right[:3] == ["model.onnx", "8", "5"]
    assert 0 < int(right[4]) < int(right[3]) <= path.stat().st_size
    assert right[5] == "same"
    assert "guessed" not in right[7]
    assert wrong[5:7] == ["different", ""]
    assert wrong[7].startswith("guessed sizes for m; sine")
    assert (means[2], means[6]) == (f"{5 / 8:.2f}", right[6])
    assert float(right[6]) > 0
    assert "`nowhere`" in done.stderr
    assert done.returncode == 1
