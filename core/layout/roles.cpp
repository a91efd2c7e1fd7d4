// Guesses what a block does from its operators. The guess is only shown, and nothing else rests on it.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/layout/block.h"

namespace graft::structure {
namespace {

class Census {
 public:
  Census(const Subject& subject, const Block& block) {
    for (const uint32_t index : block.items) {
      const Item& item = subject.items[index];
      const std::string& type = item.op.type();
      addOnce(operators_, item.op);
      ++families_[static_cast<size_t>(item.family)];
      if (item.family == Family::Layer && !item.op.isOneOf({"LSTM", "GRU", "RNN"}))
        ++(type.find("Conv") != std::string::npos ? convolutions : products);
      depthwise += subject.isDepthwise(index) ? 1 : 0;

      hasTable = hasTable || (type.find("Gather") != std::string::npos && subject.flow.bytes[index] > leastTable);
      for (const ValueId value : item.reads) {
        if (subject.flow.producers[value] != noIndex) continue;
        readsMask = readsMask || lowerCase(subject.model[value].name).find("mask") != std::string::npos;
      }
    }
  }

  bool has(std::initializer_list<std::string_view> types) const {
    return std::ranges::any_of(operators_, [&](Op op) { return contains(types, op.type()); });
  }
  size_t operator[](Family family) const { return families_[static_cast<size_t>(family)]; }

  size_t convolutions = 0, depthwise = 0, products = 0;
  bool hasTable = false, readsMask = false;

 private:
  std::vector<Op> operators_;
  std::array<size_t, static_cast<size_t>(Family::Attention) + 1> families_{};
};

/// The operator that last joins a branch to a line that has skipped a layer, if there is one.
std::optional<Op> joinOf(Subject& subject, const Block& block) {
  const Dag dag = subject.quotients.of(block.items);
  std::vector<uint32_t> layersAbove(dag.size());
  std::optional<Op> join;
  for (uint32_t v = 0; v < dag.size(); ++v) {
    const Item& item = subject.items[block.items[v]];
    const auto depths = mapped(dag[v], [&](uint32_t source) { return layersAbove[source]; });
    const uint32_t deepest = depths.empty() ? 0 : std::ranges::max(depths);
    const auto isData = [&](uint32_t source) { return !subject.flow.isFixed[source]; };
    const auto sources = static_cast<size_t>(std::ranges::count_if(subject.flow.data[block.items[v]], isData));
    const bool skips = sources > depths.size() || (!depths.empty() && std::ranges::min(depths) < deepest);
    if (deepest > 0 && (skips || (item.op.is("Concat") && sources > 1))) join = item.op;
    layersAbove[v] = deepest + (item.family == Family::Layer ? 1 : 0);
  }
  return join;
}

std::string convolutionsName(const Census& census, std::optional<Op> join) {
  if (census.has({"Resize", "Upsample", "ConvTranspose", "DepthToSpace"})) return "upsampling";
  if (join && join->is("Concat")) return "conv branches";
  const bool gates = census.has({"Sigmoid", "HardSigmoid"}) && census.has({"GlobalAveragePool", "ReduceMean"});
  if (gates && census.depthwise == 0 && census.convolutions <= 3) return "squeeze-excite";
  if (join && join->is("Add")) return census.depthwise > 0 ? "inverted residual" : "residual block";
  if (census.depthwise == 0) return "conv";
  return census.depthwise < census.convolutions ? "separable conv" : "depthwise conv";
}

Role roleWithoutLayers(const Census& census, size_t nodes) {
  if (census.hasTable && !census.readsMask) return {"embedding", Family::Layer};
  if (census.readsMask || census.has({"Trilu"}) ||
      (census.has({"Where"}) && census.has({"Less", "LessOrEqual", "Greater", "GreaterOrEqual", "And"})))
    return {"mask", Family::Shape};
  if (census[Family::Normalisation] > 0 || (census.has({"ReduceMean", "ReduceSum"}) && census.has({"Sqrt"})))
    return {"norm", Family::Normalisation};
  if (census.has({"Softmax", "LogSoftmax"})) return {"softmax", Family::Activation};
  if (census[Family::Pooling] > 0) return {"pooling", Family::Pooling};
  if (census[Family::Activation] > 0) return {"activation", Family::Activation};
  if (census[Family::Control] > 0)
    return {census.has({"If", "Loop", "Scan"}) ? "control flow" : "function", Family::Control};
  if (census[Family::Quantisation] == nodes) return {"quantisation", Family::Quantisation};
  if (2 * (census[Family::Shape] + census[Family::Quantisation]) > nodes) return {"reshaping", Family::Shape};
  return {"arithmetic", Family::Other};
}

/// What most of a large block's layers do, unless some do something rarer.
Role roleOfParts(const Block& block, std::span<const Role> ofParts) {
  std::vector<std::pair<size_t, const Role*>> shares;
  for (size_t i = 0; i < ofParts.size(); ++i) {
    const Role& role = ofParts[i];
    if (role.family != Family::Layer) continue;
    if (oneOf(role.name, {"LSTM", "GRU", "RNN", "upsampling"})) return role;
    const auto same = std::ranges::find(shares, role.name, [](const auto& share) { return share.second->name; });
    (same == shares.end() ? shares.emplace_back(0, &role) : *same).first += block.parts[i].items.size();
  }
  return shares.empty() ? Role() : *std::ranges::max(shares, {}, [](const auto& share) { return share.first; }).second;
}

/// Attention, and after it an MLP in one part or in two.
bool isTransformer(std::span<const Role> ofParts) {
  const auto count = [&](std::string_view name) { return std::ranges::count(ofParts, name, &Role::name); };
  return count("transformer") > 0 || (count("attention") > 0 && 2 * count("MLP") + count("linear") > 1);
}

}  // namespace

Role roleOf(Subject& subject, const Block& block, std::span<const Role> ofParts) {
  if (block.kind == Module::Kind::Stack) return ofParts[0];
  const Census census(subject, block);
  const bool endsInSoftmax = subject.items[block.items.back()].op.is("Softmax");
  if (census[Family::Attention] > 0 || (census.has({"Softmax"}) && census.products >= 2 && !endsInSoftmax))
    return {isTransformer(ofParts) ? "transformer" : "attention", Family::Attention};
  const size_t layers = census[Family::Layer];
  const std::optional<Op> join = census.convolutions > 0 && layers <= 8 ? joinOf(subject, block) : std::nullopt;
  const bool isOneRegion = join && std::ranges::any_of(block.parts, &Block::isNode);
  if (layers > 3 && !isOneRegion) {
    Role role = roleOfParts(block, ofParts);
    if (oneOf(role.name, {"conv", "depthwise conv", "squeeze-excite"}) && 4 * census.depthwise >= layers)
      role.name = "separable conv";
    if (!role.name.empty() && role.name != "linear") return role;
  }
  for (const char* type : {"LSTM", "GRU", "RNN"}) {
    if (census.has({type})) return {type, Family::Layer};
  }
  if (census.has({"Sin"}) && census.has({"Cos"})) return {"positions", Family::Other};
  if (census.convolutions > 0) return {convolutionsName(census, join), Family::Layer};
  if (census.products == 0) return roleWithoutLayers(census, block.items.size());
  if (census.has({"Sigmoid"}) && census.has({"Tanh"}) && census[Family::Activation] >= 4)
    return {"gated cell", Family::Layer};
  return {census.products > 1 && census[Family::Activation] > 0 ? "MLP" : "linear", Family::Layer};
}

}  // namespace graft::structure
