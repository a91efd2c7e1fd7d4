#include "core/layout/unit_face.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/layout/face.h"
#include "core/layout/font.h"

namespace graft {
namespace {

const FacePtr& faceOf(const PictureSource& subject, uint32_t index) {
  const Item& item = subject.items[index];
  if (!item.face) item.face = faceOf(subject.model, item.node);
  return item.face;
}

/// As many as have room, and the first in any case.
std::string listed(const std::vector<std::string>& words, std::string_view separator, float room) {
  std::string list;
  for (const std::string& word : words) {
    const std::string longer = list.empty() ? word : fmt::format("{}{}{}", list, separator, word);
    if (!list.empty() && widthOf(longer, detailFont) > room) break;
    list = longer;
  }
  return list;
}

/// Those that say most of what a module does come first.
int rankOf(Op op) {
  if (op.isOneOf({"Softmax", "Resize", "Sin", "Cos"})) return 1;
  if (op.isOneOf({"Cast", "CastLike", "Identity", "Unsqueeze", "Squeeze"})) return 7;
  switch (familyOf(op)) {
    case Family::Attention:
    case Family::Layer:
    case Family::Control: return 0;
    case Family::Activation: return 2;
    case Family::Pooling:
    case Family::Normalisation: return 3;
    case Family::Other: return 4;
    case Family::Shape: return 5;
    default: return 6;
  }
}

std::string operatorsOf(const PictureSource& subject, std::span<const uint32_t> members) {
  const float room = subject.framing.isTerse ? 100 : 150;

  struct Count {
    int rank = 0;
    size_t nodes = 0;
    Op op;
  };
  absl::flat_hash_map<uint32_t, size_t> places;
  std::vector<Count> counts;
  for (const uint32_t member : members) {
    const Op op = subject.items[member].op;
    const auto [place, isNew] = places.try_emplace(op.index(), counts.size());
    if (isNew) counts.push_back({rankOf(op), 0, op});
    ++counts[place->second].nodes;
    if (subject.flow.bytes[member] > leastTable && op.is("Gather")) counts[place->second].rank = 0;
  }
  std::ranges::stable_sort(counts, {}, [](const Count& count) { return std::pair(count.rank, ~count.nodes); });
  const auto nameOf = [](const Count& count) {
    constexpr std::string_view ending = "Normalization";
    const std::string& type = count.op.type();
    return printable(type.ends_with(ending) ? type.substr(0, type.size() - ending.size()) + "Norm" : type);
  };
  return listed(mapped(counts, nameOf), ", ", room);
}

uint64_t weightBytesOf(const PictureSource& subject, std::span<const uint32_t> members) {
  absl::flat_hash_set<ValueId> seen;
  uint64_t bytes = 0;
  for (const uint32_t member : members) {
    for (const Item::Weight& weight : subject.items[member].weights)
      bytes += seen.insert(weight.value).second ? weight.bytes : 0;
  }
  return bytes;
}

/// "self_attn → mlp": the parts of a stack's first member that have layers.
std::string partsOfStack(const std::vector<Module>& modules, ModuleId stack) {
  constexpr float room = 260;
  std::vector<std::string> names;
  for (const ModuleId part : partsOf(modules, partsOf(modules, stack).at(0))) {
    const Module& module = modules[part.index];
    if (module.mainNodes > 1 && (module.family == Family::Layer || module.family == Family::Attention))
      names.push_back(!contains(module.name, '.') || module.role.empty() ? module.name : module.role);
  }
  return names.size() > 1 ? listed(names, " → ", room) + "\n" : "";
}

/// A name such as `self_attn` needs no "attention" beside it, but `features.4` does.
bool saysItsRole(const Module& module) {
  const std::string name = lowerCase(module.name);
  return name.find(lowerCase(module.role.substr(0, 3))) != std::string::npos ||
         (name.find_first_of("0123456789") == std::string::npos && module.kind != Module::Kind::Stack &&
          name != "head");
}

FacePtr faceOfNode(const Picture& picture, const PictureSource& subject, const Units& units, uint32_t index) {
  const FacePtr& plain = faceOf(subject, index);
  if (subject.flow.isFolded(index)) return plain;
  std::vector<std::string> results;
  constexpr size_t mostResults = 4;
  for (const ValueId value : subject.items[index].reads) {
    const uint32_t source = subject.flow.producers[value];
    if (source != noIndex && subject.flow.isFolded(source) && results.size() <= mostResults)
      results.push_back(results.size() < mostResults ? resultOf(subject.model, value) : "…");
  }
  const ModuleId id = subject.modules[index];
  const Module* module = id && !isGroup(picture.modules, id) ? &picture.modules[id.index] : nullptr;
  // A fused node lies in the module of the last node that went into it, which may be an activation's.
  const bool isModule = module && module->kind == Module::Kind::Named && module->family == subject.items[index].family;
  if (results.empty() && !isModule) return plain;
  Face face = *plain;
  face.chip = join(results, "  ");
  face.isUnfolded = units.isUnfolded[index];
  face.isMinor = false;
  if (isModule && face.caption.empty()) face.caption = module->name;
  return measured(std::move(face));
}

}  // namespace

FacePtr faceOfUnit(const Picture& picture, const PictureSource& subject, const Units& units, uint32_t unit,
                   size_t nodes) {
  const std::span<const uint32_t> members = units.members[unit];
  const auto [kind, key, frame] = units.all[unit];
  if (kind == Box::Kind::Node) return faceOfNode(picture, subject, units, members[0]);
  const std::string& shapes = faceOf(subject, members.back())->shape;
  Face face{.shape = subject.framing.isTerse ? "" : shapes.substr(0, shapes.find(", "))};
  face.isFaulty = std::ranges::any_of(members, [&](uint32_t member) { return subject.items[member].isFaulty; });
  if (kind == Box::Kind::Match) {
    face.names = subject.bundles[key].title;
    face.title = "✓ " + face.names;
    face.detail = counted(nodes, "node");
    return measured(std::move(face), kind);
  }
  const Module& module = picture.modules[key];
  face.title = module.name;
  face.names = pathOf(picture.modules, {key});
  face.family = module.family;
  if (const auto [last, count] = units.rests[key]; count > 0) {
    face.isSlim = true;
    face.repeats = count;
    face.shape.clear();
    face.title = fmt::format("{} more", count);
    if (module.kind == Module::Kind::Named)
      face.detail = module.name + (count > 1 ? " to " + picture.modules[last.index].name : "");
    return measured(std::move(face), kind);
  }
  if (!module.role.empty() && !saysItsRole(module)) face.caption = module.role;
  if (module.kind == Module::Kind::Stack) {
    face.repeats = module.parts;
    face.detail = partsOfStack(picture.modules, {key});
  }
  face.detail += operatorsOf(subject, members);
  const uint64_t bytes = weightBytesOf(subject, members);
  face.aside = nodes < module.nodes ? fmt::format("{} of {} nodes", nodes, module.nodes)
               : bytes > 0          ? byteSize(bytes)
                                    : counted(nodes, "node");
  face.names += fmt::format("\n{}, {} of weights", counted(module.nodes, "node"), byteSize(bytes));
  return measured(std::move(face), kind);
}

}  // namespace graft
