#include "core/layout/scopes.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"

namespace graft {
namespace {

/// Deeper paths are cut short.
constexpr int deepest = 32;

std::string_view before(std::string_view text, size_t end) {
  return text.substr(0, end == std::string_view::npos ? 0 : end);
}

}  // namespace

uint32_t Scopes::child(uint32_t parent, std::string_view name) {
  if (name.empty()) return parent;
  const auto [entry, isNew] =
      children_.try_emplace(std::to_string(parent).append(" ").append(name), static_cast<uint32_t>(scopes_.size()));
  if (!isNew) return entry->second;
  // The parts of a Sequential have only numbers.
  const bool needsParent = parent != 0 && name.find_first_not_of("0123456789") == std::string_view::npos;
  scopes_.push_back({(needsParent ? scopes_[parent].name + "." : "") + printable(name), parent});
  return entry->second;
}

/// PyTorch writes "['', 'model', 'model.layers.0', 'mul_3']": each module in full, and then the operation.
uint32_t Scopes::fromMetadata(std::string_view list) {
  uint32_t scope = 0;
  std::string_view outer;
  size_t open = list.find('\'');
  for (int depth = 0; open != std::string_view::npos && depth < deepest; ++depth) {
    const size_t close = list.find('\'', open + 1);
    if (close == std::string_view::npos) break;
    const std::string_view path = list.substr(open + 1, close - open - 1);
    const bool isInside = !outer.empty() && path.starts_with(outer) && path.substr(outer.size()).starts_with('.');
    scope = child(scope, isInside ? path.substr(outer.size() + 1) : path);
    outer = path;
    open = list.find('\'', close + 1);
  }
  return scope;
}

uint32_t Scopes::fromName(std::string_view name) {
  uint32_t scope = 0;
  for (int depth = 0; !name.empty() && depth < deepest; ++depth) {
    const size_t end = std::min(name.find('/'), name.size());
    scope = child(scope, name.substr(0, end));
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return scope;
}

uint32_t Scopes::of(const Model& model, NodeId id) {
  const auto lookUp = [&](std::string_view path, uint32_t (Scopes::*parse)(std::string_view)) {
    if (path != lastPath_) {
      lastPath_ = path;
      last_ = (this->*parse)(path);
    }
    return last_;
  };
  const Node& node = model[id];
  for (const auto& [key, value] : decodeNodeMetadata(node.extra.text())) {
    if (key == "pkg.torch.onnx.name_scopes") return lookUp(before(value, value.rfind(", '")), &Scopes::fromMetadata);
  }
  std::string_view name = contains(node.name, '/') ? node.name : labelOf(model, id);
  // TensorFlow Lite joins the names of fused operations with semicolons.
  name = name.substr(0, name.find(';'));
  return lookUp(before(name, name.rfind('/')), &Scopes::fromName);
}

uint32_t Scopes::around(uint32_t a, uint32_t b) const {
  while (a != b) {
    uint32_t& inner = a > b ? a : b;
    inner = scopes_[inner].parent;
  }
  return a;
}

}  // namespace graft
