#include "core/verify/pieces.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/eval/runnable.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

struct Piece {
  Fragment fragment{Model::mainGraph};
  /// With those in bodies.
  size_t nodeCount = 0;
  /// The values that no later piece reads.
  std::vector<ValueId> spent;
};

std::vector<Piece> cut(const Model& model, const std::vector<bool>& wanted, const Gaps& gaps) {
  constexpr size_t usualSize = 500;
  std::vector<NodeId> nodes = model.nodesOf(Model::mainGraph);
  std::erase_if(nodes,
                [&](NodeId id) { return model[id].isConstant() || (!gaps.areMadeUp && gaps.nodes.contains(id)); });
  const auto reads = mapped(nodes, [&](NodeId id) { return readBy(model, id); });
  std::vector<size_t> lastRead(model.valueCapacity());
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const ValueId value : reads[i]) lastRead[value.index] = i;
  }

  std::vector<Piece> pieces(1);
  // No cut may come before this node, since a value that cannot be fed is still to be read.
  size_t firstCut = 0;
  for (size_t i = 0, start = 0; i < nodes.size(); ++i) {
    Piece& piece = pieces.back();
    piece.fragment.nodes.push_back(nodes[i]);
    piece.nodeCount += 1 + nodesInside(model, nodes[i]).size();
    for (const ValueId value : reads[i]) {
      const NodeId producer = model[value].producer;
      if (!model[value].constant &&
          (!producer || gaps.nodes.contains(producer) || model.before(producer, nodes[start])))
        piece.fragment.inputs.push_back(value);
    }
    for (const ValueId output : model[nodes[i]].outputs) {
      if (output && model[output].facts.type.element == DataType::Unknown)
        firstCut = std::max(firstCut, lastRead[output.index]);
    }
    // A gap is a piece of its own.
    const bool mustEnd = i + 1 == nodes.size() || gaps.nodes.contains(nodes[i]) || gaps.nodes.contains(nodes[i + 1]);
    if (!mustEnd && (piece.nodeCount < usualSize || i < firstCut)) continue;

    sortUnique(piece.fragment.inputs);
    std::ranges::copy_if(piece.fragment.inputs, std::back_inserter(piece.spent),
                         [&](ValueId value) { return lastRead[value.index] <= i; });
    for (const NodeId id : piece.fragment.nodes) {
      std::ranges::copy_if(model[id].outputs, std::back_inserter(piece.fragment.outputs),
                           [&](ValueId value) { return value && (wanted[value.index] || lastRead[value.index] > i); });
    }
    start = i + 1;
    pieces.emplace_back();
  }
  std::erase_if(pieces, [](const Piece& piece) { return piece.fragment.outputs.empty(); });
  return pieces;
}

/// One feed on its way through the pieces.
class Run {
 public:
  Run(const Model& model, const NamedTensors& feed) : model_(&model) {
    for (const auto& [name, tensor] : feed) live_[name] = tensor;
  }

  TensorPtr valueOf(ValueId id) const {
    const Value& value = (*model_)[id];
    const auto found = live_.find(value.name);
    return found != live_.end() ? found->second : value.constant ? value.constant : value.initializer;
  }

  NamedTensors feedFor(const Piece& piece) const {
    NamedTensors feed;
    for (const ValueId input : piece.fragment.inputs) {
      if (TensorPtr tensor = valueOf(input)) feed.push_back({(*model_)[input].name, std::move(tensor)});
    }
    return feed;
  }

  void advance(const Piece& piece, RunResult found, const std::vector<bool>& wanted) {
    if (!found.error.empty()) result = {.error = std::move(found.error), .lack = found.lack};
    absl::flat_hash_map<std::string_view, ValueId> ids;
    for (const ValueId output : piece.fragment.outputs) ids[(*model_)[output].name] = output;
    for (NamedTensor& output : found.outputs) {
      // The parts of a sequence have names of their own, and are never fed.
      const auto id = ids.find(output.name);
      if (id != ids.end() && !(*model_)[id->second].uses.empty()) live_[output.name] = output.tensor;
      if (id == ids.end() || wanted[id->second.index]) result.outputs.push_back(std::move(output));
    }
    for (const ValueId value : piece.spent) live_.erase((*model_)[value].name);
  }

  RunResult result;

 private:
  const Model* model_;
  absl::flat_hash_map<std::string, TensorPtr> live_;
};

}  // namespace

std::vector<RunResult> runInPieces(const Model& model, const EncodeOptions& options,
                                   std::span<const NamedTensors> feeds, const Checker& checker,
                                   const std::string& activity, const Gaps& gaps) {
  std::vector<ValueId> outputs = mapped(model[Model::mainGraph].outputs, &Declaration::value);
  append(outputs, options.extraOutputs);
  std::vector<bool> wanted(model.valueCapacity());
  for (const ValueId output : outputs) wanted[output.index] = true;
  const std::vector<Piece> pieces = cut(model, wanted, gaps);
  if (std::ranges::any_of(pieces, [](const Piece& piece) { return piece.nodeCount > largestModelRun; }))
    return std::vector(feeds.size(),
                       RunResult{.error = "it is too large to load, and cannot be cut into pieces",
                                 .lack = gaps.nodes.empty() ? RunResult::Lack::None : RunResult::Lack::Memory});

  std::vector<Run> runs = mapped(feeds, [&](const NamedTensors& feed) { return Run(model, feed); });
  for (Run& run : runs) {
    for (const ValueId output : outputs) {
      if (TensorPtr given = run.valueOf(output)) run.result.outputs.push_back({model[output].name, std::move(given)});
    }
  }
  for (const Piece& piece : pieces) {
    throwIfStopped(checker.stop);
    std::vector<Run*> open;
    for (Run& run : runs) {
      if (run.result.error.empty()) open.push_back(&run);
    }
    if (open.empty()) break;
    if (const NodeId gap = piece.fragment.nodes[0]; gaps.nodes.contains(gap)) {
      for (Run* run : open)
        run->advance(piece, madeUpResults(model, gap, run->feedFor(piece), feeds[run - runs.data()]), wanted);
      continue;
    }
    Fragment fragment = piece.fragment;
    for (const ValueId input : fragment.inputs) {
      const TensorPtr given = model[input].facts.type.element == DataType::Unknown ? open[0]->valueOf(input) : nullptr;
      if (given) fragment.elementTypes[input] = given->element();
    }
    checker.tell(fmt::format("{}, piece {} of {}", activity, &piece - pieces.data() + 1, pieces.size()));
    checker.runtime.runEach(
        runnableOf(model, fragment, options.instrument),
        mapped(open, [&](const Run* run) { return run->feedFor(piece); }),
        [&](size_t i, RunResult found) { open[i]->advance(piece, std::move(found), wanted); }, checker.stop);
  }
  return mapped(runs, &Run::result);
}

}  // namespace graft
