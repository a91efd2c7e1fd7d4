#include "core/run/values.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/arrays.h"
#include "core/run/feeds.h"
#include "core/run/value_names.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"
#include "core/worker/worker.h"

namespace graft {
namespace {

bool holdsFloats(DataType type) { return isFloat(type) && isPlain(type); }

NotFinite countIn(const NamedTensor& value) {
  const Tensor& tensor = *value.tensor;
  NotFinite found{.value = value.name, .elements = static_cast<uint64_t>(tensor.count())};
  if (!holdsFloats(tensor.element())) return found;
  const Bytes data = tensor.bytes();
  for (int64_t i = 0; i < tensor.count(); ++i) {
    const double number = loadNumber(tensor.element(), data->data(), i);
    if (!std::isfinite(number)) ++(std::isnan(number) ? found.nans : found.infinities);
  }
  return found;
}

/// `maker` is empty for an input.
void noteNotFinite(ModelRun& run, const Model& model, const NamedTensor& value, NodeId maker) {
  if (run.firstNan) return;
  NotFinite found = countIn(value);
  if (found.nans == 0 && (found.infinities == 0 || run.firstNotFinite)) return;
  if (maker) {
    found.node = labelOf(model, maker);
    found.maker = maker;
    found.op = model[maker].op;
    for (const ValueId input : readBy(model, maker)) {
      const TensorPtr& data = model[input].constant ? model[input].constant : model[input].initializer;
      if (data && holdsFloats(data->element()) && statisticsOf(*data).notFinite > 0) found.constant = model[input].name;
    }
  }
  if (!run.firstNotFinite) run.firstNotFinite = found;
  if (found.nans > 0) run.firstNan = found;
}

ModelRun runOn(const Model& model, const std::vector<ValueId>& shown, const NamedTensors& feed,
               const Checker& checker) {
  std::vector<ValueId> wanted;
  for (const NodeId id : nodesNeededFor(model, shown)) {
    std::ranges::copy_if(model[id].outputs, std::back_inserter(wanted), [&](ValueId output) {
      if (!output) return false;
      const Type& type = model[output].facts.type;
      const bool mayHoldFloats = holdsFloats(type.element) || (type.element == DataType::Unknown && !type.composite);
      return contains(shown, output) || (mayHoldFloats && model[output].isUsed());
    });
  }
  std::ranges::copy_if(shown, std::back_inserter(wanted),
                       [&](ValueId id) { return !model[id].producer || model[model[id].producer].isConstant(); });

  ModelRun result{.inputs = describeFeed(feed)};
  for (const NamedTensor& input : feed) noteNotFinite(result, model, input, {});
  PiecewiseRun run(model, wanted, feed, checker, "Running");
  std::map<ValueId, NamedTensors> kept;
  for (const ValueId id : wanted) {
    for (const NamedTensor& part : run.take(id)) {
      if (model[id].producer) noteNotFinite(result, model, part, model[id].producer);
      if (contains(shown, id)) kept[id].push_back({part.name, movedOutOfMemory(part.tensor)});
    }
  }
  for (const ValueId id : shown) {
    for (const auto& [name, tensor] : kept[id]) {
      result.values.push_back({name, tensor});
      if (hasNumbers(*tensor)) result.values.back().statistics = statisticsOf(*tensor, checker.stop);
    }
  }
  return result;
}

}  // namespace

std::string ComputedValue::contents() const {
  constexpr int64_t mostListed = 8;
  if (tensor->count() <= mostListed) {
    std::vector<std::string> elements(tensor->count());
    for (int64_t i = 0; i < tensor->count(); ++i) elements[i] = elementText(*tensor, i);
    if (isFloat(tensor->element())) std::ranges::replace(elements, std::string("-nan"), std::string("nan"));
    return tensor->sizes().empty() ? elements[0] : "[" + join(elements) + "]";
  }
  if (!statistics || statistics->histogram.empty()) return {};
  return fmt::format("from {:.6g} to {:.6g}, mean {:.4g}", statistics->lowest, statistics->highest, statistics->mean);
}

std::string NotFinite::summary() const {
  std::vector<std::string> kinds;
  if (nans > 0) kinds.push_back(counted(nans, "NaN"));
  if (infinities > 0) kinds.push_back(counted(infinities, "infinity", "infinities"));
  const std::string count = fmt::format("{} among {}", join(kinds, " and "), counted(elements, "element"));
  if (node.empty()) return fmt::format("the input `{}` has {}", value, count);
  return fmt::format("the {} `{}` makes {}{}{}", op.name(), node, count, value == node ? "" : " of `" + value + "`",
                     constant.empty() ? "" : fmt::format(", and its constant `{}` is not finite", constant));
}

ModelRun runModel(const Model& model, const std::vector<std::string>& names, const Checker& checker) {
  requireWhole(model);
  std::vector<ValueId> shown;
  for (const std::string& name : names) addOnce(shown, findValue(model, name));
  for (size_t i = 0; names.empty() && i < model[Model::mainGraph].outputs.size(); ++i)
    addOnce(shown, model[Model::mainGraph].outputs[i].value);
  ModelRun result;
  tryFeeds(model, checker.settings, [&](const NamedTensors& feed) { result = runOn(model, shown, feed, checker); });
  result.runtime = WorkerPool::shared().runtimeVersion();
  result.guessedSizes = guessesSizes(model, checker.settings);
  return result;
}

void saveValues(ModelRun& run, const Path& folder, const FilesInUse& inUse) {
  std::vector<ComputedValue*> saved;
  std::vector<StoredArray> arrays;
  for (ComputedValue& value : run.values) {
    if (!value.statistics && value.tensor->element() != DataType::String) continue;
    saved.push_back(&value);
    arrays.push_back({value.name, widened(value.tensor)});
  }
  const std::vector<std::string> files = saveArrays(arrays, folder, inUse);
  for (size_t i = 0; i < files.size(); ++i) saved[i]->file = files[i];
}

}  // namespace graft
