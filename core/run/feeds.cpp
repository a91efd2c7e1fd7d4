#include "core/run/feeds.h"

#include <set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/edits/named_inputs.h"
#include "core/verify/check_by_hand.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

/// The checks' feeds in the order that suits one run: a batch of one comes first. None overrides a weight.
std::vector<NamedTensors> singleFeeds(const Model& model, const CheckSettings& settings, int round) {
  std::vector<NamedTensors> all = modelFeeds(model, settingsFor(model, settings), round);
  if (all.size() < usualVariants) return all;
  return {all[usualVariants - 1], all[0], all[2]};
}

/// The symbol that an input's size is; empty for a number.
std::string symbolOf(Dim size) {
  std::string symbol;
  size.evaluate([&](const std::string& name) {
    symbol = name;
    return 1;
  });
  return symbol;
}

std::vector<std::pair<ValueId, ValueId>> pairByName(const Model& model, std::vector<ValueId> ours, const Model& other,
                                                    std::vector<ValueId> theirs) {
  std::unordered_map<std::string_view, ValueId> named;
  for (const ValueId id : theirs) named.emplace(other[id].name, id);
  std::vector<std::pair<ValueId, ValueId>> pairs;
  std::set<ValueId> taken;
  std::erase_if(ours, [&](ValueId id) {
    const auto found = named.find(model[id].name);
    if (found != named.end()) taken.insert(pairs.emplace_back(id, found->second).second);
    return found != named.end() || model[id].initializer;
  });
  std::erase_if(theirs, [&](ValueId id) { return taken.contains(id) || other[id].initializer; });
  for (size_t i = 0; ours.size() == theirs.size() && i < ours.size(); ++i) pairs.emplace_back(ours[i], theirs[i]);
  return pairs;
}

bool isGiven(const Value& input, const CheckSettings& settings) {
  return settings.inputs.contains(input.name) || settings.shapes.contains(input.name);
}

bool fits(const Tensor& tensor, const Type& type) {
  const auto agrees = [](Dim wanted, int64_t size) { return !wanted.isKnown() || wanted == size; };
  const DataType given = tensor.element();
  const bool converts = isPlain(given) && isPlain(type.element) && isFloat(given) == isFloat(type.element);
  return (given == type.element || converts) &&
         (!type.shape || std::ranges::equal(*type.shape, tensor.sizes(), agrees));
}

}  // namespace

void tryFeeds(const Model& model, const CheckSettings& settings,
              const std::function<void(const NamedTensors&)>& attempt) {
  std::string firstFailure;
  std::set<std::pair<size_t, std::string>> tried;
  for (int round = 0; round < feedRounds; ++round) {
    const std::vector<NamedTensors> feeds = singleFeeds(model, settings, round);
    for (size_t i = 0; i < feeds.size(); ++i) {
      const std::string inputs = describeFeed(feeds[i]);
      if (!tried.emplace(i, inputs).second) continue;
      const std::optional<std::string> failure = failureOf([&] { attempt(feeds[i]); });
      if (!failure) return;
      if (firstFailure.empty()) firstFailure = *failure + (inputs.empty() ? "" : "\nThe inputs were " + inputs);
    }
  }
  fail("{}{}", firstFailure, guessesSizes(model, settings) ? ". Their sizes were guessed; see --shape and --dim" : "");
}

bool guessesSizes(const Model& model, const CheckSettings& settings) {
  std::set<std::string> open;
  std::set<std::string> given;
  for (const ValueId id : inputsOf(model)) {
    const Value& input = model[id];
    std::set<std::string>& symbols = isGiven(input, settings) ? given : open;
    for (const Dim& size : input.initializer ? Shape() : input.facts.type.shape.value_or(Shape())) {
      if (!size.isKnown() && !settings.dims.contains(symbolOf(size))) symbols.insert(symbolOf(size));
    }
  }
  return !std::ranges::includes(given, open);
}

std::vector<std::pair<ValueId, ValueId>> pairInputs(const Model& model, const Model& other) {
  return pairByName(model, inputsOf(model), other, inputsOf(other));
}

std::vector<std::pair<ValueId, ValueId>> pairOutputs(const Model& model, const Model& other) {
  return pairByName(model, mapped(model[Model::mainGraph].outputs, &Declaration::value), other,
                    mapped(other[Model::mainGraph].outputs, &Declaration::value));
}

CheckSettings withSizesOf(const Model& other, const Model& model, CheckSettings settings) {
  for (const auto& [ours, theirs] : pairInputs(model, other)) {
    const Shape open = model[ours].facts.type.shape.value_or(Shape());
    const Shape fixed = other[theirs].facts.type.shape.value_or(Shape());
    for (size_t axis = 0; open.size() == fixed.size() && axis < open.size(); ++axis) {
      if (open[axis].isSymbolic() && fixed[axis].isKnown())
        settings.dims.try_emplace(symbolOf(open[axis]), fixed[axis].value());
    }
  }
  return settings;
}

NamedTensors feedFor(const Model& other, const Model& model, const NamedTensors& feed, const CheckSettings& settings) {
  CheckSettings own = settings;
  for (const auto& [ours, theirs] : pairInputs(model, other)) {
    const NamedTensor* data = findNamed(feed, model[ours].name);
    const Value& input = other[theirs];
    // Their order is a weaker sign than the user's word.
    const bool hasItsOwn = input.name != model[ours].name && !inputNamed(model, input.name) && isGiven(input, settings);
    if (!data || hasItsOwn) continue;
    if (fits(*data->tensor, input.facts.type)) {
      own.inputs[input.name] = converted(data->tensor, input.facts.type.element);
    } else if (input.name == data->name) {
      fail("the second model's input `{}` is {}, which {} does not fit", input.name, typeText(input.facts.type),
           typeText(data->tensor->type()));
    }
  }
  return singleFeeds(other, own, 0).at(0);
}

TensorPtr converted(const TensorPtr& tensor, DataType type) {
  if (tensor->element() == type) return tensor;
  return isFloat(type) ? Tensor::ofNumbers(type, tensor->sizes(), tensor->numbers())
                       : Tensor::ofIntegers(type, tensor->sizes(), tensor->integers());
}

RunSizes::RunSizes(const Model& model, const NamedTensors& feed) : model_(model) {
  for (const ValueId id : inputsOf(model)) {
    const NamedTensor* data = findNamed(feed, model[id].name);
    const Shape shape = model[id].facts.type.shape.value_or(Shape());
    for (size_t axis = 0; data && axis < std::min(shape.size(), data->tensor->sizes().size()); ++axis) {
      if (shape[axis].isSymbolic()) symbols_[symbolOf(shape[axis])] = data->tensor->sizes()[axis];
    }
  }
}

std::optional<Sizes> RunSizes::of(ValueId value) const {
  if (!value || !model_[value].facts.type.shape) return std::nullopt;
  bool isKnown = true;
  Sizes sizes;
  for (const Dim& size : *model_[value].facts.type.shape) {
    const std::optional<int64_t> number = size.evaluate([&](const std::string& name) {
      isKnown &= symbols_.contains(name);
      return isKnown ? symbols_.at(name) : 1;
    });
    if (!isKnown || !number) return std::nullopt;
    sizes.push_back(*number);
  }
  return sizes;
}

}  // namespace graft
