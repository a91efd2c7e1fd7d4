#include "core/debug/pictures.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/debug/stepping.h"
#include "core/layout/face.h"

namespace graft {
namespace {

using Kind = Pattern::Kind;

/// `inputs` are indices of earlier boxes.
uint32_t addBox(Picture& picture, Box::Kind kind, Face face, std::vector<uint32_t> inputs = {}) {
  const auto index = static_cast<uint32_t>(picture.boxes.size());
  picture.boxes.push_back({kind, NodeId{index}, ValueId{index}, measured(std::move(face), kind)});
  for (auto input = inputs.begin(); input != inputs.end(); ++input) {
    if (std::find(inputs.begin(), input, *input) == input) picture.links.push_back({*input, index, ValueId{*input}});
  }
  return index;
}

class PatternPainter {
 public:
  explicit PatternPainter(const Rule& rule) : rule_(rule) {
    for (const Equation& equation : rule.equations) findParameters(equation.pattern, false);
  }

  PatternPicture run() && {
    for (const SearchStep step : rule_.steps) addRoot(step);
    return std::move(result_);
  }

 private:
  void addRoot(SearchStep step) {
    if (step.isLoop) {
      for (const SearchStep inner : rule_.loops[step.index].steps) addRoot(inner);
    } else {
      boxOfEquation(step.index);
    }
  }

  /// A name is a parameter if it is one anywhere: `w: const`, `axis = a`.
  void findParameters(const Pattern& pattern, bool isOne) {
    isOne = pattern.kind != Kind::Call && (isOne || isParameter(pattern));
    if (isOne && pattern.kind == Kind::Name) parameters_.insert(pattern.slot);
    for (const Pattern& item : pattern.items) findParameters(item, isOne);
  }

  bool hasCall(const Pattern& pattern) const {
    const auto makes = [&](int index) { return hasCall(rule_.equations[index].pattern); };
    return pattern.kind == Kind::Call ||
           std::ranges::any_of(pattern.items, [&](const Pattern& item) { return hasCall(item); }) ||
           (pattern.kind == Kind::Name && std::ranges::any_of(rule_.slots[pattern.slot].definitions, makes));
  }

  /// Whether it is written in the box of its call, as constants and attributes are on the canvas.
  bool isParameter(const Pattern& pattern) const {
    const auto inner = [&](const Pattern& item) { return isParameter(item); };
    switch (pattern.kind) {
      case Kind::Call:
      case Kind::Typed: return false;
      case Kind::Name: return parameters_.contains(pattern.slot) && rule_.slots[pattern.slot].definitions.empty();
      case Kind::Keyword: return !hasCall(pattern);
      case Kind::Both:
        return pattern.items[1].kind != Kind::Any && std::ranges::any_of(pattern.items, inner) && !hasCall(pattern);
      case Kind::Either:
      case Kind::Optional:
      case Kind::Star: return std::ranges::all_of(pattern.items, inner);
      default: return true;
    }
  }

  void assignAll(const Pattern& pattern, uint32_t box) {
    result_.boxes.emplace(&pattern, box);
    for (const Pattern& item : pattern.items) assignAll(item, box);
  }

  uint32_t boxOfEquation(int index) {
    if (const auto found = equations_.find(index); found != equations_.end()) return found->second;
    const Equation& equation = rule_.equations[index];
    const uint32_t box = equations_[index] = boxOf(equation.pattern);
    for (const Pattern& target : equation.targets) assignAll(target, box);
    if (equation.span != equation.targets[0].span)
      result_.names[box] = join(mapped(equation.targets, [&](const Pattern& target) {
        return std::string(rule_.python ? target.text : target.span.text());
      }));
    return box;
  }

  uint32_t boxOfSlot(int slot, std::string_view name) {
    if (const auto found = slots_.find(slot); found != slots_.end()) return found->second;
    const auto loop = std::ranges::find(rule_.loops, slot, &Loop::elementSlot);
    if (loop != rule_.loops.end()) return boxOfSlot(loop->listSlot, rule_.slots[loop->listSlot].name);
    const std::vector<uint32_t> sources =
        mapped(rule_.slots[slot].definitions, [&](int index) { return boxOfEquation(index); });
    const std::string title(rule_.slots[slot].name.empty() ? name : rule_.slots[slot].name);
    return slots_[slot] = sources.empty() ? addBox(result_.picture, Box::Kind::Input, {title}) : sources[0];
  }

  uint32_t boxOfCall(const Pattern& call) {
    std::vector<uint32_t> inputs;
    std::vector<std::string> details;
    if (call.shared) details.emplace_back("shared");
    for (const Pattern& item : call.items) {
      if (isParameter(item)) {
        details.emplace_back(item.span.text());
      } else {
        inputs.push_back(boxOf(item));
      }
    }
    constexpr size_t mostNamed = 3;
    const std::string title =
        call.ops.size() > mostNamed ? std::string(call.head.text()) : join(mapped(call.ops, &Op::type), " | ");
    const uint32_t box = addBox(
        result_.picture, Box::Kind::Node,
        {.title = title + (call.optionalNode ? "?" : ""), .detail = join(details), .family = familyOf(call.ops[0])},
        std::move(inputs));
    for (const Pattern& item : call.items) {
      if (isParameter(item)) assignAll(item, box);
    }
    return box;
  }

  uint32_t boxOfBoth(const Pattern& both) {
    const Pattern& name = both.items[0];
    const bool namesCall = name.kind == Kind::Name && hasCall(both.items[1]);
    const uint32_t box = boxOf(both.items[namesCall || name.kind != Kind::Name ? 1 : 0]);
    if (namesCall) {
      slots_.emplace(name.slot, box);
      result_.names[box] = name.text;
    }
    assignAll(both, box);
    return box;
  }

  uint32_t boxOf(const Pattern& pattern) {
    uint32_t box = 0;
    if (pattern.kind == Kind::Call) {
      box = boxOfCall(pattern);
    } else if (pattern.kind == Kind::Name) {
      box = boxOfSlot(pattern.slot, pattern.text);
    } else if (isParameter(pattern) || pattern.kind == Kind::Typed) {
      box = addBox(result_.picture, Box::Kind::Input, {std::string(pattern.span.text())});
      assignAll(pattern, box);
    } else if (pattern.kind == Kind::Both) {
      box = boxOfBoth(pattern);
    } else if (pattern.kind == Kind::Either) {
      std::vector<uint32_t> options = mapped(pattern.items, [&](const Pattern& item) { return boxOf(item); });
      box = addBox(result_.picture, Box::Kind::Node, {.title = "one of", .isMinor = true}, std::move(options));
    } else {
      box = boxOf(pattern.items[0]);
    }
    return result_.boxes[&pattern] = box;
  }

  const Rule& rule_;
  PatternPicture result_;
  std::unordered_set<int> parameters_;
  std::unordered_map<int, uint32_t> equations_, slots_;
};

}  // namespace

Tint tintOf(const TraceStep& step) {
  using enum TraceEvent::Kind;
  if (step.kind == Backtrack || step.kind == RuledOut || step.kind == InputRuledOut) return Tint::Near;
  return !step.holds ? Tint::Bad : step.kind == Verdict ? Tint::Good : Tint::Accent;
}

Marks PatternPicture::marksFor(const TraceStep& step) const {
  Marks marks;
  for (const auto& [box, name] : names) marks.values[ValueId{box}] = {Tint::None, name};
  for (const MatchedNode& matched : step.matched) {
    if (const auto found = boxes.find(matched.call); found != boxes.end())
      marks.nodes[NodeId{found->second}] = {Tint::Good};
  }
  if (const auto found = boxes.find(step.pattern); found != boxes.end())
    marks.nodes[NodeId{found->second}] = {tintOf(step)};
  return marks;
}

PatternPicture pictureOfPattern(const Rule& rule) { return PatternPainter(rule).run(); }

Picture pictureOfReplacement(const Model& model, const std::vector<NewNode>& nodes) {
  Picture picture;
  std::unordered_map<ValueId, uint32_t> sources;
  std::vector<uint32_t> boxes;
  for (const NewNode& node : nodes) {
    std::vector<uint32_t> inputs;
    for (const NewNode::Input& input : node.inputs) {
      if (input.node >= 0) inputs.push_back(boxes[input.node]);
      if (!input.value) continue;
      const auto [source, isNew] = sources.try_emplace(input.value);
      if (isNew)
        source->second = addBox(picture, Box::Kind::Input, {input.text, briefTypeText(model[input.value].facts.type)});
      inputs.push_back(source->second);
    }
    boxes.push_back(addBox(picture, Box::Kind::Node,
                           {.title = node.op.type(),
                            .detail = node.computed ? node.name + ", a constant" : node.name,
                            .names = node.line() + "\n" + node.type,
                            .family = node.computed ? Family::Other : familyOf(node.op),
                            .madeByRule = !node.computed},
                           std::move(inputs)));
  }
  return picture;
}

Marks marksInModel(const TraceStep& step, const Site& site) {
  Marks marks;
  for (const NodeId node : site.nodes) marks.nodes[node] = {};
  for (const Binding& binding : site.bindings) marks.values[binding.value] = {};
  for (const MatchedNode& matched : step.matched) marks.nodes[matched.node] = {Tint::Good};
  for (const Binding& binding : step.bindings) {
    if (!binding.value) continue;
    std::string& label = marks.values[binding.value].label;
    label += (label.empty() ? "" : ", ") + binding.name;
  }
  for (const Binding& binding : step.undone) {
    if (binding.value) marks.values[binding.value].tint = Tint::Near;
  }
  if (step.node && step.kind != TraceEvent::Kind::Laid)
    marks.nodes[step.node] = {tintOf(step), isFailure(step) ? "✗" : ""};
  if (step.value && step.kind != TraceEvent::Kind::Node) marks.values[step.value].tint = tintOf(step);
  return marks;
}

}  // namespace graft
