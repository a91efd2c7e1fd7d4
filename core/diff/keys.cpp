#include "core/diff/keys.h"

#include <bit>

#include "core/base/algorithm.h"

namespace graft::diff {
namespace {

using Hashes = std::vector<uint64_t>;

/// Each vertex's own hash, with what `from` has for the vertices that it reads. `from` may be `into`.
void gatherPorts(const Outline& outline, const Hashes& from, Hashes& into) {
  for (Index i = 0; i < outline.size(); ++i) {
    uint64_t sum = 0;
    for (const Port& port : outline[i].ports) {
      if (port.from != nobody) sum += mix(from[port.from], uint64_t{port.role} << 32U | port.slot);
    }
    into[i] = mix(into[i], sum);
  }
}

void gatherReaders(const Outline& outline, const Hashes& from, Hashes& into) {
  for (Index i = outline.size(); i-- > 0;) {
    uint64_t sum = 1;
    for (const Reader& reader : outline[i].readers)
      sum += mix(from[reader.vertex], uint64_t{reader.role} << 32U | reader.slot);
    into[i] = mix(into[i], sum);
  }
}

/// Two sweeps each way also tell apart the vertices that differ only in a sibling.
Hashes placesIn(const Outline& outline, Hashes hashes) {
  for (int round = 0; round < 2; ++round) {
    gatherPorts(outline, hashes, hashes);
    gatherReaders(outline, hashes, hashes);
  }
  return hashes;
}

Hashes surroundingsIn(const Outline& outline, Hashes hashes) {
  constexpr int radius = 3;
  for (int round = 0; round < radius; ++round) {
    const Hashes old = hashes;
    gatherPorts(outline, old, hashes);
    gatherReaders(outline, old, hashes);
  }
  return hashes;
}

uint64_t cornersOf(const Tensor& tensor) {
  if (!isPlain(tensor.element()) || !tensor.hasData()) return 0;
  const double first = tensor.number(0);
  const double last = tensor.number(tensor.count() - 1);
  return first == last ? 0 : mix(mix(std::bit_cast<uint64_t>(first), std::bit_cast<uint64_t>(last)), tensor.count());
}

Keys ownKeysOf(const Vertex& vertex, uint64_t label, std::string_view ownerAttribute) {
  constexpr int64_t smallestWeight = 16;
  Keys keys{.label = label};
  for (const Setting& setting : vertex.settings) {
    if (!setting.isDefault) keys.settings = mix(keys.settings, hashOf(*setting.attribute));
  }
  uint64_t values = 0;
  for (const Port& port : vertex.ports) {
    if (!port.constant || port.isDefault) continue;
    values += mix(port.constant->fingerprint(), port.role);
    if (port.constant->count() < smallestWeight) continue;
    keys.hasWeights = true;
    if (keys.weightShapes != 0) continue;
    keys.corners = cornersOf(*port.constant);
    for (const int64_t size : port.constant->sizes()) keys.weightShapes = mix(keys.weightShapes, size);
  }
  keys.local = mix(mix(label, keys.settings), mix(values, hashOfText(ownerAttribute)));
  return keys;
}

}  // namespace

uint64_t mix(uint64_t a, uint64_t b) {
  // The finaliser of SplitMix64. Hashes are added up where their order means nothing, so each must look random.
  uint64_t z = a + 0x9E3779B97F4A7C15ULL * (b + 1);
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBULL;
  return z ^ (z >> 31U);
}

uint64_t hashOf(const Attribute& attribute) {
  const auto one = Overloaded{
      [](std::monostate) -> uint64_t { return 0; },
      [](float value) -> uint64_t { return std::bit_cast<uint32_t>(value); },
      [](int64_t value) -> uint64_t { return value; },
      [](const std::string& value) -> uint64_t { return hashOfText(value); },
      [](const TensorPtr& value) -> uint64_t { return value->fingerprint(); },
      [](GraphId) -> uint64_t { return 0; },
  };
  const auto any = Overloaded{one, [&]<class T>(const std::vector<T>& items) -> uint64_t {
                                uint64_t hash = 1;
                                for (const T& item : items) hash = mix(hash, one(item));
                                return hash;
                              }};
  return mix(mix(hashOfText(attribute.name), hashOfText(attribute.reference)), std::visit(any, attribute.content));
}

std::vector<Keys> keysOf(const Outline& outline, const std::vector<uint64_t>& labels) {
  std::vector<Keys> keys;
  keys.reserve(outline.size());
  float deepest = 1;
  for (Index i = 0; i < outline.size(); ++i) {
    Keys own = ownKeysOf(outline[i], labels[i], outline.scopeOf(i).ownerAttribute);
    for (const Port& port : outline[i].ports) {
      if (port.from == nobody) continue;
      own.depth = std::max(own.depth, keys[port.from].depth + 1);
      // A weight that is rearranged on its way here counts as this vertex's own.
      if (keys[port.from].depth == 0 && keys[port.from].corners != 0) own.corners = keys[port.from].corners;
    }
    deepest = std::max(deepest, own.depth);
    keys.push_back(own);
  }
  const Hashes local = mapped(keys, &Keys::local);
  Hashes upstream = local;
  gatherPorts(outline, upstream, upstream);
  Hashes downstream = local;
  gatherReaders(outline, downstream, downstream);
  const Hashes near = surroundingsIn(outline, local);
  const Hashes exact = placesIn(outline, local);
  const Hashes skeleton = placesIn(outline, labels);
  for (Index i = 0; i < outline.size(); ++i) {
    keys[i].near = near[i];
    keys[i].upstream = upstream[i];
    keys[i].downstream = downstream[i];
    keys[i].exact = exact[i];
    keys[i].skeleton = skeleton[i];
    keys[i].depth /= deepest;
  }
  return keys;
}

}  // namespace graft::diff
