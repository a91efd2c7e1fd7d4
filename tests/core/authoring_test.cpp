// What the editor asks of the engine: drafts, counts for the gutter, completion and help.
#include <ranges>

#include "core/authoring/assist.h"
#include "core/authoring/drafts.h"
#include "core/authoring/survival.h"
#include "core/authoring/vocabulary.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/match/matcher.h"
#include "core/sites/scan.h"
#include "core/verify/examples.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

Model tour() { return loadModel(sourceFile("resources/samples/tour.onnxtxt")); }

std::vector<NodeId> nodesNamed(const Model& model, const std::vector<std::string>& names) {
  return mapped(names, [&](const std::string& name) { return findNode(model, name); });
}

/// Up to `count` nodes that hang together.
std::vector<NodeId> randomRegion(const Model& model, const std::vector<NodeId>& all, Random& random, int64_t count) {
  const auto any = [&](const std::vector<NodeId>& nodes) { return nodes[random.between(0, std::ssize(nodes) - 1)]; };
  std::vector<NodeId> region{any(all)};
  while (--count > 0) {
    const Node& node = model[any(region)];
    std::vector<NodeId> near;
    for (const ValueId input : node.inputs) {
      if (!input || model[input].constant) continue;
      near.push_back(model[input].producer);
      append(near, usersOf(model, input));
    }
    std::erase_if(near, [&](NodeId other) { return !other || model[other].graph != node.graph; });
    if (!near.empty()) addOnce(region, any(near));
  }
  model.sortNodes(region);
  return region;
}

/// The text before `|` is what has been typed.
std::string offeredAt(const std::string& text) {
  const Library library;
  const Rules rules = library.builtInRules();
  const Source& source = *(*std::ranges::find(rules, "hardswish", &Rule::name))->span.source;
  return join(mapped(completionsAt(text, text.size(), library.definitionsOf(source)).items, &Completion::text), "|");
}

std::string withExample(std::string text, const std::string& rule, const std::string& example) {
  const Insertion insertion = insertionIntoRule(text, rule, example);
  return text.insert(insertion.offset, insertion.text);
}

constexpr auto patternText =
    "rule my_conv_mul2 {\n"
    "  match {\n"
    "    conv = Conv(x, weight: const, group = 2, pads = [1, 1, 1, 1])\n"
    "    add = Add(conv, 3)\n"
    "    clip = shared Clip(add, 0, 5)\n"
    "    y = Mul(conv, clip)\n"
    "  }\n"
    "  # rewrite { y = ... }\n"
    "}\n";

constexpr auto oddModel =
    "<ir_version: 8, opset_import: [\"\" : 18, \"my.domain\" : 1]>\n"
    "      g (float[4] x) => (float[] y) <float big = {123456792}, float endless = {inf}> {\n"
    "        a = Clip(x, , big)\n"
    "        b = Max(a, endless)\n"
    "        c, d = Split<num_outputs = 2>(b)\n"
    "        y = my.domain.fused_op<mode = \"a \\\"b\\\"\", table = float[1] {1}>(d) }";

constexpr auto counterexampleText =
    "  counterexample \"second\" (x: float[batch, 2, 8, 8]) {\n"
    "    add = Add(x, 3)\n"
    "    clip = Clip(add, 0, 5)\n"
    "    mul = Mul(x, clip)\n"
    "    y = Div(mul, 6)\n"
    "    other_use = Identity(clip)\n"
    "  }\n";

constexpr auto funnelRule = R"(match {
        sum = Add(x, k: const)
        gate = Clip(sum, 0, top: const)
        y = Div(Mul(x, gate), 6) | Div(gate, 6)
      }
      let channels = dim(x, 1)
      require channels == 2
      require item(top) == 6
      rewrite { y = Cast(x, to = int64) })";

constexpr auto colouredLine = R"(require Conv(x, group = 2) is float else "a # b" # why)";

constexpr auto colours = R"(0require 1Conv 7group 42 0is 3float 0else 5"a # b" 6# why)";

class AuthoringTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void writesAPatternForNodes() {
    const Model model = tour();
    const Draft draft = ruleFromNodes(
        model, nodesNamed(model, {"second_product", "depthwise", "second_sum", "second_gate"}), {"my_conv_mul"});
    QCOMPARE(draft.text, patternText);
  }

  void saysWhyNodesMakeNoPattern() {
    const Model model = tour();
    VERIFY_HAS(errorOf([&] { ruleFromNodes(model, {}, {}); }), "select the nodes");
    VERIFY_HAS(errorOf([&] { ruleFromNodes(model, nodesNamed(model, {"first_sum", "third_sum"}), {}); }),
               "must be connected");
    const Model old = modelOf("g (float[2, 3, 4] x) => (float[] y) { y = Softmax(x) }", 11);
    VERIFY_HAS(errorOf([&] { ruleFromNodes(old, old.nodes(), {}); }), "means something else");
  }

  void spellsOddNamesAndValues() {
    const Model model = parseModel(oddModel);
    const std::string text = ruleFromNodes(model, model.nodes(), {}).text;
    // NOLINTBEGIN(modernize-raw-string-literal): moc cannot read this one as a raw string.
    for (const char* part : {"Clip(x, max = 123456792)", "max1 = Max(clip, endless: const)", "y, split1 = Split(max1",
                             "my.domain.\"fused_op\"(split1, mode = \"a \\\"b\\\"\", ...)"})
      VERIFY_HAS(text, part);
    // NOLINTEND(modernize-raw-string-literal)
  }

  void aPatternMatchesTheNodesOfExportsThatItCameFrom() {
    std::vector<Path> paths = exports();
    paths.push_back(sourceFile("resources/samples/tour.onnxtxt"));
    Random random(3);
    for (const Path& path : paths) {
      const Model model = loadModel(path);
      std::vector<NodeId> all = model.nodes();
      std::erase_if(all, [&](NodeId node) { return model[node].isConstant(); });
      for (int round = 0; round < 20; ++round) {
        const std::vector<NodeId> region = randomRegion(model, all, random, random.between(1, 12));
        const std::string error = errorOf([&] { ruleFromNodes(model, region, {}); });
        QVERIFY2(error == "no error" || error.find("means something else") != std::string::npos,
                 fmt::format("{} at {}: {}", path.filename().string(), labelOf(model, region.back()), error).c_str());
      }
    }
  }

  void keepsSitesAsTestsThatPass() {
    Model model = tour();
    std::string text =
        "rule gate { match { g = Clip(Add(x, 3), 0, top: const)\n y = Div(Mul(x, g), 6) }\n"
        "rewrite { y = Mul(Mul(x, Clip(Add(x, 3), 0, top)), 1/6) } }";
    const Findings found = RuleText(text).findIn(model);
    const std::string counterexample = exampleFromSite(model, found.nearMisses[0], false);
    QCOMPARE(counterexample, counterexampleText);
    text =
        withExample(withExample(text, "gate", exampleFromSite(model, found.matches[0], true)), "gate", counterexample);
    const RuleText tested(text);
    LocalRuntime runtime;
    QCOMPARE(tested.rules()[0]->examples.size(), 2U);
    for (const Example& example : tested.rules()[0]->examples)
      QCOMPARE(runExample(*tested.rules()[0], example, {runtime}).failure, "");
    VERIFY_HAS(errorOf([&] { insertionIntoRule("rule gate { match {", "gate", ""); }), "has errors");
  }

  void anExampleFromExportsMatchesAsItsSiteDid() {
    const Library library;
    std::map<const Rule*, int> tried;
    for (const Path& path : exports()) {
      const Model model = loadModel(path);
      for (const Rule* rule : library.builtInRules()) {
        if (rule->isPass || tried[rule] == 2) continue;
        const std::vector<NodeId> roots = possibleRoots(model, *rule);
        Matcher matcher(model, *rule);
        const auto root = std::ranges::find_if(roots, [&](NodeId node) { return matcher.match(node).has_value(); });
        if (root == roots.end()) continue;
        std::string lines;
        const std::string error =
            errorOf([&] { lines = exampleFromSite(model, describe(model, *matcher.match(*root)), true); });
        if (error.find("is not known") != std::string::npos) continue;
        QCOMPARE(error, "no error");
        const Draft copy = copyOfRule(*rule, library.definitionsOf(*rule->span.source), "", {});
        const RuleText tested(withExample(copy.text, copy.name, lines));
        const auto matches = [&](bool computeConstants) {
          const Model built = buildExample(tested.rules()[0]->examples.back(), model.opset(), computeConstants);
          return !scan(built, *rule).matches.empty();
        };
        bool found = false;
        const std::string failure = errorOf([&] { found = matches(true) || matches(false); });
        QVERIFY2(found, fmt::format("{} in {}: {}\n{}", rule->name, path.filename().string(), failure, lines).c_str());
        ++tried[rule];
      }
    }
    QVERIFY(std::ranges::count(tried | std::views::values, 2) > (usesRealModels() ? 15 : 5));
  }

  void everyBuiltInRuleCanBeCopiedIntoOneFile() {
    const Library library;
    std::string text = "graft 1\n";
    for (const Rule* rule : library.builtInRules()) {
      if (rule->isPass) continue;
      const Draft alone = copyOfRule(*rule, library.definitionsOf(*rule->span.source), "", {});
      QCOMPARE(alone.name, "my_" + rule->name);
      if (rule->topic == "activations")
        text += copyOfRule(*rule, library.definitionsOf(*rule->span.source), text, {}).text;
      QVERIFY2(errorOf([&] { RuleText{alone.text}; }) == "no error", alone.text.c_str());
    }
    Model model = tour();
    QCOMPARE(RuleText(text).findIn(model).nearMisses[0].name, "first");
  }

  void countsTheSitesAfterEachLine() {
    const Model model = tour();
    const RuleText text = RuleText::probe(funnelRule);
    const auto shown = [](const Survivors& line) { return fmt::format("{}:{}", line.span.line(), line.sites); };
    QCOMPARE(join(mapped(survivorsOf(model, *text.rules()[0]), shown), " "), "3:6 4:3 5:3 8:3 9:2 10:0");
  }

  void theLastCountInExportsIsThatOfTheMatches() {
    const Library library;
    for (const Path& path :
         exportsOf({"bert", "mobilenet", "nhwc"}, {"bert_opset14", "ppocr_v4_det", "nhwc_transposes_dynamo"})) {
      const Model model = loadModel(path);
      for (const Rule* rule : library.builtInRules()) {
        if (!rule->hasRewrite) continue;
        QVERIFY2(survivorsOf(model, *rule).back().sites == scan(model, *rule).matches.size(), rule->name.c_str());
      }
    }
  }

  void completesByPlace() {
    QCOMPARE(offeredAt("ru"), "rule");
    QCOMPARE(offeredAt("rule r {\n  re"), "require|rewrite");
    QCOMPARE(offeredAt("rule r { match { y = HardS"), "HardSigmoid|HardSwish");
    QCOMPARE(offeredAt("rule r { match { y = Conv(x, w, dil"), "dilations = ");
    QCOMPARE(offeredAt("rule r { match { y = Conv(Pad(x, mo"), "mode = |Mod");
    QCOMPARE(offeredAt("rule r { match { y = sixth"), "sixth_of");
    QCOMPARE(offeredAt("rule r { match { y = Relu(varied) }\n require vari"), "varied|varies_only_along");
    QCOMPARE(offeredAt("rule r { match { re"), "");
    QCOMPARE(offeredAt("rule r { # Rel"), "");
    QCOMPARE(offeredAt("rule r \"Rel"), "");
    QCOMPARE(completionsAt("rule r { match { y = Re(x) } }", 23, {}).start, 21U);
  }

  void helpsWithOperatorsAttributesAndHelpers() {
    const std::string text = "rule r { match { y = Conv(x, w, group = 2) }\n require rank(x) == 4 }";
    const auto at = [&](const char* word) { return helpAt(text, text.find(word) + 1, {}); };
    VERIFY_HAS(at("Conv")->title, "Conv(X, W, B?)");
    QVERIFY(findNamed(at("Conv")->rows, "dilations"));
    VERIFY_HAS(at("group")->title, "by default 1");
    QCOMPARE(at("rank")->title, "rank(x)");
    VERIFY_HAS(at("require")->text, "provably true");
    QVERIFY(!at(" w,"));
  }

  void anyPrefixCanBeCompletedAndColoured() {
    const std::string text =
        readFile(sourceFile("resources/rules/common.graft")).substr(0, 700) + "\n(?(,é\"\\\n.. a.?= ) } ] rule";
    for (size_t offset = 0; offset <= text.size(); ++offset) {
      QVERIFY(completionsAt(text, offset, {}).start <= offset);
      helpAt(text.substr(0, offset + 1), offset, {});
    }
    const std::string line = colouredLine;
    const auto shown = [&](const Coloured& part) {
      return fmt::format("{}{}", static_cast<int>(part.kind), line.substr(part.begin, part.end - part.begin));
    };
    QCOMPARE(join(mapped(colourLine(line), shown), " "), colours);
  }
};

GRAFT_TEST(AuthoringTest);

}  // namespace
}  // namespace graft::test

#include "authoring_test.moc"
