"""Users' onnxscript rules, on the command line and in the package."""

import json
import os
import subprocess

import numpy
import onnx
import pytest

import graft

NEGATIONS = "g (float[4] x) => (float[4] y) { a = Neg(x) b = Neg(a) y = Exp(b) }"
TWICE = "rule = pattern.RewriteRule(lambda op, x: op.Neg(op.Neg(x)), lambda op, x: op.Identity(x)%s)\n"


def run(*arguments, cwd=None, **variables):
    command = [os.environ["GRAFT"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | variables, check=False)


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


def test_commute_swaps_two_choices(write_model, write_rules):
    model = graft.load(write_model("g (float[4] x) => (float[4] y) { a = Sin(x) b = Abs(x) y = Mul(a, b) }"))
    rules = write_rules("""
        def product(op, x):
            return op.Mul(pattern.OrValue([op.Abs(x), op.Exp(x)]), pattern.OrValue([op.Sin(x), op.Cos(x)]))
        rules = pattern.RewriteRule(product, lambda op, x: op.Neg(x)).commute()
    """)
    assert len(model.match(rules)["rules"].matches) == 1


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


def test_no_file_in_the_working_folder_runs_unnamed(write_model, write_rules, tmp_path):
    (site := tmp_path / "site").mkdir()
    write_rules("try:\n    import extra\nexcept ImportError:\n    pass\n" + TWICE % "", "site/installed.py")
    for name in ("extra", "installed", "json", "numpy", "onnxscript", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w').close()")
    path = os.pathsep.join([str(site), *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))])
    done = run("match", write_model(NEGATIONS), "-r", "installed:rule", cwd=tmp_path, PYTHONPATH=path)
    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False)
    write_rules(TWICE % "", "local.py")
    assert run("match", "model.onnx", "-r", "local:rule", cwd=tmp_path).returncode == 0


def test_a_rule_file_cannot_import_python(write_model, write_rules, tmp_path):
    write_rules(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n" + TWICE % "")
    (tmp_path / "mine.graft").write_text('import "rules.py"\n')
    assert run("match", write_model(NEGATIONS), "-r", tmp_path / "mine.graft").returncode == 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("error")
def test_the_translation_is_a_graft_rule_with_its_gaps_marked(write_model, write_rules, tmp_path):
    (translated := tmp_path / "mine.graft").write_text(run("rules", f"{write_rules(TWICE % '')}:rule").stdout)
    assert graft.load(write_model(NEGATIONS)).apply(translated).applied == {"rule": 1}
    checked = write_rules(TWICE % ", lambda context, x: True", "checked.py")
    assert "NOT TRANSLATED: the check at checked.py:2" in run("rules", f"{checked}:rule").stdout


SCALED = "g (float[2] x) => (float[2] y) <float[2] w = {2, 3}> { e = Elu(x) a = Mul(e, w) y = Neg(a) }"
REWRITES = """
    from onnxscript import ir
    def negated(w):
        return ir.tensor(-w.const_value.numpy(), name="negated")
    def weight(op, x, w):
        w.const_value = negated(w)
        return op.Mul(x, w)
    def attribute(op, x, w):
        x.producer().attributes["alpha"] = ir.AttrFloat32("alpha", 2)
        return op.Mul(x, w)
    def wire(op, x, w):
        x.producer().replace_input_with(0, w)
        return op.Mul(x, w)
    def typo(op, x, w):
        return op.Mul(op.Negate(x), w)
    def version(op, x, w):
        return op.Fast(x, w, _domain="acme", _version=3)
    def number(op, x, w):
        return op.Mul(op.Mul(x, w), "-1")
    def harmless(op, x, w):
        assert (x.name, x.shape, len(x.producer().inputs[0].uses())) == ("e", None, 1)
        x.name, x.shape, w.dtype = "other", ir.Shape([7]), ir.DataType.FLOAT
        op.Abs(x.producer().inputs[0])
        assert "note" not in x.consumers()[0].attributes
        x.consumers()[0].attributes["note"] = ir.AttrInt64("note", 1)
        w.graph.register_initializer(new := ir.Value(name="negated", const_value=negated(w)))
        return op.Mul(x, new)
    for each in (weight, attribute, wire, typo, version, number, harmless):
        globals()[f"{each.__name__}_rule"] = pattern.RewriteRule(lambda op, x, w: op.Neg(op.Mul(x, w)), each)
"""


def test_a_rewrite_that_would_not_arrive_whole_is_refused(write_model, write_rules):
    model, rules = graft.load(write_model(SCALED)), write_rules(REWRITES)
    found = model.match(rules)
    for name, line, words in [
        ("weight", 6, "it changes the initializer w in place"),
        ("attribute", 9, "it changes the attributes of a Elu that stays in place"),
        ("wire", 12, "in place"),
        ("typo", 14, "ONNX has no operator Negate"),
        ("version", 16, "version 3 of acme"),
        ("number", 19, "the rewrite raises"),
    ]:
        (difference,) = found[f"{name}_rule"].near_misses[0].differences
        assert words in difference.message
        assert difference.line == line, name
    # None of those has left a trace, and neither has its own first run.
    model.edit(rename={"y": "z"})
    step = model.apply(rules)
    assert (step.applied, step.verification.result) == ({"harmless_rule": 1}, "same")


def test_a_rule_reads_the_weights_that_were_loaded_even_if_their_file_is_replaced(write_model, write_rules, tmp_path):
    def with_weights(number, name):
        proto = onnx.load(write_model("g (float[9000] x) => (float[9000] y) { a = Mul(x, w) y = Neg(a) }", name=name))
        proto.graph.initializer.append(onnx.numpy_helper.from_array(numpy.full(9000, number, numpy.float32), "w"))
        onnx.save(proto, tmp_path / name)
        return tmp_path / name

    rules = write_rules("""
        from onnxscript import ir
        other = pattern.Pattern(lambda op, x: op.Neg(x))
        def folded(op, x, w):
            return op.Mul(x, op.Constant(value=ir.tensor(-w.const_value.numpy())))
        fold = pattern.RewriteRule(lambda op, x, w: op.Neg(op.Mul(x, w)), folded)
    """)
    model = graft.load(path := with_weights(2, "first.onnx"))
    model.match(f"{rules}:other")
    with_weights(5, "second.onnx").replace(path)
    step = model.apply(f"{rules}:fold")
    assert (step.applied, step.verification.result) == ({"fold": 1}, "same")


NESTED = """g (float[n, 2] x, int64 turns, float[2] unread) => (float[n, 2] y, float[n, 2] z)
    <float[2] w = {2, 3}> {
  a = Neg(x)  b = Neg(a)  k = Abs(w)  c = Mul(b, k)  d = local.F(c, turns)  e = Neg(d)  z = Neg(e)  y = Exp(z)
}
<domain: "local", opset_import: ["" : 18]>
F (x, turns) => (y) {
  p = Neg(x)  q = Neg(p)
  y = Loop(turns, , q) <body = b (int64 i, bool go, float[n, 2] v) => (bool on, float[n, 2] u) {
    on = Identity(go)  r = Neg(v)  u = Neg(r)
  }>
}"""


def test_rules_see_the_model_as_it_is_after_each_step(write_rules, tmp_path):
    def outline(graph):
        nodes = [
            (node.op_type, [*node.input], [*node.output], [outline(a.g) for a in node.attribute if a.HasField("g")])
            for node in graph.node
        ]
        weights = {w.name: onnx.numpy_helper.to_array(w).tolist() for w in getattr(graph, "initializer", ())}
        return nodes, weights, [getattr(port, "name", port) for port in (*graph.input, *graph.output)]

    def compare():
        seen.unlink(missing_ok=True)
        model.match(f"{rules}:probe")
        protos = onnx.load(seen), model.to_proto(check=False)
        mirrored, real = ([outline(graph) for graph in (proto.graph, *proto.functions)] for proto in protos)
        assert mirrored == real

    seen = tmp_path / "seen.onnx"
    rules = write_rules(f"""
        import onnx, os
        from onnxscript import ir
        def look(context, x):
            if not os.path.exists({str(seen)!r}):  # Later it is shown a copy, for the forecast.
                onnx.save(ir.to_proto(context.model), {str(seen)!r})
        probe = pattern.Pattern(lambda op, x: op.Exp(x), look)
        twice = pattern.RewriteRule(lambda op, x: op.Neg(op.Neg(x)), lambda op, x: x)
    """)
    model = graft.load(onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18, "local" : 1]> {NESTED}'))
    compare()
    assert model.apply(f"{rules}:twice").applied == {"twice": 4}
    for step in (
        lambda: model.apply(["inline_functions", "fold_constants"]),
        lambda: model.edit(rename={"unread": "idle", "z": "last"}),
        lambda: model.edit(bind={"turns": 2}),
        lambda: model.edit(cut_from="c"),
    ):
        compare()
        step()
    while model.undo():
        compare()
    while model.redo():
        pass
    compare()


def test_a_fusion_may_give_a_sum_that_nothing_reads(write_model):
    graph = """g (float[2, 3, 4] x, float[2, 3, 4] s) => (float[2, 3, 4] y)
        <float[4] a = {1, 2, 3, 4}, float[4] b = {4, 3, 2, 1}> {
      t = Add(x, s) y = LayerNormalization<axis = -1>(t, a, b) }"""
    rules = "onnxscript.rewriter.ort_fusions.skip_normalization:skip_layer_normalization_ruleset"
    step = graft.load(write_model(graph)).apply(rules)
    assert (step.applied, step.verification.result) == ({"SkipLayerNorm": 1}, "same")


def test_the_package_warns_of_what_it_could_not_do(write_model, write_rules):
    rules = write_rules("""
        nothing = pattern.RewriteRule(lambda op, x: op.Exp(x), lambda op, x: op.F(x, _domain="my"), as_function=True)
        foreign = pattern.RewriteRule(lambda op, x: op.Exp(x), lambda op, x: op.Fast(x, _domain="acme"))
    """)
    with pytest.warns(UserWarning, match="as_function") as caught:
        graft.optimize(write_model(NEGATIONS), f"{rules}:nothing")
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="cannot run acme.Fast"):
        graft.optimize(write_model(NEGATIONS), f"{rules}:foreign")
