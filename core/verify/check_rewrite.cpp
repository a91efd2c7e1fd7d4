#include "core/verify/check_rewrite.h"

#include <cmath>
#include <set>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/ops/runtime_schemas.h"
#include "core/verify/compare.h"
#include "core/verify/inputs.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

using Result = Verification::Result;

/// Whether its rule changes results on purpose, and does not say by how much.
bool isUnbounded(const Edit& edit) { return edit.lossy && !edit.tolerance; }

/// One side of a rewrite, cut out while the model is in that state.
struct Side {
  Fragment fragment;
  Path file;
  /// For each replaced value: its name, and its tensor if it is a constant.
  NamedTensors results;
  std::vector<double> landmarks;
};

/// Adds the nodes that count out a value from sizes alone, such as a Range and a Reshape. False if it needs more.
bool addCounting(const Model& model, ValueId id, std::vector<NodeId>& nodes) {
  constexpr size_t mostNodes = 8;
  const Value& value = model[id];
  if (value.constant || value.facts.elements) return true;
  if (!value.producer || !isInteger(value.facts.type.element) || nodes.size() == mostNodes) return false;
  nodes.push_back(value.producer);
  return std::ranges::all_of(readBy(model, value.producer),
                             [&](ValueId input) { return addCounting(model, input, nodes); });
}

/// ONNX Runtime's own kernels trust their positions and lengths, and read out of bounds on made-up ones.
void includeCounting(const Model& model, std::unordered_set<NodeId>& region) {
  for (const NodeId id : std::vector(region.begin(), region.end())) {
    if (!model[id].alive || model[id].op.domain() != runtimeDomain) continue;
    for (const ValueId input : model[id].inputs) {
      if (std::vector<NodeId> nodes; input && addCounting(model, input, nodes))
        region.insert(nodes.begin(), nodes.end());
    }
  }
}

Side cutOut(const Model& model, const std::unordered_set<NodeId>& region, const std::vector<ValueId>& results,
            Path file) {
  Side side{{model[results[0]].graph}, std::move(file)};
  Fragment& fragment = side.fragment;
  std::unordered_set<ValueId> seen;
  std::unordered_set<NodeId> taken;
  for (std::vector<ValueId> pending = results; !pending.empty();) {
    const ValueId id = pending.back();
    pending.pop_back();
    const Value& value = model[id];
    if (!seen.insert(id).second) continue;
    if (value.constant) {
      constexpr double largestLandmark = 1e3;
      const bool isNumber =
          value.constant->count() == 1 && isFloat(value.constant->element()) && isPlain(value.constant->element());
      if (isNumber && std::abs(value.constant->number(0)) <= largestLandmark)
        side.landmarks.push_back(value.constant->number(0));
    } else if (!region.contains(value.producer)) {
      fragment.inputs.push_back(id);
    } else if (taken.insert(value.producer).second) {
      fragment.nodes.push_back(value.producer);
      append(pending, readBy(model, value.producer));
    }
  }
  for (const NodeId id : fragment.nodes) {
    for (const Attribute& attribute : model[id].attributes) {
      if (const auto* number = attribute.get<float>(); number && std::abs(*number) <= 1e3)
        side.landmarks.push_back(*number);
    }
  }
  // Outer graphs have lower ids, so their nodes come first.
  model.sortNodes(fragment.nodes);
  for (const ValueId id : results) {
    side.results.push_back({model[id].name, model[id].constant});
    if (!model[id].constant && !contains(fragment.inputs, id)) addOnce(fragment.outputs, id);
  }
  if (!fragment.outputs.empty())
    saveForRunning([&](const EncodeOptions& options) { return encodeFragment(model, fragment, options); }, side.file);
  return side;
}

std::vector<RunResult> run(const Side& side, const std::vector<NamedTensors>& feeds, const Checker& checker) {
  return side.fragment.outputs.empty() ? std::vector<RunResult>(feeds.size())
                                       : checker.runtime.run(side.file, feeds, checker.stop);
}

TensorPtr resultOf(const NamedTensor& result, const RunResult& run, const NamedTensors& feed) {
  if (result.tensor) return result.tensor;
  const NamedTensor* found = findNamed(run.outputs, result.name);
  if (!found) found = findNamed(feed, result.name);
  return found ? found->tensor : nullptr;
}

Verification compareSides(const Model& model, const Edit& edit, const Side& before, const Side& after,
                          const Checker& checker) {
  std::vector<ValueId> inputs = before.fragment.inputs;
  // To keep an output's name, a node outside the site may have been given another output.
  std::vector<Replaced> renamed;
  for (const ValueId input : after.fragment.inputs) {
    const auto isRename = [&](const Replaced& pair) {
      return pair.after == input && pair.before != input && contains(before.fragment.inputs, pair.before);
    };
    const auto found = std::ranges::find_if(edit.replaced, isRename);
    if (found != edit.replaced.end() && !contains(inputs, input)) {
      renamed.push_back(*found);
    } else {
      addOnce(inputs, input);
    }
  }
  std::vector<double> landmarks = before.landmarks;
  append(landmarks, after.landmarks);
  landmarks.push_back(0);
  sortUnique(landmarks);

  Verification verdict{.method = "rewrites"};
  Comparison comparison(checker.settings, 1, edit.tolerance.value_or(0));
  for (int round = 0; round < 2 && verdict.runs.empty(); ++round) {
    std::vector<NamedTensors> feeds = siteFeeds(model, inputs, landmarks, checker.settings, round);
    for (NamedTensors& feed : feeds) {
      for (const Replaced& pair : renamed)
        feed.push_back({model[pair.after].name, findNamed(feed, model[pair.before].name)->tensor});
    }
    const std::vector<RunResult> wanted = run(before, feeds, checker);
    const std::vector<RunResult> found = run(after, feeds, checker);
    for (size_t i = 0; i < feeds.size(); ++i) {
      if (!wanted[i].error.empty()) {
        verdict.reason = "the site cannot be run: " + wanted[i].error;
        continue;
      }
      if (!found[i].error.empty())
        return {.result = Result::Different, .reason = "the replacement cannot be run: " + found[i].error};
      verdict.runs.push_back(describeFeed(feeds[i]));
      for (size_t k = 0; k < before.results.size(); ++k) {
        if (const TensorPtr tensor = resultOf(before.results[k], wanted[i], feeds[i])) {
          comparison.add(before.results[k].name, tensor, resultOf(after.results[k], found[i], feeds[i]));
        }
      }
    }
  }
  if (verdict.runs.empty()) return verdict;
  verdict.maxError = comparison.maxError();
  // A constant or a shape has only one right answer, so it need not vary.
  const auto isFixed = [&](const Replaced& pair) {
    return model[pair.after].constant || model[pair.after].facts.elements;
  };
  const bool decided = comparison.isInformative() || std::ranges::all_of(edit.replaced, isFixed);
  verdict.result = !comparison.agrees() ? (isUnbounded(edit) ? Result::Drift : Result::Different)
                   : decided            ? Result::Same
                                        : Result::Inconclusive;
  const std::string bound = edit.tolerance ? fmt::format(", and the rule allows {:.6g}", *edit.tolerance) : "";
  verdict.reason = !comparison.agrees() ? comparison.difference() + bound
                   : decided            ? ""
                                        : "the site's results are constant or not numbers on all inputs tried";
  return verdict;
}

/// Equal for rewrites of one rule with the same operators, attributes and types.
std::vector<std::string> kindOf(const Model& model, const Edit& edit) {
  std::vector<std::string> kind{edit.rule};
  for (const auto* nodes : {&edit.matched, &edit.added}) {
    for (const NodeId id : *nodes) {
      kind.push_back(model[id].op.name());
      for (const Attribute& attribute : model[id].attributes) kind.push_back(attribute.name + "=" + attribute.text());
      for (const ValueId input : model[id].inputs) {
        if (!input) continue;
        const Facts& facts = model[input].facts;
        kind.push_back(typeText(facts.type) + (facts.elements ? "=" + shapeText(*facts.elements) : ""));
      }
    }
  }
  return kind;
}

}  // namespace

Verification checkRewrite(Model& model, Edit& edit, const Checker& checker) {
  if (!model.faults.empty()) return {.reason = model.faults[0].message};
  if (edit.replaced.empty())
    return {.result = Result::Same, .method = "rewrites", .rewritesSame = 1};  // It only removed what nothing reads.
  if (edit.reliesOnContext) return {.reason = "only the whole model can show that this is right", .method = "rewrites"};
  std::unordered_set<NodeId> region;
  for (const auto* nodes : {&edit.matched, &edit.removed, &edit.added}) region.insert(nodes->begin(), nodes->end());
  const TemporaryFolder folder;
  Verification verdict;
  try {
    const std::array edits{&edit};
    Timeline timeline(model, edits);
    timeline.goTo(0);
    std::vector<Replaced> pairs = edit.replaced;
    std::erase_if(pairs, [&](const Replaced& pair) { return !model[pair.before].isDefined(); });
    timeline.goTo(1);
    std::erase_if(pairs, [&](const Replaced& pair) { return !model[pair.after].isDefined(); });
    if (pairs.empty()) return {.reason = "nothing reads its results", .method = "rewrites"};
    includeCounting(model, region);
    const Side after = cutOut(model, region, mapped(pairs, &Replaced::after), folder.path() / "after.onnx");
    timeline.goTo(0);
    includeCounting(model, region);
    const Side before = cutOut(model, region, mapped(pairs, &Replaced::before), folder.path() / "before.onnx");
    timeline.goTo(1);
    verdict = compareSides(model, edit, before, after, checker);
  } catch (const Error& error) {
    verdict.reason = error.what();
  }
  verdict.method = "rewrites";
  if (verdict.result == Result::Same) verdict.rewritesSame = 1;
  if (verdict.result == Result::Different) {
    verdict.rule = edit.rule;
    verdict.node = edit.site;
  }
  return verdict;
}

Verification checkEachRewrite(Model& model, std::span<Edit* const> edits, const Checker& checker, bool oneOfEachKind) {
  Verification total{.method = oneOfEachKind ? "rewrite_kinds" : "rewrites"};
  std::set<std::vector<std::string>> kinds;
  Timeline timeline(model, edits);
  for (size_t i = 0; i < edits.size(); ++i) {
    throwIfStopped(checker.stop);
    Edit& edit = *edits[i];
    // An opset conversion has no site: it changes what every node means.
    if (isUnbounded(edit) || edit.matched.empty()) continue;
    timeline.goTo(i + 1);
    if (oneOfEachKind && !kinds.insert(kindOf(model, edit)).second) continue;
    Verification verdict = checkRewrite(model, edit, checker);
    if (verdict.result == Result::Different) {
      verdict.edit = i;
      return verdict;
    }
    total.maxError = std::max(total.maxError, verdict.maxError);
    if (verdict.result == Result::Same) {
      ++total.rewritesSame;
    } else if (total.rewritesUndecided++ == 0) {
      total.reason = fmt::format("`{}` at {}: {}", edit.rule, edit.site, verdict.reason);
    }
  }
  total.result = total.rewritesUndecided > 0 ? Result::Inconclusive
                 : total.rewritesSame > 0    ? Result::Same
                                             : Result::NotChecked;
  if (total.rewritesUndecided > 0)
    total.reason =
        fmt::format("{} could not be decided, first {}", counted(total.rewritesUndecided, "rewrite"), total.reason);
  if (total.result == Result::NotChecked) total.reason = "no rewrite has a site to run";
  return total;
}

}  // namespace graft
