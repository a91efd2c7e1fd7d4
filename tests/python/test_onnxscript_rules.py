"""Users' onnxscript rules, on the command line and in the package."""

import json
import os
import subprocess

import pytest

import graft

NEGATIONS = "g (float[4] x) => (float[4] y) { a = Neg(x) b = Neg(a) y = Exp(b) }"
TWICE = "rule = pattern.RewriteRule(lambda op, x: op.Neg(op.Neg(x)), lambda op, x: op.Identity(x)%s)\n"


def run(*arguments, **variables):
    command = [os.environ["GRAFT"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)


def test_a_replacement_is_an_ordinary_step(write_model, write_rules):
    model = graft.load(write_model("g (float[4] x) => (float[4] y) { a = Add(x, x) b = Add(a, a) y = Exp(b) }"))
    rules = write_rules("""
        import numpy
        from onnxscript import ir
        def doubled(op, x):
            return op.Mul(x, op.initializer(ir.tensor(numpy.float32(2)), name="two"))
        double = pattern.RewriteRule(lambda op, x: x + x, doubled)
    """)
    step = model.apply(rules)
    assert (step.applied, step.verification.result) == ({"double": 2}, "same")
    assert model.info().operators == {"Mul": 2, "Exp": 1}
    model.undo()
    assert len(model.match(rules)["double"].matches) == 2


def test_a_wrong_rewrite_is_caught_and_has_a_counterexample(write_model, write_rules, tmp_path):
    rules = write_rules("rule = pattern.RewriteRule(lambda op, x: op.Neg(op.Neg(x)), lambda op, x: op.Abs(x))")
    done = run("apply", write_model(NEGATIONS), "-r", rules, "-o", tmp_path / "out.onnx", "--json")
    assert json.loads(done.stdout)["verification"]["rule"] == "rule"
    assert not (tmp_path / "out.onnx").exists()
    done = run("test", rules)
    assert done.returncode == 1
    assert "y = Neg(Neg(x))" in done.stdout


LENIENCIES = {
    "op.Add(op.Neg(x), y)": ("a = Neg(x) y = Add(x, a)", "order", "`commute=True`"),
    "op.Softmax(op.Neg(x), axis=-1)": ("a = Neg(x) y = Softmax(a)", "attribute", "leaves out `axis`"),
    "op.Clip(op.Neg(x))": ("a = Neg(x) y = Clip(a, half)", "arity", "_allow_other_inputs"),
    "op.Mul(op.Neg(x), 0.5001)": ("a = Neg(x) y = Mul(a, half)", "constant", "0.5"),
    "op.Exp(op.Neg(x))": ("a = Neg(x) b = Exp(a) y = Add(a, b)", "other_use", "also read by an Add"),
}


@pytest.mark.parametrize("written", LENIENCIES)
def test_what_onnxscript_refuses_is_a_near_miss(write_model, write_rules, written):
    nodes, kind, words = LENIENCIES[written]
    model = graft.load(write_model(f"g (float[4] x) => (float[4] y) <float half = {{0.5}}> {{ {nodes} }}"))
    rules = write_rules(f"rule = pattern.RewriteRule(lambda op, x, y: {written}, lambda op, x, **_: op.Abs(x))")
    found = model.match(rules)["rule"]
    assert found.matches == []
    (difference,) = found.near_misses[0].differences
    assert (difference.kind, difference.line) == (kind, 2)
    assert words in difference.message


def test_commute_gives_one_rule_that_takes_both_orders(write_model, write_rules):
    model = graft.load(write_model("g (float[4] x) => (float[4] y) { a = Neg(x) y = Add(x, a) }"))
    rules = write_rules("""
        minus = pattern.RewriteRule(lambda op, x, y: op.Add(op.Neg(x), y), lambda op, x, y: op.Sub(y, x))
        rules = pattern.RewriteRuleSet([minus], commute=True)
    """)
    assert model.apply(f"{rules}:rules").applied == {"minus": 1}


def test_a_failed_check_gives_its_reason_and_line(write_model, write_rules):
    rules = write_rules("""
        class Twice(pattern.RewriteRuleClassBase):
            def pattern(self, op, x):
                return op.Neg(op.Neg(x))
            def check(self, context, x):
                print("noise")
                if len(x.shape) != 2:
                    return pattern.MatchResult().fail("x is no matrix")
                self.kept = x
                return True
            def rewrite(self, op, x):
                return op.Identity(self.kept)
        rule = Twice.rule()
    """)
    (difference,) = graft.load(write_model(NEGATIONS)).match(rules)["Twice"].near_misses[0].differences
    assert (difference.kind, difference.file, difference.line) == ("condition", str(rules), 8)
    assert "x is no matrix" in difference.message
    matrix = graft.load(write_model(NEGATIONS.replace("[4]", "[2, 2]"), name="matrix.onnx"))
    assert matrix.apply(rules).applied == {"Twice": 1}


def test_an_exception_comes_with_its_traceback(write_model, write_rules):
    rules = write_rules("def check(context, x):\n    return x.shape[7]\n" + TWICE % ", check")
    (difference,) = graft.load(write_model(NEGATIONS)).match(rules)["rule"].near_misses[0].differences
    assert difference.line == 3
    assert "IndexError" in difference.message
    assert "x.shape[7]" in difference.traceback


@pytest.mark.parametrize("fault", ["os._exit(3)", "os.abort()", "time.sleep(600)"])
def test_a_crash_or_a_hang_fails_that_rule_only(write_model, write_rules, tmp_path, fault):
    bad = (TWICE % f", lambda context, x: {fault}").replace("rule =", "bad =")
    rules = write_rules("import os, time\n" + bad + TWICE % "")
    output = tmp_path / "out.onnx"
    done = run("apply", write_model(NEGATIONS), "-r", rules, "-o", output, "--json", GRAFT_PYTHON_SECONDS="3")
    result = json.loads(done.stdout)
    assert result["applied"] == {"rule": 1}
    assert any("bad" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("text", "words"),
    [("def broken(:\n", "SyntaxError"), ("import nowhere_at_all\n", "nowhere_at_all")],
)
def test_a_file_that_does_not_load_says_why(write_model, write_rules, text, words):
    done = run("match", write_model(NEGATIONS), "-r", write_rules(text))
    assert done.returncode == 2
    assert words in done.stderr


def test_an_unknown_layout_of_onnxscript_is_refused(write_model, write_rules, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text(
        "import sys\nfrom unittest import mock\nsys.modules['onnxscript.rewriter._pattern_ir'] = mock.MagicMock()\n"
    )
    done = run("match", write_model(NEGATIONS), "-r", write_rules(TWICE % ""), PYTHONPATH=str(site))
    assert done.returncode == 2
    assert "onnxscript" in done.stderr


@pytest.mark.parametrize("encode", [lambda text: text.replace("\n", "\r\n").encode(), lambda t: t.encode("utf-8-sig")])
def test_a_file_from_windows_has_the_same_places(write_model, write_rules, encode):
    rules = write_rules(
        "# größer\nrule = pattern.RewriteRule(\n    lambda op, x: op.Exp(op.Neg(op.Abs(x))), lambda op, x: x)"
    )
    model = graft.load(write_model(NEGATIONS))
    expected = model.match(rules)["rule"].near_misses[0].differences
    rules.write_bytes(encode(rules.read_text()))
    assert model.match(rules)["rule"].near_misses[0].differences == expected
    assert (expected[0].line, expected[0].column) == (4, 33)


def test_a_recipe_runs_python_only_if_it_is_named_again(write_model, write_rules, tmp_path):
    trace, recipe, output = tmp_path / "ran", tmp_path / "steps.json", tmp_path / "again.onnx"
    rules = write_rules(f"open({str(trace)!r}, 'w').close()\n" + TWICE % "")
    run("apply", write_model(NEGATIONS), "-r", rules, "-o", tmp_path / "out.onnx", "--recipe", recipe)
    assert "RewriteRule" not in recipe.read_text()
    trace.unlink()
    done = run("replay", recipe, "-o", output)
    assert (done.returncode, trace.exists(), output.exists()) == (2, False, False)
    assert "-r " in done.stderr
    assert run("replay", recipe, "-o", output, "-r", rules).returncode == 0
    assert output.read_bytes() == (tmp_path / "out.onnx").read_bytes()
    rules.write_text(rules.read_text() + "# more\n")
    assert "has changed" in run("replay", recipe, "-o", output, "-r", rules).stderr


def test_a_rule_file_cannot_import_python(write_model, write_rules, tmp_path):
    write_rules(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n" + TWICE % "")
    (tmp_path / "mine.graft").write_text('import "rules.py"\n')
    assert run("match", write_model(NEGATIONS), "-r", tmp_path / "mine.graft").returncode == 2
    assert not (tmp_path / "ran").exists()


def test_the_translation_is_a_graft_rule_with_its_gaps_marked(write_model, write_rules, tmp_path):
    (translated := tmp_path / "mine.graft").write_text(run("rules", f"{write_rules(TWICE % '')}:rule").stdout)
    assert graft.load(write_model(NEGATIONS)).apply(translated).applied == {"rule": 1}
    checked = write_rules(TWICE % ", lambda context, x: True", "checked.py")
    assert "NOT TRANSLATED: the check at checked.py:2" in run("rules", f"{checked}:rule").stdout
