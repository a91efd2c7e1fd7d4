// Lays out each frame on its own, the innermost first, and then treats it as one vertex of the level around it. A line
// is put together from its pieces in each level that it passes through.
#include "core/layout/layout.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/algorithm.h"
#include "core/layout/face.h"
#include "core/layout/layered.h"

namespace graft {
namespace {

using Kind = Level::Vertex::Kind;

constexpr float framePadding = 12;
/// The least room below a box or a frame.
constexpr float footRoom = 8;

constexpr float flankGap = 22;

/// An input that stands to the left of its group, or an output to the right. It has only that one link.
bool isFlank(const Box& box) { return box.face->isSlim && box.kind != Box::Kind::Group; }

Level::Vertex vertexOf(const Box& box) {
  const Face& face = *box.face;
  const float labelEnd = face.shape.empty() ? 0 : metrics::shapeInset + face.shapeWidth;
  return {.size = {face.width, face.height},
          .left = face.width / 2,
          .right = std::max(face.width / 2, labelEnd),
          .height = face.height + (face.shape.empty() ? footRoom : metrics::shapeHeight),
          .labelEnd = labelEnd,
          .importance = box.importance,
          .follows = face.isMinor};
}

std::vector<bool> mainLinksOf(const Picture& picture) {
  Dag dag;
  for (const Link& link : picture.links) {
    while (dag.size() < link.to) dag.close();
    dag.add(link.from);
  }
  while (dag.size() < picture.boxes.size()) dag.close();
  const std::vector<uint32_t> path = heaviestPath(dag, mapped(picture.boxes, &Box::importance));
  std::vector<uint32_t> next(picture.boxes.size(), noIndex);
  for (size_t i = 1; i < path.size(); ++i) next[path[i - 1]] = path[i];
  std::vector<bool> isMain;
  isMain.reserve(picture.links.size());
  for (const Link& link : picture.links) isMain.push_back(next[link.from] == link.to);
  return isMain;
}

class Layouter {
 public:
  explicit Layouter(Drawing& drawing)
      : drawing_(drawing), picture_(drawing.picture), parts_(picture_.frames.size() + 1) {}

  void run() {
    addVertices();
    const std::vector<bool> isMain = mainLinksOf(picture_);
    for (size_t i = 0; i < picture_.links.size(); ++i) {
      const auto flank = flankOf(picture_.links[i]);
      flank ? addFlank(flank->first, flank->second) : addPieces(picture_.links[i], isMain[i]);
      pieceEnds_.push_back(pieces_.size());
    }
    for (size_t index = parts_.size(); index-- > 0;) solve(index);
    assemble();
  }

 private:
  /// The outside of all frames, and then each frame.
  struct Part {
    Level level;
    /// For each edge: the vertices inside the frames at its ends through which it passes.
    struct Passage {
      uint32_t fromPart = noIndex, fromPort = 0, toPart = noIndex, toPort = 0;
    };
    std::vector<Passage> passages;
    Placement placement;
    /// Its own vertex in the part around it.
    uint32_t vertex = noIndex;
    Rect frame, title;
    Point origin;
  };
  struct Piece {
    uint32_t part = 0, edge = 0;
  };

  static uint32_t partOf(uint32_t frame) { return frame == noIndex ? 0 : frame + 1; }
  uint32_t around(uint32_t part) const { return partOf(picture_.frames[part - 1].parent); }

  uint32_t add(uint32_t part, const Level::Vertex& vertex) {
    parts_[part].level.vertices.push_back(vertex);
    return static_cast<uint32_t>(parts_[part].level.vertices.size() - 1);
  }

  void addVertices() {
    for (const Box& box : picture_.boxes) {
      vertices_.push_back(isFlank(box) ? noIndex : add(partOf(box.frame), vertexOf(box)));
      for (uint32_t part = partOf(box.frame); part != 0; part = around(part)) {
        if (parts_[part].vertex == noIndex) parts_[part].vertex = add(around(part), {Kind::Frame});
        parts_[around(part)].level.vertices[parts_[part].vertex].importance += box.importance;
      }
    }
  }

  /// The box and its flank, if a link is between such.
  std::optional<std::pair<uint32_t, uint32_t>> flankOf(const Link& link) const {
    if (isFlank(picture_.boxes[link.from])) return std::pair(link.to, link.from);
    return isFlank(picture_.boxes[link.to]) ? std::optional(std::pair(link.from, link.to)) : std::nullopt;
  }

  void addFlank(uint32_t host, uint32_t flank) {
    Level::Vertex& vertex = parts_[partOf(picture_.boxes[host].frame)].level.vertices[vertices_[host]];
    float& side = flank < host ? vertex.left : vertex.right;
    side = std::max(side, vertex.size.width / 2 + flankGap + picture_.boxes[flank].face->width);
    vertex.isFlanked = true;
  }

  void placeFlank(uint32_t host, uint32_t flank) {
    const Rect& rect = drawing_.rects[host];
    const Face& face = *picture_.boxes[flank].face;
    const float y = rect.centre().y;
    const float start = flank < host ? rect.left - flankGap : rect.right;
    drawing_.rects[flank] = Rect::at({flank < host ? start - face.width : start + flankGap, y - face.height / 2},
                                     {face.width, face.height});
    append(drawing_.points, std::array{Point{start, y}, Point{start, y}, Point{start, y}, Point{start + flankGap, y}});
  }

  /// The lines from one box all pass a frame's edge at one point.
  uint32_t portOf(uint32_t part, uint32_t net, Kind kind) {
    const auto [port, isNew] = ports_.try_emplace({part, net});
    if (isNew) port->second = add(part, {kind});
    return port->second;
  }

  void addPiece(uint32_t part, const Level::Edge& edge, const Part::Passage& passage) {
    Level& level = parts_[part].level;
    const auto [known, isNew] =
        edges_.try_emplace({part, edge.net, edge.to}, static_cast<uint32_t>(level.edges.size()));
    if (isNew) {
      level.edges.push_back(edge);
      parts_[part].passages.push_back(passage);
    }
    level.edges[known->second].isMain = level.edges[known->second].isMain || edge.isMain;
    pieces_.push_back({part, known->second});
  }

  void addPieces(const Link& link, bool isMain) {
    uint32_t part = partOf(picture_.boxes[link.from].frame);
    uint32_t shared = part;
    entered_.clear();
    for (uint32_t inner = partOf(picture_.boxes[link.to].frame); inner != shared;) {
      if (inner > shared) {
        entered_.push_back(std::exchange(inner, around(inner)));
      } else {
        shared = around(shared);
      }
    }
    Level::Edge edge{.from = vertices_[link.from], .net = link.from, .isMain = isMain};
    Part::Passage passage;
    for (; part != shared; part = around(part)) {
      edge.to = portOf(part, link.from, Kind::Bottom);
      addPiece(part, edge, passage);
      passage = {part, edge.to};
      edge.from = parts_[part].vertex;
    }
    for (; !entered_.empty(); entered_.pop_back()) {
      passage.toPart = entered_.back();
      passage.toPort = portOf(passage.toPart, link.from, Kind::Top);
      edge.to = parts_[passage.toPart].vertex;
      addPiece(std::exchange(part, passage.toPart), edge, passage);
      edge.from = passage.toPort;
      passage = {};
    }
    edge.to = vertices_[link.to];
    addPiece(part, edge, passage);
  }

  void solve(size_t index) {
    Part& part = parts_[index];
    for (size_t i = 0; i < part.passages.size(); ++i) {
      const Part::Passage& passage = part.passages[i];
      Level::Edge& edge = part.level.edges[i];
      if (passage.fromPart != noIndex) edge.fromX = parts_[passage.fromPart].placement.tops[passage.fromPort].x;
      if (passage.toPart != noIndex) edge.toX = parts_[passage.toPart].placement.tops[passage.toPort].x;
    }
    part.placement = place(part.level);
    if (index == 0) return;
    enclose(part, picture_.frames[index - 1].face->width);
    Level::Vertex& vertex = parts_[around(static_cast<uint32_t>(index))].level.vertices[part.vertex];
    vertex.size.height = part.frame.height();
    vertex.left = -part.frame.left;
    vertex.right = part.frame.right;
    vertex.height = part.frame.height() + footRoom / 2;
  }

  /// The title takes a place between the entering lines that is wide enough, or else the frame grows. That is its
  /// corner, unless the corner is so far from the main path that it would be out of view.
  static void enclose(Part& part, float titleWidth) {
    constexpr float clear = 8;
    std::vector<float> xs;
    for (size_t v = 0; v < part.level.vertices.size(); ++v) {
      if (part.level.vertices[v].kind == Kind::Top) xs.push_back(part.placement.tops[v].x);
    }
    std::ranges::sort(xs);
    Rect& frame = part.frame = part.placement.bounds.grown(framePadding, 0);
    frame.top -= metrics::frameTitleHeight - (xs.empty() ? -2 : footRoom / 2);
    frame.bottom += 4;
    const float needed = titleWidth + 2 * clear;
    constexpr float farthest = -340;
    float start = std::max(frame.left, farthest);
    size_t next = std::ranges::upper_bound(xs, start) - xs.begin();
    while (next < xs.size() && xs[next] - start < needed) start = xs[next++];
    if (const float lack = start + needed - frame.right; next == xs.size() && lack > 0) {
      const bool growsLeft = !xs.empty() && xs[0] - needed > -(start + needed) - clear;
      if (growsLeft) frame.left = std::min(frame.left, start = xs[0] - needed);
      if (!growsLeft) frame.right += lack;
    }
    part.title = Rect::at({start + clear, frame.top + 2}, {titleWidth, metrics::frameTitleHeight - 4});
  }

  void assemble() {
    for (uint32_t index = 1; index < parts_.size(); ++index) {
      Part& part = parts_[index];
      const Part& outer = parts_[around(index)];
      part.origin = outer.origin + outer.placement.tops[part.vertex] + Point{0, -part.frame.top};
      drawing_.frameRects.push_back(part.frame.moved(part.origin));
      drawing_.titleRects.push_back(part.title.moved(part.origin));
    }
    drawing_.bounds = parts_[0].placement.bounds;
    drawing_.rects.resize(picture_.boxes.size());
    for (size_t i = 0; i < picture_.boxes.size(); ++i) {
      if (vertices_[i] == noIndex) continue;
      const Part& part = parts_[partOf(picture_.boxes[i].frame)];
      const Size size = part.level.vertices[vertices_[i]].size;
      drawing_.rects[i] = Rect::at(part.origin + part.placement.tops[vertices_[i]] + Point{-size.width / 2, 0}, size);
    }
    std::vector<Point>& points = drawing_.points;
    size_t next = 0;
    for (size_t link = 0; link < pieceEnds_.size(); ++link) {
      const uint32_t first = drawing_.routeStarts.emplace_back(static_cast<uint32_t>(points.size()));
      if (const auto flank = flankOf(picture_.links[link])) placeFlank(flank->first, flank->second);
      for (; next < pieceEnds_[link]; ++next) {
        const Part& part = parts_[pieces_[next].part];
        const uint32_t* starts = &part.placement.routeStarts[pieces_[next].edge];
        const auto piece = std::span(part.placement.points).subspan(starts[0], starts[1] - starts[0]);
        if (points.size() == first) {
          points.push_back(part.origin + piece[0]);
        } else {
          lineTo(points, first, part.origin + piece[0]);
        }
        for (const Point point : piece.subspan(1)) points.push_back(part.origin + point);
      }
    }
    drawing_.routeStarts.push_back(static_cast<uint32_t>(points.size()));
  }

  Drawing& drawing_;
  const Picture& picture_;
  std::vector<Part> parts_;
  /// For each box, its vertex in its part.
  std::vector<uint32_t> vertices_;
  /// By part and net; and by those and the vertex that it ends at.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> ports_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> edges_;
  /// Of all links, and where those of each end.
  std::vector<Piece> pieces_;
  std::vector<size_t> pieceEnds_;
  std::vector<uint32_t> entered_;
};

}  // namespace

Rect Drawing::shapeOf(size_t box) const {
  const Point corner{rects[box].centre().x + metrics::shapeInset, rects[box].bottom};
  return Rect::at(corner, {picture.boxes[box].face->shapeWidth, metrics::shapeHeight});
}

Rect Drawing::chipOf(size_t box) const {
  if (picture.boxes[box].face->chip.empty()) return {};
  const Rect& rect = rects[box];
  const float bottom = rect.bottom - metrics::footHeight;
  return {rect.left + metrics::inset - 2, bottom - metrics::chipHeight + 2, rect.right - metrics::endInset + 2, bottom};
}

Drawing layOut(Picture picture) {
  Drawing drawing{std::move(picture)};
  Layouter(drawing).run();
  return drawing;
}

}  // namespace graft
