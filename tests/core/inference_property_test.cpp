// Holds inference against ONNX Runtime: whatever Graft claims of a value must be so when the graph runs.
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/eval/runtime.h"
#include "core/io/model_file.h"
#include "core/io/model_writer.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// Fills in a template. `a|b` in backquotes is one of the two, and `2..5` a number in that range. `$2..5` is a size:
/// the number, or a name that ends in it.
std::string filledIn(std::string_view text, Random& random) {
  std::string result;
  bool isChoice = false;
  for (const auto piece : std::views::split(text, '`')) {
    std::string part(piece.begin(), piece.end());
    const size_t dots = part.find("..");
    if (isChoice && dots != std::string::npos && part.find('|') == std::string::npos) {
      const bool isSize = part.starts_with('$');
      const int64_t number = random.between(std::stoll(part.substr(isSize ? 1 : 0)), std::stoll(part.substr(dots + 2)));
      part = fmt::format("{}{}", isSize && random.uniform() < 0.4 ? "n" : "", number);
    } else if (isChoice) {
      const QStringList options = QString::fromStdString(part).split('|');
      part = options[random.between(0, options.size() - 1)].toStdString();
    }
    result += part;
    isChoice = !isChoice;
  }
  return result;
}

/// Nothing where the size rests on a symbol that is not one of the inputs'.
std::optional<int64_t> valueOf(Dim size) {
  if (size.isAnonymous()) return std::nullopt;
  return size.evaluate([](const std::string& name) { return std::stoll(name.substr(1)); });
}

bool agree(const std::vector<Dim>& claimed, const Sizes& found) {
  return std::ranges::equal(claimed, found,
                            [](Dim size, int64_t real) { return valueOf(size).value_or(real) == real; });
}

struct Tally {
  int runs = 0;
  /// The values of which at least the rank was claimed.
  int claims = 0;
  std::string lastError;
  std::vector<std::string> faults;
};

void runAndCompare(const std::string& text, Tally& tally) {
  const Model model = parseModel(text);
  Fragment fragment{Model::mainGraph, model.nodesOf(Model::mainGraph)};
  NamedTensors feed;
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    const Value& value = model[input.value];
    const Sizes sizes = mapped(*value.facts.type.shape, [](Dim size) { return *valueOf(size); });
    const std::vector<double> ones(*elementCount(sizes), 1);
    feed.push_back({value.name, Tensor::ofNumbers(value.facts.type.element, sizes, ones)});
    fragment.inputs.push_back(input.value);
  }
  for (const NodeId id : fragment.nodes) append(fragment.outputs, model[id].outputs);
  std::erase_if(fragment.outputs, [&](ValueId id) { return !id || model[id].facts.type.composite; });
  const RunResult result = LocalRuntime::runEncoded(encodeFragment(model, fragment).toString(), feed);
  if (!result.error.empty()) {
    tally.lastError = result.error;
    return;
  }
  ++tally.runs;
  for (const auto& [name, real] : result.outputs) {
    const Facts& facts = valueNamed(model, name).facts;
    tally.claims += facts.type.shape ? 1 : 0;
    if ((facts.type.element != DataType::Unknown && facts.type.element != real->element()) ||
        (facts.type.shape && !agree(*facts.type.shape, real->sizes())) ||
        (facts.elements && !agree(*facts.elements, real->integers()))) {
      tally.faults.push_back(fmt::format("{} is {} {}, not {}, in {}", name, typeText(real->type()), real->text(),
                                         typeText(facts.type), text));
    }
  }
}

class InferencePropertyTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void claimsHoldWhenTheGraphRuns_data() {
    QTest::addColumn<std::string>("opsets");
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<int>("seeds");
    const auto row = [](const char* name, const std::string& opsets, const std::string& inputs,
                        const std::string& constants, const std::string& body, int seeds = 100) {
      QTest::newRow(name) << opsets << fmt::format("g ({}) => (float[] y) <{}> {{ {} }}", inputs, constants, body)
                          << seeds;
    };
    const std::string signal = "float[`$1..2`, 2, `$1..12`] x";
    const std::string padding = R"(`pads = [0, 0]|pads = [1, 0]|pads = [0, 1]|pads = [1, 1]|pads = [2, 2]|)"
                                R"(auto_pad = "VALID"|auto_pad = "SAME_UPPER"|auto_pad = "SAME_LOWER"`)";
    const std::string window = "strides = [`1..4`], " + padding;
    const std::string dilated = window + ", dilations = [`1|1|2|3`]";
    const std::string pool = "kernel_shape = [`1..4`], ceil_mode = `0..1`, ";
    const std::string steps = "float s = {0.5}, uint8 z = {3}";
    row("Conv", "`10|11|22`", signal + ", float[3, 2, `$1..4`] w", "", "y = Conv <" + dilated + "> (x, w)", 400);
    row("ConvInteger", "18", "uint8[1, 2, `$1..12`] x, uint8[3, 2, `1..4`] w", "",
        "y = ConvInteger <" + dilated + "> (x, w)");
    row("ConvTranspose", "`10|11|22`", signal + ", float[2, 3, `1..4`] w", "",
        "y = ConvTranspose <" + dilated + "`|, output_padding = [1]|, output_shape = [6]|, group = 2`> (x, w)", 600);
    row("MaxPool", "`10|12|22`", signal, "", "y, i = MaxPool <" + pool + dilated + "> (x)", 800);
    row("AveragePool", "`10|11|19|22`", signal, "", "y = AveragePool <" + pool + window + "> (x)", 600);
    row("dilated pools", "`19|22`", signal, "", "y = `AveragePool|LpPool` <" + pool + dilated + "> (x)", 600);
    row("global pools", "18", signal, "", "y = Global`Max|Average|Lp`Pool(x)", 20);
    row("MaxUnpool", "18", "float[1, 1, 3] x, int64[1, 1, 3] i", "",
        "y = MaxUnpool <kernel_shape = [`2..3`], strides = [`1..3`], pads = [`0..1`, `0..1`]> (x, i)");
    const std::string scale = "`0.1|0.3|0.35|0.6|0.7|0.9|1|1.1|1.3|1.7|2|2.3|0.33333334|0.6666667`";
    const std::string image = "float[`3|6|10|20|30`, `$1..20`] x";
    row("Resize by scales", "`13|19`", image,
        "float[2] k = {" + scale + ", " + scale + "}, float[4] r = {0, 0.25, 0.5, 1}",
        R"(y = Resize `||<coordinate_transformation_mode = "tf_crop_and_resize">` (x, r, k))", 300);
    row("Resize of one axis", "18", image, "float[1] k = {" + scale + "}", "y = Resize <axes = [`0..1`]> (x, , k)");
    row("Resize to sizes", "18", image, "int64[2] k = {`1..9`, `1..9`}",
        R"(y = Resize <keep_aspect_ratio_policy = "`stretch|not_larger|not_smaller`"> (x, , , k))");
    row("Resize 10", "10", image, "float[2] k = {" + scale + ", 1}", "y = Resize(x, k)");
    row("Upsample", "7", image, "", "y = Upsample <scales = [`1.1|1.3|1.7|2.3|2.0`, 1.0]> (x)");
    const std::string bound = "`-9|-3|-1|0|1|2|9|2147483647|-2147483648|9223372036854775807|-9223372036854775807`";
    const std::string bounds =
        "int64[1] a = {" + bound + "}, int64[1] b = {" + bound + "}, int64[1] c = {0}, int64[1] d = {`1|1|2|-1|-2`}";
    row("Slice", "`10|13`", "float[`$0..5`, 2, 3] x", bounds,
        "y = Slice(x, a, b, c, d)  s = Shape(x)  t = Slice(s, a, b, c, d)", 800);
    const std::string cube = "float[`$1..4`, `$1..4`, `$1..4`] x";
    row("Shape", "15", cube, "", "y = Shape <start = `-4..4`, end = `-4..4`> (x)  z = Size(x)");
    row("arithmetic of sizes", "18", "float[`$0..7`] x, float[`$0..7`] z", "int64[1] k = {`-3|-1|1|2|3`}",
        "a = Shape(x)  b = Shape(z)  c = `Add|Sub|Mul|Min|Max`(a, b)  d = `Add|Sub|Mul|Div|Mod|Min|Max`(c, k)  "
        "y = `Equal|Less|LessOrEqual|Greater|GreaterOrEqual`(d, `a|k`)  e = Where(y, a, d)  f = Cast <to = 9> (d)",
        400);
    const std::string sizes =
        "a = Shape <end = 1> (x)  b = Shape <start = 1, end = 2> (x)  c = Shape <start = 2> (x)  m = Mul(a, b)  ";
    const std::string kept = "m, c|a, open|open, c|zero, open|zero, zero, open|a, b, c";
    const auto reshape = [&](const std::string& targets) {
      return sizes + "t = Concat <axis = 0> (`" + targets + "`)  y = Reshape <allowzero = `0|0|1`> (x, t)";
    };
    const std::string moved = kept + "|m, open|b, open|b, a, open|open, b|c, open, b";
    const std::string marks = "int64[1] open = {-1}, int64[1] zero = {0}";
    row("Reshape", "18", "float[`$1..3`, `$1..3`, `1|4`] x", marks, reshape(moved), 200);
    row("Reshape of an empty input", "18", "float[`$0..1`, `$0..2`, `1|4`] x", marks, reshape(kept), 200);
    row("Reshape of a selection", "18", "float[`$2..3`, `$2..3`, `1|4`] all", marks + ", bool[2] flags = {0, `0..1`}",
        "x = Compress <axis = `0..1`> (all, flags)  " + reshape(moved), 300);
    row("axes", "`13|21`", "float[`$1..2`, 1, `$1..2`] x", "int64[1] a = {`-3..2`}",
        "y = `Squeeze(x)|Squeeze(x, a)|Unsqueeze(x, a)|Flatten(x)|Flatten <axis = -1> (x)|Transpose(x)|Gather(x, a)`");
    row("reductions", "18", cube, "int64[1] a = {`-3..2`}, int64[0] none = {}",
        "y = Reduce`Sum|Max|Mean|L2|LogSumExp` <keepdims = `0..1`, noop_with_empty_axes = `0..1`> (x`|, a|, none`)  "
        "i = ArgMax <axis = `-3..2`, keepdims = `0..1`> (x)",
        200);
    row("broadcasts", "18", "float[`$0..2`, `$1..2`] x, float[`$0..2`, `$1..2`] z", "",
        "s = Shape(z)  y = `Add(x, z)|Max(x, z)|Expand(x, s)|Tile(x, s)`", 200);
    row("Concat", "18", "float[`0, 1|0, 2|n0, 2|n1, 2|3, n2`] x, float[`$1..2`, `2|n2`] z", "",
        "y = Concat <axis = 0> (`x, z|z, x|x, x`)");
    row("products", "18", "float[`|2, |1, |n2, |3, 1, `2] x, float[`2|2, 3|n1, 2, 3|n3, 2, 3`] z", "",
        "y = MatMul(x, z)");
    row("Einsum", "18", "float[`$1..2`, `$1..2`, `$1..2`] x, float[`$1..2`, `$1..2`, `$1..2`] z", "",
        R"(y = Einsum <equation = "`bij,bjk->bik|...ij,...jk->...ik|bij,bij->bij|bij,bjk|...j,...j|bIj,bjA|)"
        R"(b i j, b k j -> k i|iij,kjl->il|i...,j...->...ij|...Ij,...ja`"> (x, z))",
        600);
    row("Split", "18", "float[`$1..9`, 2] x", "", "y, b`, c = Split <num_outputs = 3>| = Split <num_outputs = 2>` (x)");
    row("sequences", "18", "float[`$1..6`, 2] x",
        "int64 one = {1}, int64 two = {2}, int64[2] list = {1, 1}, int64 i = {`-1..0`}",
        "q = SplitToSequence <keepdims = `0..1`, axis = `-1..1`> (x`|, one|, two|, list`)  y = SequenceAt(q, i)  "
        "r = SequenceInsert(q, x)  z = SequenceAt(r, i)  c = ConcatFromSequence <axis = `-1..1`, new_axis = `0..1`> "
        "(q)",
        300);
    row("Pad", "18", cube, "int64[2] p = {`-1..2`, `0..2`}, int64[1] a = {`-3..2`}", "y = Pad(x, p, , a)");
    row("CenterCropPad", "18", cube, "int64[1] s = {`1..5`}", "y = CenterCropPad <axes = [`-3..2`]> (x, s)");
    row("Range of floats", "18", "float[1] x",
        "float a = {`0|0.1|-0.3|1`}, float b = {`0.3|0.7|0.9|1|2.1|-1`}, float c = {`0.1|0.3|0.7|-0.1`}",
        "y = Range(a, b, c)", 200);
    row("Range of sizes", "18", "float[`$0..5`] x", "int64 a = {`-2..3`}, int64 c = {`1|1|2|-1`}",
        "b = Size(x)  y = Range(`a, b|b, a`, c)");
    const std::string line = "float[1, 2, `n1|n2|n3|n4|n5|n7|n8|n13|n16|n31`] x";
    row("chains of windows", "`12|19|22`", line + ", float[2, 2, `1..3`] w",
        "float[0] r = {}, float[3] k = {1, 1, `0.5|1.5|2|0.75`}",
        "a = `Conv|ConvTranspose` <" + window + "> (x, w)  b = MaxPool <" + pool + window +
            "> (a)  c = Resize(b, r, k)  "
            "d = AveragePool <" +
            pool + window + "> (c)  y = Conv <" + dilated + "> (d, w)  z = `Neg(y)|Neg(y)|Add(y, b)`",
        1200);
    row("windows on an empty axis", "18", "float[`1|n0`, 2, n0] x, float[2, 2, `1..3`] w", "",
        "y = Conv <strides = [`1..3`], pads = [`0..2`, `1..2`]> (x, w)", 200);
    const std::string index = "`-9|-4|-2|-1|0|1|2|5|9223372036854775807|-9223372036854775807`";
    const std::string step = "`1|1|2|3|-1|-2|-3`";
    row("Slices of a symbolic size", "18", "float[`n0|n1|n2|n3|n4|n7|n12`] x, float[`n0|n1|n2|n5`] z",
        "int64[1] a = {" + index + "}, int64[1] b = {" + index + "}, int64[1] c = {0}, int64[1] d = {" + step +
            "}, int64[1] e = {" + step + "}, int64[1] k = {`1..3`}",
        "n = Shape(z)  s = Shape(x)  m = `Neg(n)|Div(s, k)|Sub(s, k)|Sub(s, n)|Add(n, k)`  o = Neg(m)  "
        "y = Slice(x, `a|a|n|m|o`, `b|b|n|m|o`, c, d)  t = Slice(y, `a|b|k`, `a|b|s`, c, e)",
        2000);
    row("computed pads", "18", "float[`$1..9`, `$1..9`] x",
        "int64[1] k = {`2..5`}, int64[1] two = {2}, int64[2] rows = {-1, 2}, int64[1] flat = {-1}, int64[1] zero = "
        "{0}, "
        "int64[1] front = {-9223372036854775807}",
        "w = Shape <start = 1> (x)  r = Mod(w, k)  l = Sub(k, r)  p = Mod(l, k)  "
        "z = ConstantOfShape <value = int64[1] {0}> (two)  all = Concat <axis = 0> (`zero, p|p, r|k, l`, z)  "
        "pairs = Reshape(all, rows)  back = Slice(pairs, flat, front, zero, flat)  t = Transpose(back)  "
        "pads = Reshape(t, flat)  y = Pad(x, pads)  parts = Concat <axis = 0> (flat, `k|two`)  q = Reshape(y, parts)",
        200);
    row("small tables", "18", "float[`$1..5`, `$1..5`] x",
        "int64[2, 2] t = {3, -2, 0, 7}, int64[1] a = {`-2..1`}, int64[2] twice = {1, 2}, int64[1] flat = {-1}",
        "s = Shape(x)  u = `Add|Sub|Mul|Max|Min`(t, s)  v = `Transpose(u)|Tile(u, twice)|Gather <axis = 1> (u, a)|"
        "Concat <axis = 1> (u, t)|Concat <axis = 0> (t, u)|Abs(u)|Neg(u)|Gather(u, a)`  y = Reshape(v, flat)  "
        "b, c = Split <num_outputs = 2> (y)  d = Reduce`Sum|Max|Min|Prod` <keepdims = `0..1`> (y)",
        300);
    const std::string factor = "`0.1|0.3|0.5|0.7|1.5|2|-2.5|3`";
    row("sizes as floats", "18", "float[`$1..30`, `3|10|16|25`] x", "float k = {" + factor + "}",
        "s = Shape(x)  f = Cast <to = `1|1|11`> (s)  c = CastLike(k, f)  m = `Mul|Div|Add|Sub|Min|Max|Pow`(f, c)  "
        "r = `Floor|Ceil|Round|Identity|Neg|Abs|Sqrt`(m)  y = Cast <to = `7|6|9`> (r)  l = `Less|Equal`(r, f)",
        600);
    row("computed scales", "18", "float[`3|10|30`, `$1..20`] x", "float[1] k = {" + scale + "}, float[1] one = {1}",
        "q = `Mul|Div`(one, k)  s = Concat <axis = 0> (`q, k|one, q|k, k`)  y = Resize(x, , s)", 200);
    row("computed sizes", "18", "float[`$1..6`, `$1..9`] x", "int64[1] k = {`1..3`}",
        "s = Shape(x)  t = `Mul|Add|Div`(s, k)  n = Shape <start = 1> (x)  h = Div(n, k)  r = Sub(n, h)  "
        "p = Concat <axis = 0> (h, r)  "
        "y` = Resize(x, , , t)| = Resize <axes = [1]> (x, , , h)|, i = TopK(x, h)|, z = Split <axis = 1> (x, p)`",
        300);
    row("even Split", "13", "float[`$0..9`] x", "", "y, b`|, c` = Split(x)");
    row("rounding of sizes", "18", "float[`$0..9`] x", "int64 k = {`-3|-2|2|3|4`}, int64 j = {`-4..4`}",
        "n = Size(x)  a = `Add|Sub|Mul`(`n, j|j, n`)  y = `Div|Mod|Mod <fmod = 1>`(a, k)  b = `Abs|Neg|Identity`(y)  "
        "c = Clip(a, j`|, k`)  p = Less(b, k)  q = Equal(y, j)  r = `And|Or|Xor`(p, q)  z = Range(`j, b|a, j|y, n`, k)",
        1000);
    row("stacks", "18", "float[`$1..3`, 2] x", "int64 k = {`0..3`}, bool go = {`1|1|0`}",
        "n = Size(x)  y = Loop(`k|n`, `go|\"\"`) <body = b (int64 i, bool c) => (bool d, float[?, ?] s) "
        "{ d = `Identity(c)|Identity(go)|Not(c)|Less(i, k)`  s = Neg(x) }>");
    row("If", "18", "float[`$1..3`, 2] x", "int64 k = {`0..5`}",
        "n = Size(x)  c = Less(n, k)  y = If(c) <then_branch = a () => (float[] t) { t = Transpose(x) }, "
        "else_branch = b () => (float[] e) { e = Concat <axis = 0> (x, x) }>");
    row("STFT", "17", "float[`$1..2`, `$16..33`, 1] x, float[8] w", "int64 step = {`1..5`}, int64 n = {8}",
        "y = STFT `|<onesided = 0>|<onesided = 1>` (x, step`, w|, , n|, w, n`)");
    row("DFT", "`17|20`", "float[1, `$2..6`, `$2..6`, `1..2`] x", "int64 n = {`2..7`}",
        "y = DFT <onesided = `0..1`, inverse = `0..1`> (x`|, n`)", 200);
    row("signal windows", "17", "float[1] x",
        "int64 n = {`2..9`}, int64 m = {`8..17`}, int64 r = {8000}, float l = {0}, float h = {4000}",
        "y = `Hann|Hamming|Blackman`Window <periodic = `0..1`> (n)  z = MelWeightMatrix(n, m, r, l, h)", 30);
    row("searches", "18", "float`|[3]|[n2, 3]` x", "", "y = NonZero(x)", 20);
    row("selections", "18", cube + ", bool[1] c, int64[`$1..2`, 1] i",
        "int64[1] k = {1}, float d = {`2|2.5|3.9`}, float[2] v = {0, 1}",
        "y`, j = TopK <axis = 1> (x, k)| = Compress(x, c)| = Compress <axis = -1> (x, c)|, j, l, m = Unique(x)|"
        ", j, l, m = Unique <axis = 1> (x)| = GatherND(x, i)| = Gather <axis = -1> (x, k)| = OneHot <axis = -2> "
        "(i, d, v)`",
        200);
    row("blocks", "18", "float[1, `4|8|n4`, `2|4|n6`, 6] x", "", "y = `DepthToSpace|SpaceToDepth` <blocksize = 2> (x)",
        30);
    row("norms", "17", "float[2, 3, `$1..3`] x, float[1] s", "", "y, m, d = LayerNormalization <axis = `-3..2`> (x, s)",
        30);
    row("recurrences", "14", "float[`$1..3`, `$1..3`, 2] x, float[1, 9, 2] w, float[1, 9, 3] r", "",
        R"(y, h = GRU <hidden_size = 3, direction = "`forward|reverse`"> (x, w, r))", 20);
    row("Attention", "23",
        "float[1, 4, `$1..3`, 2] q, float[1, 2, 3, 2] k, float[1, 2, 3, 6] v, float[1, 2, 2, 2] p, float[1, 2, 2, 6] r",
        "", "y, a, b, c = Attention(q, k, v, , p, r)", 10);
    row("Attention of symbolic sizes", "23",
        "float[1, `$1..3`, `8|n8`] q, float[1, `3|n3`, `4|n4`] k, float[1, `3|n3`, `12|n12`] v, "
        "float[1, 2, `2|n2`, 2] p, float[1, 2, `2|n2`, 6] r",
        "", "y, a, b, c = Attention <q_num_heads = 4, kv_num_heads = 2> (q, k, v`, , p, r|`)", 200);
    row("Loop", "18", "float[`$1..3`, 2] x", "int64 n = {`0..3`}, bool go = {1}, int64[1] a = {0}",
        "y, w, z = Loop(n, go, x, x) <body = b (int64 i, bool c, float[] u, float[] v) => (bool d, float[] s, float[] "
        "t, "
        "int64 k) { d = Identity(c)  s = `Neg(u)|Concat <axis = 0> (u, x)|Unsqueeze(u, a)|Transpose(u)|Neg(x)`  "
        "t = Neg(`u|v|s`)  k = Size(v) }>",
        200);
    row("Scan", "18", "float[2] u, float[`$1..3`, 2, `$1..3`] x", "",
        "y, z = Scan(u, x) <num_scan_inputs = 1, scan_input_axes = [`0|2|-1`], scan_output_axes = [`0|1|-1`], body = b "
        "(float[] s, float[] item) => "
        "(float[2] t, float[?, ?] k) { t = Neg(s)  k = Neg(item) }>",
        30);

    const std::string bytes = "uint8[`$1..2`, `$4..7`, `$4..7`] x";
    row("the runtime's quantisers", "18", cube, steps + ", int16 wide = {0}",
        "q = com.microsoft.QuantizeLinear(x, s`|, z|, wide`)  y = com.microsoft.DequantizeLinear(q, s)", 20);
    row("QLinearAveragePool", "18", bytes, steps,
        "y = com.microsoft.QLinearAveragePool <channels_last = `0..1`, " + pool + window + "> (x, s, z, s, z)", 200);
    row("QLinearConv", "18", "uint8[1, `2, 7|7, 2`] x, uint8[3, 2, `1..3`] w", steps,
        "y = com.microsoft.QLinearConv <channels_last = `0..1`, " + dilated + "> (x, s, z, w, s, z, s, z)");
    row("QLinearConcat", "18", bytes, steps,
        "y = com.microsoft.QLinearConcat <axis = `-3..2`> (s, z, x, s, z, x, s, z)", 20);
    row("QLinearSoftmax", "18", "uint8[`$1..3`, 4] x", steps,
        "y = com.microsoft.QLinearSoftmax <opset = 13> (x, s, z, s, z)", 5);
    row("QLinearWhere", "18", bytes + ", bool[2, 1, 1] c, uint8[1] w", steps,
        "y = com.microsoft.QLinearWhere(c, w, s, z, x, s, z, s, z)", 10);
    row("QAttention", "18", "uint8[1, `$1..3`, 4] x, uint8[4, 24] w, float[24] b, float[2, 1, 2, `$1..3`, 4] p", steps,
        "y, r = com.microsoft.QAttention <num_heads = 2> (x, w, b, s, s, , z, z`|, p`)", 20);
    row("GatherBlockQuantized", "18", "uint8[3, 16] t, int64[`$1..3`, 2] i, float[3, `1..2`] s", "",
        "y = com.microsoft.GatherBlockQuantized <bits = `4|8`, block_size = 16> (t, i, s)", 30);
    row("MoE", "18", "float[`3|n3|1, 3`, 4] x, float[3, 2] r, float[2, 16, 4] a, float[2, 4, 8] b", "",
        R"(y = com.microsoft.MoE <activation_type = "swiglu", swiglu_fusion = 1, k = 1, normalize_routing_weights = 1> (x, r, a, , b))",
        10);
    row("DynamicQuantizeLSTM", "18",
        "float[`$1..3`, `$1..3`, 2] x, uint8[1, 2, 12] w, uint8[1, 3, 12] r, float[1] s, uint8[1] z", "",
        "y, h, c = com.microsoft.DynamicQuantizeLSTM <hidden_size = 3> (x, w, r, , , , , , s, z, s, z)", 10);
    row("MatMulBnb4", "18", "float[`$1..3`, 16] x, uint8[24] w, float[3] m", "",
        "y = com.microsoft.MatMulBnb4 <K = 16, N = 3, block_size = 16, quant_type = 1> (x, w, m)", 5);
    row("QEmbedLayerNormalization", "18", "int32[`$1..2`, `$1..3`] i, uint8[5, 4] t, uint8[4] g", steps,
        "y, m = com.microsoft.QEmbedLayerNormalization(i, , t, t, , g, g, , s, s, , s, s, z, z, , z, z)", 10);
  }
  void claimsHoldWhenTheGraphRuns() {
    QFETCH(const std::string, opsets);
    QFETCH(const std::string, graph);
    QFETCH(const int, seeds);
    const std::string model =
        R"(<ir_version: 10, opset_import: ["" : )" + opsets + R"(, "com.microsoft" : 1]> )" + graph;
    Tally tally;
    for (int seed = 1; seed <= seeds; ++seed) {
      Random random(seed);
      runAndCompare(filledIn(model, random), tally);
    }
    QVERIFY2(tally.faults.empty(), fmt::format("{} faults: {}", tally.faults.size(), join(tally.faults, "\n")).c_str());
    // Some choices make no valid graph. The test would hold for none at all, and for inference that claims nothing.
    QVERIFY2(tally.runs > seeds / 5, tally.lastError.c_str());
    QVERIFY(tally.claims > tally.runs / 2);
  }
};

GRAFT_TEST(InferencePropertyTest);

}  // namespace
}  // namespace graft::test

#include "inference_property_test.moc"
