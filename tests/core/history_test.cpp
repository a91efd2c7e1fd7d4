// Undo, splitting and dropping steps, provenance, and recipes.
#include <set>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/edits/named_inputs.h"
#include "core/edits/node_edits.h"
#include "core/graph/queries.h"
#include "core/history/actions/choose_target.h"
#include "core/history/actions/convert.h"
#include "core/history/actions/edit_by_hand.h"
#include "core/history/journal.h"
#include "core/history/provenance.h"
#include "core/history/replay.h"
#include "core/history/rule_cache.h"
#include "core/io/model_file.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr const char* twoPairs =
    "g (float[4] x) => (float[] y) { a = Neg(x)  b = Neg(a)  r = Relu(b)  c = Neg(r)  d = Neg(c)  y = Sin(d) }";
constexpr const char* twice = "rule twice {\n match { y = Neg(Neg(x)) }\n rewrite { y = x }\n}\n";

std::string titlesOf(const Workspace& workspace) {
  std::vector<std::string> titles;
  for (const Step& step : workspace.steps())
    titles.push_back(step.title + (titles.size() < workspace.position() ? "" : " (undone)"));
  return join(titles, "; ");
}

bool applyAt(Workspace& workspace, const Rule& rule, const std::string& name) {
  const std::vector<Findings> found = findSites(workspace.borrowModel(), {&rule}, {});
  for (const Site& site : found[0].matches) {
    if (site.name == name) return workspace.applySite(rule, site);
  }
  return false;
}

/// It may not fit the model.
ModelEdit randomEdit(const Model& model, Random& random) {
  const auto pick = [&](const auto& items) { return items[random.between(0, std::ssize(items) - 1)]; };
  std::vector<NodeId> nodes = model.nodes();
  std::erase_if(nodes, [&](NodeId id) { return model[id].isConstant(); });
  if (nodes.empty() || inputsOf(model).empty()) return FreezeWeights{};
  const NodeId node = pick(nodes);
  const std::string& input = model[pick(inputsOf(model))].name;
  const std::vector<std::string> sizes = sizeNamesOf(model);
  const std::vector<EditableOperand> operands = editableOperandsOf(model, node);
  switch (random.between(0, 10)) {
    case 0: return FixSizes{.sizes = {{sizes.empty() ? "" : pick(sizes), random.between(1, 3)}}};
    case 1: return FreeAxes{{{input, 0, "rows"}}};
    case 2: return BindInputs{{{input, "1"}}};
    case 3: return CutModel{.from = {labelOf(model, node)}};
    case 4: return CutModel{.to = {labelOf(model, node)}};
    case 5: return ExposeValues{{labelOf(model, node)}};
    case 6: return RenamePorts{{{input, input + "_new"}}};
    case 7: return BypassNode{nameOfNode(model, node)};
    case 8: return FreezeWeights{};
    default:
      if (operands.empty()) return FreezeWeights{};
      const EditableOperand operand = pick(operands);
      if (operand.slot) return SetConstant{nameOfNode(model, node), *operand.slot, "2"};
      return SetAttribute{nameOfNode(model, node), operand.name, "1"};
  }
}

void lowerAtRandom(Workspace& workspace, size_t kind) {
  RuleCache cache;
  ActionContext context{[&](const RuleList& list) { return cache.compile(list); }};
  if (kind == 0) {
    workspace.convertOpset(13);
  } else if (kind == 1) {
    workspace.perform(std::make_shared<LowerAction>(LoweringScope(), loweringRules({})), context);
  } else {
    Target target{.opset = 19,
                  .operators = {{Op("Conv"), Op("Add"), Op("Mul"), Op("Min"), Op("Max"), Op("Transpose")}}};
    workspace.perform(std::make_shared<ChooseTargetAction>(kind == 2 ? std::make_shared<Target>(target) : nullptr),
                      context);
  }
}

/// Does one of the things that a user can do to a history.
void actAtRandom(Workspace& workspace, const Rules& rules, Random& random) {
  const auto below = [&](size_t count) {
    return static_cast<size_t>(random.between(0, static_cast<int64_t>(count) - 1));
  };
  const size_t steps = workspace.steps().size();
  // An edit may be refused, at once or when it is made again after a drop. The history is then as it was.
  const auto mayBeRefused = [](const std::string& error) {
    if (!error.starts_with("step ") && error != "no error") QFAIL(error.c_str());
  };
  switch (below(17)) {
    case 0: workspace.convertOpset(std::max(workspace.model().opset(), static_cast<int>(14 + below(6)))); break;
    case 1: workspace.applyRules(rules, {}, below(2) == 0 ? SIZE_MAX : 1 + below(9)); break;
    case 2: workspace.goTo(below(steps + 1)); break;
    case 3: workspace.goToEdit(below(workspace.editsUpTo(steps) + 1)); break;
    case 4: workspace.seekEdit(below(workspace.editsUpTo(steps) + 1)); break;
    case 5: workspace.restore(); break;
    case 6:
      if (steps > 0) mayBeRefused(errorOf([&] { dropStep(workspace, below(steps)); }));
      break;
    case 7:
      if (const size_t step = steps > 0 ? below(steps) : 0; steps > 0)
        mayBeRefused(errorOf([&] { dropRewrite(workspace, step, below(workspace.steps()[step].edits.size())); }));
      break;
    case 8:
    case 9:
    case 10:
    case 11: {
      ActionContext context{.number = steps + 1};
      mayBeRefused(errorOf(
          [&] { workspace.perform(std::make_shared<EditAction>(randomEdit(workspace.model(), random)), context); }));
      break;
    }
    case 12: lowerAtRandom(workspace, below(4)); break;
    default: {
      std::vector<Findings> all = findSites(workspace.borrowModel(), rules, {});
      std::erase_if(all, [](const Findings& findings) { return findings.matches.empty(); });
      if (all.empty()) break;
      const Findings& findings = all[below(all.size())];
      if (below(2) == 0) {
        workspace.applyRules({findings.rule});
      } else {
        workspace.applySite(*findings.rule, findings.matches[below(findings.matches.size())]);
      }
    }
  }
}

class HistoryTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

  Recipe throughAFile(const Workspace& workspace) const {
    saveRecipe({.steps = recordSteps(workspace)}, {file("steps.json"), FileKind::Recipe, {}});
    return loadRecipe(file("steps.json"));
  }

  /// Undone to the start it saves the original; and its recipe gives the same steps, with the same bytes after each.
  /// `edits` gets the kinds of edit that were among them.
  void undoAndReplayAtRandom(const Path& path, int seeds, std::set<size_t>& edits) const {
    const Rules rules = builtIn({"default"});
    for (int seed = 0; seed < seeds; ++seed) {
      Workspace workspace(loadModelOrSample(path));
      const std::string original = bytesOf(workspace.model());
      Random random(seed);
      for (int i = 0; i < 14; ++i) actAtRandom(workspace, rules, random);
      for (const RecipeStep& step : recordSteps(workspace)) {
        if (const auto* edit = dynamic_cast<const EditAction*>(step.action.get())) edits.insert(edit->edit().index());
      }

      Workspace again(loadModelOrSample(path));
      QCOMPARE(join(mapped(replay(again, throughAFile(workspace), {}).gone, &GoneSite::reason)), "");
      QCOMPARE(titlesOf(again), titlesOf(workspace));
      for (size_t position = workspace.steps().size() + 1; position-- > 0;) {
        workspace.goTo(position);
        again.goTo(position);
        QVERIFY2(bytesOf(workspace.model()) == bytesOf(again.model()),
                 fmt::format("seed {}, step {}", seed, position).c_str());
        if (position > 0) QCOMPARE(workspace.steps()[position - 1].nodesAfter, workspace.model().nodeCount());
      }
      QVERIFY2(bytesOf(workspace.model()) == original, fmt::format("seed {}", seed).c_str());
    }
  }

  std::string errorInRecipe(const std::string& rest) const {
    writeFile(file("bad.json"), R"({"format": "graft-recipe", )" + rest + "}");
    return errorOf([&] {
      Workspace workspace(modelOf(twoPairs));
      replay(workspace, loadRecipe(file("bad.json")), {});
    });
  }

 private Q_SLOTS:
  void filesImportedAlongManyPathsAreComparedOnce() {
    const auto ladder = [](const std::string& text) {
      StoredFilePtr file = std::make_shared<StoredFile>(StoredFile{"base.graft", text});
      for (int i = 0; i < 60; ++i)
        file = std::make_shared<StoredFile>(StoredFile{"rung.graft", "", {{"a.graft", file}, {"./a.graft", file}}});
      return file;
    };
    QVERIFY(*ladder("one") == *ladder("one"));
    QVERIFY(*ladder("one") != *ladder("two"));
  }

  void anyHistoryOfExportsUndoesAndReplays_data() {
    QTest::addColumn<std::string>("path");
    QTest::addColumn<int>("seeds");
    QTest::newRow("sample") << std::string() << 30;
    for (const Path& path :
         exportsOf({"llama", "branches", "mobilenet"},
                   {"llama_gqa_kv_torchscript", "loop_if_scripted", "vit_functions", "ppocr_v2_cls"}))
      QTest::newRow(path.stem().c_str()) << path.string() << 2;
  }

  void anyHistoryOfExportsUndoesAndReplays() {
    QFETCH(std::string, path);
    QFETCH(int, seeds);
    std::set<size_t> edits;
    undoAndReplayAtRandom(path, seeds, edits);
  }

  void anyHistoryOfEditsUndoesAndReplays() {
    saveModel(
        modelOf("g (float[n, 2] x, float[1, 2] z, float k, float[2] w) => (float[] y) <float[2] w = {1, 2}, float c = "
                "{3}> { a = Mul(x, w)  b = Add(a, z)  d = Mul(b, c)  e = Mul(d, c)  f = Max(e, k)  y = Softmax(f) }"),
        file("small.onnx"));
    std::set<size_t> edits;
    undoAndReplayAtRandom(file("small.onnx"), 60, edits);
    QCOMPARE(edits.size(), std::variant_size_v<ModelEdit>);
  }

  void seekingLeavesAtMostTwoParts() {
    Workspace workspace(loadModelOrSample({}));
    workspace.applyRules(builtIn({"default"}));
    const std::string whole = titlesOf(workspace);
    const std::string result = bytesOf(workspace.model());
    const size_t count = workspace.edits().size();
    for (const size_t edit : {1, 2, 5, 3}) {
      workspace.seekEdit(edit);
      QCOMPARE(workspace.edits().size(), edit);
      QCOMPARE(workspace.steps().size(), 2);
    }
    workspace.seekEdit(count);
    QCOMPARE(titlesOf(workspace), whole);
    QCOMPARE(bytesOf(workspace.model()), result);
  }

  void aDroppedStepCanComeBack() {
    Workspace workspace(loadModelOrSample({}));
    workspace.convertOpset(14);
    QVERIFY(applyAt(workspace, *builtIn({"hardswish"})[0], "first"));
    workspace.applyRules(builtIn({"transpose_transpose"}));
    const std::string before = bytesOf(workspace.model());

    const ReplayOutcome result = dropStep(workspace, 0);
    QCOMPARE(titlesOf(workspace), "transpose_transpose × 1");
    QCOMPARE(workspace.model().opset(), 13);
    QCOMPARE(result.gone.size(), 1);
    VERIFY_HAS(result.warnings[0], "`hardswish` at first is left out: the rule does not match there");

    workspace.restore();
    QCOMPARE(titlesOf(workspace), "Opset 13 → 14; hardswish × 1; transpose_transpose × 1");
    QCOMPARE(bytesOf(workspace.model()), before);

    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, dropStep(workspace, 0, stop.get_token()));
    QCOMPARE(workspace.position(), 3);
    QCOMPARE(bytesOf(workspace.model()), before);
  }

  void aDroppedRewriteIsNotMadeAgain() {
    Workspace workspace(modelOf(twoPairs));
    workspace.applyRules(RuleText(twice).rules());
    QCOMPARE(rewritesOf(workspace, 0)[0].site, "d");
    QCOMPARE(rewritesOf(workspace, 0)[0].change, "Neg, Neg removed");
    dropRewrite(workspace, 0, 0);
    QCOMPARE(operatorsOf(workspace.model()), "Relu Neg Neg Sin");
  }

  void aNodeKnowsWhereItCameFrom() {
    Workspace workspace(loadModelOrSample({}));
    workspace.convertOpset(18);
    workspace.applyRules(builtIn({"default"}));
    const auto storyOf = [&](const std::string& name) {
      const Provenance found = provenanceOf(workspace, findNode(workspace.model(), name));
      return join(mapped(found.rewrites, &RewriteNote::rule)) + ": " +
             join(mapped(found.originals, &Provenance::Original::name));
    };
    QCOMPARE(storyOf("stem_shifted"), "conv_scale, conv_shift: stem, stem_scaled, stem_shifted");
    QCOMPARE(storyOf("first"), "hardswish: first_sum, first_gate, first_product, first");
    QCOMPARE(storyOf("pooled"), "convert_opset: pooled");
    VERIFY_HAS(storyOf("scores"), ": columns, product, scores");
    QCOMPARE(storyOf("second_sum"), ": ");
  }

  void aRecipeHoldsEachTextOfARuleWithItsImports() {
    writeFile(file("parts.graft"), "pattern back(x) = Neg(Neg(x))\n");
    Workspace workspace(modelOf(twoPairs));
    for (const auto& [site, result] : {std::pair("b", "Abs(x)"), {"d", "Exp(x)"}}) {
      writeFile(
          file("mine.graft"),
          fmt::format("import \"parts.graft\"\nrule mine {{\n match {{ y = back(x) }}\n rewrite {{ y = {} }}\n}}\n",
                      result));
      Library library;
      QVERIFY(applyAt(workspace, *library.choose({{file("mine.graft")}})[0], site));
    }
    std::filesystem::remove(file("mine.graft"));
    writeFile(file("parts.graft"), "pattern back(x) = Sin(x)\n");
    Workspace again(modelOf(twoPairs));
    replay(again, throughAFile(workspace), {});
    QCOMPARE(operatorsOf(again.model()), "Abs Relu Exp Sin");
  }

  void aRecipeHoldsAnEditedBuiltInFile() {
    Library shipped;
    const Source& source = *shipped.choose({{"relu_relu"}})[0]->span.source;
    Library edited({{source.name, "rule relu_relu {\n match { y = Relu(x) }\n rewrite { y = Abs(x) }\n}\n" +
                                      QString::fromStdString(source.text)
                                          .replace("graft 1", "")
                                          .replace("rule relu_relu", "rule former")
                                          .toStdString()}});
    Workspace workspace(modelOf(twoPairs));
    QVERIFY(workspace.applyRules(edited.choose({{"relu_relu"}})));
    Workspace again(modelOf(twoPairs));
    replay(again, throughAFile(workspace), {});
    QCOMPARE(operatorsOf(again.model()), "Neg Neg Abs Neg Neg Sin");
  }

  void onAnotherModelRulesApplyAndGoneSitesAreNamed() {
    const RuleText text(twice);
    Workspace workspace(modelOf(twoPairs));
    QVERIFY(applyAt(workspace, *text.rules()[0], "b"));
    workspace.applyRules(text.rules());
    Workspace other(modelOf("g (float[4] x) => (float[] y) { p = Neg(x)  q = Neg(p)  y = Cos(q) }"));
    const ReplayOutcome result = replay(other, throughAFile(workspace), {"other.onnx", "another hash"});
    QCOMPARE(operatorsOf(other.model()), "Cos");
    QCOMPARE(join(result.warnings), "step 1: `twice` at b is left out: the model has no such node");
    QVERIFY(!result.sameModel && !result.strayed);
  }

  void aRecipeInAnotherFolderNamesItsModelPlainly() {
    std::filesystem::create_directories(file("deep/recipes"));
    std::filesystem::create_directory_symlink(file("deep/recipes"), file("shortcut"));
    writeFile(file("blob"), "");
    std::filesystem::create_symlink(file("blob"), file("linked.onnx"));
    Recipe recipe;
    recipe.origin.path = file("linked.onnx");
    saveRecipe(recipe, {file("shortcut/r.json"), FileKind::Recipe, {}});
    QCOMPARE(loadRecipe(file("shortcut/r.json")).origin.path,
             std::filesystem::canonical(file("blob")).replace_filename("linked.onnx"));
  }

  /// The file stands for what users have stored: it must go on working as it is.
  void versionOneIsRead() {
    const Recipe recipe = loadRecipe(sourceFile("tests/data/recipe-1.json"));
    QCOMPARE(recipe.origin.path, sourceFile("tests/data/in/m.onnx"));
    Workspace workspace(modelOf(twoPairs));
    const ReplayOutcome result = replay(workspace, recipe, {});
    QCOMPARE(operatorsOf(workspace.model()), "Relu Neg Neg Cos");
    QCOMPARE(workspace.steps().size(), 4);
    QVERIFY(result.strayed);
    VERIFY_HAS(join(result.warnings),
               "step 3 made 1 rewrite and left 4 nodes; when it was recorded, it made 1 and left 9");
  }

  void aBadRecipeNamesItsFault() {
    const auto withStep = [&](const std::string& step) {
      return errorInRecipe(R"("format_version": 1, "steps": [)" + step + "]");
    };
    VERIFY_HAS(errorInRecipe("oops"), "is not JSON");
    VERIFY_HAS(errorInRecipe(R"("format_version": 99)"), "version 99 of the format");
    VERIFY_HAS(errorInRecipe(R"("format_version": 1)"), "`steps` is missing");
    VERIFY_HAS(withStep("3"), "`steps[0]` must be an object");
    VERIFY_HAS(withStep(R"({"do": "convert", "opset": "14"})"), "`steps[0].opset` must be a whole number");
    VERIFY_HAS(withStep(R"({"do": "apply", "rules": [], "site": []})"), "did you mean `sites`?");
    VERIFY_HAS(withStep(R"({"do": "resume"})"), "`stop_after`");
    VERIFY_HAS(withStep(R"({"do": "apply", "rules": ["hardswich"]})"), "did you mean `hardswish`?");
    VERIFY_HAS(withStep(R"({"do": "apply", "rules": ["a.graft:b"]})"), "none has the id `a.graft`");
  }

  void aRecipeReadsNoRuleFile() {
    writeFile(file("beside.graft"), twice);
    const auto stored = std::make_shared<StoredFile>(file("mine.graft"), "import \"beside.graft\"");
    VERIFY_HAS(errorOf([&] { RuleCache().compile({{{"twice", stored}}}); }), "is not among the stored files");
  }

  void onlyAJournalWithoutAnOwnerIsAbandoned() {
    const Path folder = file("journals");
    QVERIFY(Journal::abandoned(folder).empty());
    {
      Journal journal(folder);
      journal.write({});
      QVERIFY(Journal::abandoned(folder).empty());
      std::filesystem::copy(folder, file("as a crash leaves it"));
    }
    QVERIFY(std::filesystem::is_empty(folder));
    const std::vector<Path> left = Journal::abandoned(file("as a crash leaves it"));
    QCOMPARE(left.size(), 1);
    QVERIFY(loadRecipe(left[0]).steps.empty());
    Journal::discard(left[0]);
    QVERIFY(std::filesystem::is_empty(file("as a crash leaves it")));
  }
};

GRAFT_TEST(HistoryTest);

}  // namespace
}  // namespace graft::test

#include "history_test.moc"
