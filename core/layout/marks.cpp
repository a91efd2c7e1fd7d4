#include "core/layout/marks.h"

#include "core/base/algorithm.h"

namespace graft {

void Marks::add(const Marks& other) {
  for (const auto& [node, mark] : other.nodes) nodes[node] = mark;
  for (const auto& [value, mark] : other.values) values[value] = mark;
  lines.insert(lines.begin(), other.lines.begin(), other.lines.end());
  append(frames, other.frames);
  append(tallies, other.tallies);
  if (other.gauge) gauge = other.gauge;
}

Tint Marks::tintOf(const Picture& picture, const Link& link) const {
  const Box& to = picture.boxes[link.to];
  for (const Line& line : lines) {
    if (line.maker == picture.boxes[link.from].node &&
        line.reader == (to.kind == Box::Kind::Output ? NodeId() : to.node))
      return line.tint;
  }
  const auto found = values.find(link.value);
  return found == values.end() ? Tint::None : found->second.tint;
}

}  // namespace graft
