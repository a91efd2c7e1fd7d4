#include "core/run/profile.h"

#include <deque>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/io/model_reader.h"
#include "core/rewrite/driver.h"
#include "core/rules/library.h"
#include "core/run/arithmetic.h"
#include "core/run/benchmark.h"
#include "core/run/kernel_origins.h"
#include "core/run/kernel_times.h"

namespace graft {
namespace {

/// For each node that inlining has made, the model's own call.
using Callers = std::unordered_map<NodeId, NodeId>;

/// The runtime inlines them too, and only then has each node its own sizes and its own time.
Model withoutCalls(const Model& model, Callers& callers, const std::stop_token& stop) {
  requireWhole(model);
  Model copy = model.copy();
  if (std::ranges::any_of(model.graphs(), [&](GraphId id) { return model[id].isFunction; })) {
    Library library;
    for (const Edit& edit : applyRules(copy, library.choose({.rules = {"inline_functions"}}), stop).edits) {
      const NodeId call = callers.contains(edit.root) ? callers.at(edit.root) : edit.root;
      for (const NodeId added : edit.added) callers[added] = call;
    }
  }
  return copy;
}

/// For each kernel its node in `optimised`, if that can be told. Those without a name go by their order.
std::vector<NodeId> nodesOf(const std::vector<KernelTime>& kernels, const Model& optimised) {
  std::unordered_map<std::string_view, NodeId> named;
  std::unordered_map<std::string_view, std::deque<NodeId>> unnamed;
  for (const NodeId id : optimised.nodes()) {
    const Node& node = optimised[id];
    if (!node.name.empty()) named.emplace(node.name, id);
    if (node.name.empty() && node.graph == Model::mainGraph) unnamed[node.op.type()].push_back(id);
  }
  return mapped(kernels, [&](const KernelTime& kernel) {
    if (named.contains(kernel.name)) return named.at(kernel.name);
    std::deque<NodeId>& waiting = unnamed[kernel.op];
    if (kernel.outer || waiting.empty()) return NodeId();
    const NodeId first = waiting.front();
    waiting.pop_front();
    return first;
  });
}

class ProfileBuilder {
 public:
  ProfileBuilder(const Model& model, const Callers& callers, const NamedTensors& feed)
      : model_(model), callers_(callers), sizes_(model, feed) {}

  Profile build(const Benchmark::Trace& trace, double seconds, const std::stop_token& stop) && {
    wire::Reader reader(std::make_shared<const InputFile>(trace.graph));
    const Model optimised = decodeModel(reader, trace.graph.parent_path());
    origins_ = traceKernels(model_, optimised, [&](NodeId id) { return flopsOf(model_, id, sizes_).value_or(0); });
    std::vector<KernelTime> kernels = readKernelTimes(trace.profile, stop);
    discountProfiler(kernels, seconds);
    result_.seconds = seconds;
    charge(kernels, optimised);
    for (const GraphId graph : model_.graphs()) {
      // A function is left where it could not be inlined, or nothing calls it.
      if (model_[model_.rootOf(graph)].isFunction && !turns_.contains(graph)) continue;
      for (const NodeId id : model_.nodesOf(graph)) {
        if (!model_[id].isConstant()) result_.nodes.push_back(describe(id));
      }
    }
    std::ranges::stable_sort(result_.nodes, std::greater(), &NodeProfile::share);
    std::ranges::stable_sort(result_.kernels, std::greater(), &KernelProfile::share);
    return std::move(result_);
  }

 private:
  void charge(const std::vector<KernelTime>& kernels, const Model& optimised) {
    const std::vector<NodeId> nodes = nodesOf(kernels, optimised);
    double total = 0;
    for (const KernelTime& kernel : kernels) total += kernel.seconds;
    for (size_t i = 0; i < kernels.size(); ++i) {
      const double share = total > 0 ? kernels[i].seconds / total : 0;
      const std::string& op = nodes[i] ? optimised[nodes[i]].op.name() : kernels[i].op;
      auto sum = std::ranges::find(result_.kernels, op, &KernelProfile::op);
      if (sum == result_.kernels.end()) sum = result_.kernels.insert(sum, {op});
      ++sum->count;
      sum->share += share;

      auto origin = origins_.ofKernel.find(nodes[i]);
      if (origin != origins_.ofKernel.end()) {
        double& turns = turns_[model_[origin->second].graph];
        turns = std::max(turns, kernels[i].calls);
      } else if (kernels[i].outer) {
        origin = origins_.ofKernel.find(nodes[*kernels[i].outer]);
      }
      if (origin == origins_.ofKernel.end()) {
        result_.untraced += share;
        continue;
      }
      rows_[origin->second].share += share;
      addOnce(rows_[origin->second].kernels, op);
    }
    turns_[Model::mainGraph] = 1;
  }

  NodeProfile describe(NodeId id) {
    const Node& node = model_[id];
    NodeProfile row = std::move(rows_[id]);
    row.name = labelOf(model_, id);
    row.scope = scopeOf(model_, node.graph);
    row.op = node.op;
    for (NodeId owner = callers_.contains(id) ? callers_.at(id) : id; owner; owner = model_[model_[owner].graph].owner)
      row.owners.push_back(owner);
    const double turns = turns_.contains(node.graph) ? turns_.at(node.graph) : 0;
    if (const std::optional<double> once = flopsOf(model_, id, sizes_); once || turns == 0)
      row.flops = once.value_or(0) * turns;
    row.outputBytes = outputBytesOf(node);
    for (const ValueId input : node.inputs) {
      if (!input) continue;
      if (const TensorPtr& data = model_[input].constant ? model_[input].constant : model_[input].initializer)
        row.weightBytes += data->byteSize();
    }
    if (const auto main = origins_.mainNode.find(id); main != origins_.mainNode.end() && main->second != id)
      row.fusedInto = labelOf(model_, main->second);
    return row;
  }

  std::optional<uint64_t> outputBytesOf(const Node& node) const {
    uint64_t bytes = 0;
    for (const ValueId output : node.outputs) {
      if (!output) continue;
      const std::optional<Sizes> sizes = sizes_.of(output);
      const std::optional<int64_t> count = sizes ? elementCount(*sizes) : std::nullopt;
      const int bits = bitsOf(model_[output].facts.type.element);
      if (!count || bits == 0) return std::nullopt;
      bytes += (static_cast<uint64_t>(*count) * bits + 7) / 8;
    }
    return bytes;
  }

  const Model& model_;
  const Callers& callers_;
  RunSizes sizes_;
  KernelOrigins origins_;
  std::unordered_map<NodeId, NodeProfile> rows_;
  /// How often each graph runs.
  std::unordered_map<GraphId, double> turns_;
  Profile result_;
};

}  // namespace

Profiles profileModels(const std::vector<const Model*>& models, const Checker& checker) {
  // A deque keeps their addresses.
  std::deque<Model> copies;
  std::vector<Callers> callers;
  const auto subjects = mapped(models, [&](const Model* model) {
    const Model& inlined = copies.emplace_back(withoutCalls(*model, callers.emplace_back(), checker.stop));
    return Benchmark::Subject{&inlined, &copies.emplace_back(withTraceableNames(inlined))};
  });
  Benchmark benchmark(subjects, checker);
  const std::vector<Samples> samples = benchmark.time(Benchmark::Effort::Full);
  Profiles result{benchmark.setup()};
  if (models.size() == 2) result.latency = Latency::of(samples[0], samples[1], benchmark.setup());
  for (size_t i = 0; i < models.size(); ++i) {
    result.models.push_back(ProfileBuilder(*subjects[i].model, callers[i], benchmark.feed(i))
                                .build(benchmark.trace(i), medianOf(samples[i]), checker.stop));
  }
  return result;
}

}  // namespace graft
