// After any run of edits, undos and changes of rules, the incremental matcher must say what a fresh search says.
#include "core/sites/incremental_matcher.h"

#include <fmt/ranges.h>

#include <set>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/io/model_file.h"
#include "core/rewrite/convert_opset.h"
#include "core/rewrite/driver.h"
#include "core/sites/context_classes.h"
#include "core/sites/scan.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

std::string textOf(Span span) {
  return span.source ? fmt::format("{}:{}:{}", span.source->name, span.begin, span.end) : "-";
}

std::string textOf(const Site& site) {
  const auto ids = [](const std::vector<NodeId>& nodes) { return mapped(nodes, &NodeId::index); };
  std::string text = fmt::format("{}/{} #{} {} {} removes {} sees {} rivals {} {}", site.scope, site.name,
                                 site.root.index, site.nodeNames, ids(site.nodes), ids(site.removed),
                                 ids(site.witnesses), site.rivals, site.resemblance);
  for (const Binding& binding : site.bindings)
    text += fmt::format(" {}={}:{}", binding.name, binding.text, binding.detail);
  for (const Span call : site.matchedCalls) text += " " + textOf(call);
  for (const Difference& d : site.differences) {
    text += fmt::format(" | {}@{} {} {} {} {}", nameOf(d.kind), d.nodeName, textOf(d.span),
                        d.pattern ? textOf(d.pattern->span) : "", d.found, d.message);
  }
  for (const Remedy& remedy : site.remedies)
    text += fmt::format(" > {} {} {}", remedy.text(), textOf(remedy.span), remedy.completes);
  return text;
}

std::vector<std::string> linesOf(const Findings& findings) {
  std::vector<std::string> lines;
  for (const auto* sites : {&findings.matches, &findings.nearMisses}) {
    for (const Site& site : *sites) lines.push_back(textOf(site));
  }
  for (const Cause& cause : findings.causes) lines.push_back(fmt::format("{} {}", cause.text, cause.sites));
  for (const Advice& advice : findings.advice) lines.push_back(advice.text());
  lines.emplace_back(findings.gaveUp ? "gave up" : "end");
  return lines;
}

/// A model, its history and an incremental matcher.
class Bench {
 public:
  Bench(Model model, uint64_t seed) : model_(std::move(model)), random_(seed) {}

  void choose(const std::string& text, const std::vector<std::string>& builtIn) {
    library_ = std::make_shared<Library>();
    rules_ = library_->addText("test.graft", text);
    if (library_->diagnostics().errorCount() > 0) fail("{}", library_->diagnostics().render());
    append(rules_, library_->choose({builtIn}));
    live_.setRules(rules_, library_->foldingPasses(), library_);
  }

  const IncrementalMatcher::Update& update(const std::stop_token& stop = {}) {
    IncrementalMatcher::Update next = live_.update(stop);
    if (next.isIncremental) {
      for (const auto& [rule, site] : next.gone) accountedFor_ &= sites_.erase(site) == 1;
      for (const auto& [rule, site] : next.come) accountedFor_ &= sites_.insert(site).second;
    }
    std::set<SitePtr> listed;
    for (const FindingsPtr& findings : next.findings) {
      for (const SiteList* list : {&findings->matches, &findings->nearMisses}) {
        for (size_t i = 0; i < list->size(); ++i) listed.insert(list->share(i));
      }
    }
    accountedFor_ &= !next.isIncremental || listed == sites_;
    sites_ = std::move(listed);
    return last_ = std::move(next);
  }

  /// Empty if there is none.
  std::string differenceFromFresh() {
    update();
    if (!accountedFor_) return "the sites that came and went do not add up";
    const std::vector<Findings> fresh = findSites(model_, rules_, library_->foldingPasses());
    for (size_t i = 0; i < fresh.size(); ++i) {
      const std::vector<std::string> expected = linesOf(fresh[i]);
      const std::vector<std::string> found = linesOf(last_.findings[i]->copy());
      const auto [ours, theirs] = std::ranges::mismatch(found, expected);
      if (ours != found.end())
        return fmt::format("{} after {}:\nlive:  {}\nfresh: {}", rules_[i]->name, lastAction_, *ours, *theirs);
    }
    return {};
  }

  /// Applies a match, a few rewrites or a conversion, or undoes or redoes some.
  void act() {
    const int64_t kind = random_.between(0, 19);
    if (kind < 4 && done_ > 0) {
      for (int64_t i = random_.between(1, std::min<int64_t>(done_, 3)); i > 0; --i) model_.undo(noted(edits_[--done_]));
      lastAction_ = "undoing " + edits_[done_].rule + " at " + edits_[done_].site;
    } else if (kind < 6 && done_ < std::ssize(edits_)) {
      lastAction_ = "redoing " + edits_[done_].rule + " at " + edits_[done_].site;
      model_.redo(noted(edits_[done_++]));
    } else if (kind == 6) {
      lastAction_ = "some rewrites";
      for (Edit& edit : applyRules(model_, rules_, {}, random_.between(2, 30)).edits) push(std::move(edit));
    } else if (kind == 7 && random_.uniform() < 0.2) {
      lastAction_ = "a conversion";
      errorOf([&] { push(convertOpset(model_, 23)); });
    } else {
      applyAnyMatch();
    }
  }

  /// One of the first so many of a rule. Returns false if there is none.
  bool applyAnyMatch(size_t among = SIZE_MAX) {
    std::vector<FindingsPtr> open = last_.findings;
    std::erase_if(open,
                  [](const FindingsPtr& found) { return found->matches.empty() || !found->rule->changesModel(); });
    if (open.empty()) return false;
    const LiveFindings& found = *open[random_.between(0, std::ssize(open) - 1)];
    const Site& site =
        found.matches[random_.between(0, static_cast<int64_t>(std::min(among, found.matches.size())) - 1)];
    lastAction_ = found.rule->name + " at " + site.name;
    errorOf([&] { push(applySite(model_, *found.rule, site)); });
    return true;
  }

 private:
  Edit& noted(Edit& edit) {
    ChangeSet changeSet;
    changeSet.add(model_, edit);
    live_.note(changeSet);
    return edit;
  }

  void push(Edit edit) {
    edits_.resize(done_++);
    edits_.push_back(std::move(noted(edit)));
  }

  Model model_;
  Random random_;
  std::shared_ptr<Library> library_;
  Rules rules_;
  IncrementalMatcher live_{model_};
  IncrementalMatcher::Update last_;
  std::set<SitePtr> sites_;
  bool accountedFor_ = true;
  std::vector<Edit> edits_;
  int64_t done_ = 0;
  std::string lastAction_ = "opening";
};

/// Rules that need not be sound: they have several roots, lists, shared nodes and conditions on users.
constexpr auto toyRules = R"(graft 1
pattern twice(x) = Neg(Neg(x))
def few(x) = users(x) < 3
rule cancel { match { y = twice(x) }
  rewrite { y = x } }
rule chain { match { y = Add(Mul(Relu(Sub(x, 1)), 2), c: const) }
  rewrite { y = Sub(x, c) } }
rule gate { match { y = Mul(x, Tanh(Add(x, 1))) }
  rewrite { y = Gelu(x) } }
rule lonely { match { y = Tanh(Relu(x)) }
  require few(x)
  rewrite { y = Neg(x) } }
rule siblings { match {
    a = Relu(x)
    b = Tanh(x) }
  rewrite { a, b = Neg(x), Abs(x) } }
rule crossed { match {
    a = Sub(x, p)
    b = Mul(x, q) }
  rewrite { a, b = Add(x, q), Add(x, p) } }
rule spread { match { y = Sum(*Neg(parts)) }
  rewrite { y = Neg(Sum(*parts)) } }
rule past { match { y = Abs(shared Neg(x)) }
  rewrite { y = Abs(x) } }
rule ranked { match { y = Relu(Abs(x)) }
  require rank(x) == 1
  rewrite { y = Abs(x) } }
rule search { match { y = Add(Relu(a), Neg?(b)) } }
)";

/// Layers that are mostly alike, one hub, and at times a body or an unknown rank.
Model toyModel(uint64_t seed, int64_t moreLayers = 0) {
  Random random(seed);
  std::vector<std::string> values{"x", "z"};
  std::string nodes = "p = Identity(x)  q = Relu(p)  r = Neg(q)  s = Neg(r)  t = Identity(s)  hub = Neg(t)\n";
  for (int64_t layer = random.between(4, 10) + moreLayers; layer > 0; --layer) {
    Random same(random.uniform() < 0.7 ? seed : seed + layer);
    for (int i = 0; i < 16; ++i) {
      const auto operand = [&]() -> std::string {
        const double kind = same.uniform();
        if (kind < 0.35) return kind < 0.02 ? "r" : "hub";
        return values[std::max<int64_t>(std::ssize(values) - (kind < 0.75 ? 1 : same.between(1, 6)), 0)];
      };
      static const std::array<std::string_view, 14> calls{
          "Neg({0})",      "Neg({0})",      "Relu({0})",     "Tanh({0})",        "Abs({0})",
          "Identity({0})", "Add({0}, {1})", "Mul({0}, {1})", "Sub({0}, {1})",    "Add({0}, {2})",
          "Mul({0}, {2})", "Sub({0}, {2})", "Sum({0}, {1})", "Cast<to = 1>({0})"};
      const std::string first = operand();
      const std::string second = operand();
      const std::string constant = std::array{"one", "two", "again", "made"}[same.between(0, 3)];
      values.push_back(fmt::format("v{}", values.size()));
      nodes +=
          fmt::format("{} = {}\n", values.back(),
                      fmt::format(fmt::runtime(calls[same.between(0, calls.size() - 1)]), first, second, constant));
    }
    if (random.uniform() > 0.15) continue;
    nodes += fmt::format(
        "w{0} = If({2}) <then_branch = t{0} () => (float[4] t{0}) {{ n{0} = Neg({1})  t{0} = Neg(n{0}) }},"
        " else_branch = e{0} () => (float[4] e{0}) {{ r{0} = Relu(hub)  e{0} = Tanh(r{0}) }}>\n",
        layer, values.back(), layer % 2 == 0 ? "yes" : "flag");
    values.push_back(fmt::format("w{}", layer));
  }
  return modelOf(
      fmt::format("g (float[4] x, float[{}] z, bool flag) => (float[] {}) <float one = {{1}}, float two = {{2}},"
                  " float again = {{1}}, bool yes = {{1}}> {{\nmade = Mul(one, again)\n{}}}",
                  seed % 3 == 0 ? "" : "4", values.back(), nodes));
}

/// Rules that read near and far, and whose rewrites only ever take nodes away or turn them into a Sin, so they settle.
std::string randomRules(uint64_t seed) {
  Random random(seed);
  const auto anyOf = [&](const std::vector<std::string>& items) {
    return items[random.between(0, std::ssize(items) - 1)];
  };
  const auto call = [&](const std::string& inner) {
    return random.uniform() < 0.5 ? fmt::format("{}({})", anyOf({"Neg", "Relu", "Tanh", "Abs", "(Neg | Abs)"}), inner)
                                  : fmt::format("{}({}, {})", anyOf({"Add", "Mul", "Sub"}), inner,
                                                anyOf({"_", "_", "x", "1", "_: const"}));
  };
  std::string text;
  for (int i = 0; i < 6; ++i) {
    const std::string inner = random.uniform() < 0.5 ? "x" : anyOf({"", "shared "}) + call("x");
    const std::string sibling = random.uniform() < 0.25 ? "\n z = shared " + call("x") : "";
    const std::string condition =
        anyOf({"true", "users(x) == 1", "users(x) > 2", "users(y) == 1", "Sin in users(x)", "Sin in users(y)",
               "producer(x) == Sin", "producer(x) != Relu", "shape(x) == shape(y)", "is_const(x)"});
    text += fmt::format("rule r{} {{\n match {{\n y = {}{}\n }}\n require {}\n rewrite {{ y = {} }}\n}}\n", i,
                        call(inner), sibling, condition, anyOf({"x", "Sin(x)"}));
  }
  return text;
}

void wander(Bench& bench, int steps, const std::string& what) {
  for (int step = 0; step < steps; ++step) {
    const std::string difference = bench.differenceFromFresh();
    QVERIFY2(difference.empty(), fmt::format("{}, step {}: {}", what, step, difference).c_str());
    bench.act();
  }
}

/// 1,500 layers of two nodes that all read `hub`, and the context classes that they had at first.
class ClassedChain {
 public:
  explicit ClassedChain(std::string nodes) : model_(withLayers(std::move(nodes))) {}

  /// Applies a rule at a node, and returns whether the classes could follow.
  bool apply(const std::string& rule, const std::string& name) {
    const std::vector<Edit> edits = applyAt(model_, *builtIn({rule})[0], {findNode(model_, name)}).edits;
    if (edits.empty()) fail("`{}` changed nothing", rule);
    for (const Edit& edit : edits) changes_.add(model_, edit);
    return classes_.follow(changes_);
  }

  bool areAlike(const std::string& a, const std::string& b, size_t level = ContextClasses::widest) const {
    return classes_.of(findNode(model_, a), level) == classes_.of(findNode(model_, b), level);
  }

 private:
  static Model withLayers(std::string nodes) {
    nodes += "\nv0 = Abs(x)\n";
    for (int i = 1; i <= 1500; ++i) nodes += fmt::format("i{0} = Identity(v{1})  v{0} = Mul(i{0}, hub)\n", i, i - 1);
    return modelOf(fmt::format("g (float[4] x) => (float[4] v1500) {{\n{}}}", nodes));
  }

  Model model_;
  ContextClasses classes_{model_};
  ChangeSet changes_;
};

class IncrementalMatcherTest : public QObject {
  Q_OBJECT

  /// GRAFT_TEST_ROUNDS multiplies the work, for a longer hunt.
  const int rounds_ = std::max(qEnvironmentVariableIntValue("GRAFT_TEST_ROUNDS"), 1);

 private Q_SLOTS:
  void followsEditsOfRandomModels() const {
    for (int seed = 1; seed <= 15 * rounds_ && !QTest::currentTestFailed(); ++seed) {
      Bench bench(toyModel(seed), seed);
      bench.choose(toyRules, {"cleanup", "equal_constants", "hardswish"});
      wander(bench, 30, fmt::format("seed {}", seed));
    }
  }

  void followsEditsUnderRandomRules() const {
    for (int seed = 1; seed <= 15 * rounds_ && !QTest::currentTestFailed(); ++seed) {
      Bench bench(toyModel(seed), seed);
      bench.choose(randomRules(seed), {"cleanup"});
      wander(bench, 15, fmt::format("seed {}", seed));
    }
  }

  void followsEditsAboveWhatDistantLayersShare() const {
    for (int seed = 1; seed <= 3 * rounds_; ++seed) {
      Bench bench(toyModel(seed, 90), seed);
      bench.choose(toyRules, {"identity", "fold_constants", "common_subexpressions", "equal_constants"});
      for (int step = 0; step < 10; ++step) {
        const std::string difference = bench.differenceFromFresh();
        QVERIFY2(difference.empty(), fmt::format("seed {}, step {}: {}", seed, step, difference).c_str());
        if (step % 4 == 3 || !bench.applyAnyMatch(2)) bench.act();
      }
    }
  }

  void layersStayAlikeUntilAnEditSetsOneApart() {
    ClassedChain chain("p = Relu(x)  hub = Identity(p)");
    QVERIFY(chain.apply("identity", "hub"));
    QVERIFY(chain.areAlike("v1000", "v1400"));
    QVERIFY(chain.apply("identity", "i1000"));
    QVERIFY(!chain.areAlike("v1000", "v1400", 0));
    QVERIFY(chain.areAlike("v1005", "v1400", 0));
    QVERIFY(!chain.areAlike("v1010", "v1400"));
    QVERIFY(chain.areAlike("i1011", "i1400"));
  }

  void classesAreSortedAgainOnceMostNodesAreApart() {
    ClassedChain chain("hub = Relu(x)");
    int layer = 1;
    while (layer < 1500 && chain.apply("identity", fmt::format("i{}", layer))) layer += 10;
    QVERIFY(layer > 500 && layer < 1500);
  }

  void classesAreSortedAgainOnceALayersOwnSizeIsShared() {
    // One node less brings `n` within their reach.
    std::string far = "n = NonZero(x)  c0 = ReduceSum <keepdims = 0> (n)\n";
    for (int i = 1; i <= widestReach; ++i) far += fmt::format("c{} = Identity(c{})\n", i, i - 1);
    QVERIFY(!ClassedChain(far + fmt::format("hub = Cast <to = 1> (c{})", widestReach)).apply("identity", "c5"));
  }

  void nodesAtTheEdgeOfWhatIsSharedKeepTheirEdges() {
    std::string nodes = "t2 = Abs(x)  t = Abs(x)  s2 = Relu(t2)  c0 = Relu(t)  b = Add(c0, t2)  a = Add(c0, t)\n";
    for (int i = 1; i <= widestReach; ++i) nodes += fmt::format("c{} = Neg(c{})\n", i, i - 1);
    QVERIFY(!ClassedChain(nodes + fmt::format("hub = Neg(c{})", widestReach)).areAlike("a", "b"));
  }

  void aConditionSeesTheUsersOfAValueAboveAHub() {
    std::string nodes = "r = Relu(x)  unused = Abs(r)  hub = Neg(r)  v0 = Abs(x)\n";
    for (int i = 1; i <= 30; ++i) nodes += fmt::format("v{} = Mul(v{}, hub)\n", i, i - 1);
    Bench bench(modelOf(fmt::format("g (float[4] x) => (float[4] v30) {{\n{}}}", nodes)), 1);
    bench.choose("graft 1\nrule lone {\n match { y = Mul(_, Neg(x)) }\n require users(x) == 1\n}\n", {"dead_code"});
    QCOMPARE(bench.update().findings[0]->matches.size(), size_t{0});
    QVERIFY(bench.applyAnyMatch());
    QCOMPARE(bench.update().findings[0]->matches.size(), size_t{30});
  }

  void aRuleWakesOnceItsOperatorComesAboveAHub() {
    std::string nodes = "hub = Neg(x)  v0 = Abs(x)\n";
    for (int i = 1; i <= 30; ++i) nodes += fmt::format("v{} = Mul(v{}, hub)\n", i, i - 1);
    Bench bench(modelOf(fmt::format("g (float[4] x) => (float[4] v30) {{\n{}}}", nodes)), 1);
    bench.choose(
        "graft 1\nquiet rule sleeping { match { y = Mul(_, Sin(x)) } }\n"
        "rule waking {\n match { y = Neg(x) }\n rewrite { y = Sin(x) }\n}\n",
        {"none"});
    QCOMPARE(bench.update().findings[0]->matches.size(), size_t{0});
    QVERIFY(bench.applyAnyMatch());
    QCOMPARE(bench.update().findings[0]->matches.size(), size_t{30});
  }

  void aRegionOfTransposesSeesAHubThinOut() {
    std::string nodes = "s = Transpose(z)  h = Relu(s)  t = Transpose(x)  y = Add(t, h)\n";
    for (size_t i = 0; i < ReadSet::hubUsers; ++i) nodes += fmt::format("unused{} = Neg(h)\n", i);
    Model model = modelOf(fmt::format("g (float[3, 3] x, float[3, 3] z) => (float[3, 3] y) {{\n{}}}", nodes));
    Bench bench(model.copy(), 1);
    bench.choose("graft 1\n", {"dead_code", "sink_transposes"});
    QCOMPARE(bench.update().findings[1]->matches.size(), size_t{0});
    QVERIFY(bench.applyAnyMatch());
    QCOMPARE(bench.update().findings[1]->matches.size(), size_t{2});
    applyRules(model, builtIn({"sink_transposes", "dead_code"}));
    QCOMPARE(model.nodeCount(), size_t{3});
  }

  void theDriverLeavesNoMatchOfRandomRules() const {
    for (int seed = 1; seed <= 100 * rounds_; ++seed) {
      const RuleText text(randomRules(seed));
      Rules rules = text.rules();
      append(rules, builtIn({"cleanup"}));
      Model model = toyModel(seed);
      const std::vector<std::string> warnings = applyRules(model, rules).warnings;
      for (const Findings& left : findSites(model, rules, {}))
        QVERIFY2(left.matches.empty() || !warnings.empty(), fmt::format("{}, seed {}", left.rule->name, seed).c_str());
    }
  }

  void followsEditsOfExports() const {
    for (const Path& path : exports()) {
      Bench bench(loadModel(path), rounds_);
      bench.choose("graft 1\n", {"default"});
      wander(bench, 3 * rounds_, path.filename().string());
    }
  }

  void sharingSearchesBetweenLayersOfExportsChangesNoSite() const {
    const RuleText toys(toyRules);
    Rules rules = builtIn({"default"});
    append(rules, toys.rules());
    std::erase_if(rules, [](const Rule* rule) { return rule->isPass; });
    const auto compare = [&](const Model& model) {
      const LazyContextClasses classes(model);
      QVERIFY(classes.forSearches(1'000'000));
      const auto lines = [](Scan found) {
        return join(linesOf({nullptr, std::move(found.matches), std::move(found.nearMisses)}), "\n");
      };
      for (const Rule* rule : rules) QCOMPARE(lines(scan(model, *rule, &classes)), lines(scan(model, *rule)));
    };
    for (int seed = 1; seed <= 10 * rounds_; ++seed) compare(toyModel(seed));
    for (const Path& path : exports()) compare(loadModel(path));
  }

  void followsChangesOfRules() {
    Bench bench(toyModel(4), 1);
    const auto edited = [](std::string text, const std::string& from, const std::string& to) {
      return text.replace(text.find(from), from.size(), to);
    };
    const std::string all = toyRules;
    for (const std::string& text :
         {all, edited(all, "rule cancel", "# A comment moves all that follows.\nrule cancel"),
          edited(all, "Neg(Neg(x))", "Neg(Relu(x))"), edited(all, "< 3", "< 2"),
          edited(all, "rule past", "rule renamed"), all.substr(0, all.find("rule siblings")), all}) {
      bench.choose(text, {text.size() % 2 == 0 ? "cleanup" : "identity"});
      wander(bench, 3, text);
    }
  }

  void searchesOnlyTheRulesThatChanged() {
    Bench bench(modelOf("g (float[4] x) => (float[4] y) { a = Neg(x)  b = Neg(a)  c = Relu(b)  y = Relu(c) }"), 1);
    bench.choose("rule mine { match { y = Neg(Neg(x)) } }", {"relu_relu"});
    const std::vector<FindingsPtr> before = bench.update().findings;
    bench.choose("rule mine { match { y = Neg(x) } }", {"relu_relu"});
    const std::vector<FindingsPtr> after = bench.update().findings;
    QCOMPARE(before[0]->matches.size(), 1U);
    QCOMPARE(after[0]->matches.size(), 2U);
    QCOMPARE(after[1]->matches.size(), 1U);
    QVERIFY(after[1] == before[1]);
  }

  void leavesFarSitesAndEarlierFindingsAlone() {
    std::string nodes;
    for (int i = 0; i < 1000; ++i)
      nodes += fmt::format("a{0} = Relu(v{0})  b{0} = Relu(a{0})  v{1} = Tanh(b{0})\n", i, i + 1);
    Bench bench(modelOf("g (float[4] v0) => (float[4] v1000) {" + nodes + "}"), 1);
    bench.choose("graft 1\n", {"relu_relu"});
    const FindingsPtr before = bench.update().findings[0];
    const std::vector<std::string> lines = linesOf(before->copy());
    QVERIFY(bench.applyAnyMatch());
    const IncrementalMatcher::Update& after = bench.update();
    QVERIFY(after.isIncremental && after.gone.size() < 10);
    QCOMPARE(after.findings[0]->matches.size(), 999U);
    QVERIFY(linesOf(before->copy()) == lines);
  }

  void goesOnAfterAStop() {
    Bench bench(toyModel(2), 1);
    bench.choose(toyRules, {"cleanup"});
    const std::stop_source stopped;
    stopped.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, bench.update(stopped.get_token()));
    for (int step = 0; step < 20; ++step) {
      QCOMPARE(bench.differenceFromFresh(), "");
      bench.act();
      try {
        bench.update(stopped.get_token());
      } catch (const Cancelled&) {
        bench.act();
      }
    }
  }

  void aSiteListStaysSortedAndItsCopiesStayWhole() {
    Random random(1);
    SiteList list;
    std::set<int32_t> expected;
    std::vector<std::pair<SiteList, std::set<int32_t>>> copies;
    for (int step = 0; step < 6000; ++step) {
      const SiteKey key{.ordinal = static_cast<int32_t>(step < 300 ? step : random.between(0, 999))};
      if (expected.erase(key.ordinal) > 0) {
        list.erase(key);
      } else if (step < 3000) {
        expected.insert(key.ordinal);
        list.insert(std::make_shared<ListedSite>(Site(), key));
      }
      if (step % 200 == 0) copies.emplace_back(list, expected);
    }
    for (const auto& [copy, ordinals] : copies) {
      QVERIFY(std::ranges::equal(copy, ordinals, {}, [](const ListedSite& site) { return site.key.ordinal; }));
      QCOMPARE(copy.size(), ordinals.size());
      for (size_t i = 0; i < copy.size(); ++i) QCOMPARE(copy.indexOf(copy[i].key), i);
    }
  }
};

GRAFT_TEST(IncrementalMatcherTest);

}  // namespace
}  // namespace graft::test

#include "incremental_matcher_test.moc"
