#include "core/verify/pieces.h"

#include <absl/container/flat_hash_map.h>

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/error.h"
#include "core/eval/runnable.h"
#include "core/graph/queries.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

struct Piece {
  Fragment fragment{Model::mainGraph};
  /// With those in bodies.
  size_t nodeCount = 0;
  uint64_t wantedBytes = 0;
  /// The values that no later piece reads.
  std::vector<ValueId> spent;
};

/// With `sizes`, a piece also ends where its wanted values fill a budget.
std::vector<Piece> cut(const Model& model, std::vector<NodeId> nodes, const std::vector<bool>& wanted, const Gaps& gaps,
                       const SizeEstimate* sizes = nullptr) {
  constexpr size_t usualSize = 500;
  constexpr uint64_t usualBytes = 32U << 20U;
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
      const bool isWritten = model[value].constant || (model[value].sparse && !model[value].isInput);
      if (!isWritten && (!producer || gaps.nodes.contains(producer) || model.before(producer, nodes[start])))
        piece.fragment.inputs.push_back(value);
    }
    for (const ValueId output : model[nodes[i]].outputs) {
      if (output && model[output].facts.type.element == DataType::Unknown)
        firstCut = std::max(firstCut, lastRead[output.index]);
      if (sizes && output && wanted[output.index]) piece.wantedBytes += sizes->bytesOf(model[output]);
    }
    // A gap is a piece of its own.
    const bool mustEnd = i + 1 == nodes.size() || gaps.nodes.contains(nodes[i]) || gaps.nodes.contains(nodes[i + 1]);
    const bool isFull = piece.nodeCount >= usualSize || piece.wantedBytes >= usualBytes;
    if (!mustEnd && (!isFull || i < firstCut)) continue;

    sortUnique(piece.fragment.inputs);
    for (const NodeId id : piece.fragment.nodes) {
      std::ranges::copy_if(model[id].outputs, std::back_inserter(piece.fragment.outputs),
                           [&](ValueId value) { return value && (wanted[value.index] || lastRead[value.index] > i); });
    }
    // For the sake of ownersOf().
    std::ranges::stable_partition(piece.fragment.outputs,
                                  [&](ValueId value) { return model[value].facts.type.element != DataType::Unknown; });
    for (const auto* values : {&piece.fragment.inputs, &piece.fragment.outputs})
      std::ranges::copy_if(*values, std::back_inserter(piece.spent),
                           [&](ValueId value) { return lastRead[value.index] <= i; });
    start = i + 1;
    pieces.emplace_back();
  }
  std::erase_if(pieces, [](const Piece& piece) { return piece.fragment.outputs.empty(); });
  return pieces;
}

constexpr const char* tooLarge = "it is too large to load, and cannot be cut into pieces";

bool mayBeLoaded(const std::vector<Piece>& pieces) {
  return std::ranges::all_of(pieces, [](const Piece& piece) { return piece.nodeCount <= largestModelRun; });
}

std::vector<bool> flagsFor(const Model& model, const std::vector<ValueId>& values) {
  std::vector<bool> flags(model.valueCapacity());
  for (const ValueId value : values) flags[value.index] = true;
  return flags;
}

/// The output of `piece` that each result is, or is a part of. A tensor may have the name of a sequence's part, `s[0]`,
/// and then comes before that.
std::vector<ValueId> ownersOf(const Model& model, const Piece& piece, const NamedTensors& results) {
  absl::flat_hash_map<std::string_view, ValueId> open;
  for (const ValueId output : piece.fragment.outputs) open[model[output].name] = output;
  return mapped(results, [&](const NamedTensor& result) {
    std::string_view name = result.name;
    if (const auto whole = open.extract(name)) return whole.mapped();
    while (!open.contains(name) && contains(name, '[')) name = name.substr(0, name.rfind('['));
    return open.contains(name) ? open.at(name) : ValueId();
  });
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
    const std::vector<ValueId> owners = ownersOf(*model_, piece, found.outputs);
    for (size_t i = 0; i < owners.size(); ++i) {
      NamedTensor& output = found.outputs[i];
      // The parts of a sequence are never fed.
      const bool isWhole = owners[i] && (*model_)[owners[i]].name == output.name;
      if (isWhole && !(*model_)[owners[i]].uses.empty()) live_[output.name] = output.tensor;
      if (!isWhole || wanted[owners[i].index]) result.outputs.push_back(std::move(output));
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
  const std::vector<bool> wanted = flagsFor(model, outputs);
  const std::vector<Piece> pieces = cut(model, model.nodesOf(Model::mainGraph), wanted, gaps);
  if (!mayBeLoaded(pieces)) {
    return std::vector(
        feeds.size(),
        RunResult{.error = tooLarge, .lack = gaps.nodes.empty() ? RunResult::Lack::None : RunResult::Lack::Memory});
  }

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
        runnableOf(model, fragment, options.instrument, options.appendix),
        mapped(open, [&](const Run* run) { return run->feedFor(piece); }),
        [&](size_t i, RunResult found) { open[i]->advance(piece, std::move(found), wanted); }, checker.stop);
  }
  return mapped(runs, &Run::result);
}

std::vector<NodeId> nodesNeededFor(const Model& model, const std::vector<ValueId>& values) {
  std::vector<bool> needed = flagsFor(model, values);
  std::vector<NodeId> nodes;
  const std::vector<NodeId> all = model.nodesOf(Model::mainGraph);
  for (const NodeId id : all | std::views::reverse) {
    const auto isNeeded = [&](ValueId output) { return output && needed[output.index]; };
    if (model[id].isConstant() || std::ranges::none_of(model[id].outputs, isNeeded)) continue;
    nodes.push_back(id);
    for (const ValueId value : readBy(model, id)) needed[value.index] = true;
  }
  std::ranges::reverse(nodes);
  return nodes;
}

struct PiecewiseRun::State {
  RunResult runOf(const Fragment& fragment, const NamedTensors& feed) const {
    return checker.runtime.run(runnableOf(model, fragment), {&feed, 1}, checker.stop).at(0);
  }

  /// Bisects a piece that fails for the first node that does.
  [[noreturn]] void blame(const Piece& piece, const NamedTensors& feed, std::string error) const {
    const std::vector<NodeId>& nodes = piece.fragment.nodes;
    size_t good = 0;
    size_t bad = nodes.size();
    while (bad - good > 1) {
      const size_t middle = (good + bad) / 2;
      Fragment start = piece.fragment;
      start.nodes.resize(middle);
      start.outputs = {firstOutput(model[start.nodes.back()])};
      RunResult result = runOf(start, feed);
      (result.error.empty() ? good : bad) = middle;
      if (!result.error.empty()) error = std::move(result.error);
    }
    fail("the {} `{}` fails: {}", model[nodes[good]].op.name(), labelOf(model, nodes[good]), error);
  }

  void advance() {
    const Piece& piece = pieces[next++];
    checker.tell(pieces.size() == 1 ? activity : fmt::format("{}, piece {} of {}", activity, next, pieces.size()));
    const NamedTensors feed = run.feedFor(piece);
    RunResult result = runOf(piece.fragment, feed);
    if (result.lack == RunResult::Lack::Memory) throw Error(result.error);
    if (!result.error.empty()) blame(piece, feed, result.error);
    const std::vector<ValueId> owners = ownersOf(model, piece, result.outputs);
    for (size_t i = 0; i < owners.size(); ++i) {
      if (owners[i] && wanted[owners[i].index]) ready[owners[i]].push_back(result.outputs[i]);
    }
    run.advance(piece, std::move(result), wanted);
    run.result.outputs.clear();
  }

  const Model& model;
  const Checker& checker;
  std::string activity;
  std::vector<bool> wanted;
  Run run;
  std::vector<Piece> pieces;
  size_t next = 0;
  absl::flat_hash_map<ValueId, NamedTensors> ready;
};

PiecewiseRun::PiecewiseRun(const Model& model, const std::vector<ValueId>& wanted, const NamedTensors& feed,
                           const Checker& checker, std::string activity)
    : state_(std::make_unique<State>(model, checker, std::move(activity), flagsFor(model, wanted), Run(model, feed))) {
  CheckSettings given;
  for (const auto& [name, tensor] : feed) given.inputs[name] = tensor;
  const SizeEstimate sizes(model, given);
  state_->pieces = cut(model, nodesNeededFor(model, wanted), state_->wanted, {}, &sizes);
  if (!mayBeLoaded(state_->pieces)) throw Error(tooLarge);
  for (const ValueId id : wanted) {
    if (TensorPtr tensor = state_->run.valueOf(id)) state_->ready[id] = {{model[id].name, std::move(tensor)}};
  }
}

PiecewiseRun::~PiecewiseRun() = default;

NamedTensors PiecewiseRun::take(ValueId value) {
  State& state = *state_;
  const NodeId producer = state.model[value].constant ? NodeId() : state.model[value].producer;
  while (producer && state.next < state.pieces.size() &&
         !state.model.before(producer, state.pieces[state.next].fragment.nodes[0]))
    state.advance();
  auto entry = state.ready.extract(value);
  return entry ? std::move(entry.mapped()) : NamedTensors();
}

}  // namespace graft
