#pragma once

#include "core/graph/change_set.h"
#include "core/layout/layout.h"
#include "core/layout/picture_builder.h"

namespace graft {

struct Crumb {
  GraphId graph;
  std::string name;
};

/// One graph, drawn.
struct View {
  Drawing drawing;
  Framing framing;
  /// From the main graph to this one.
  std::vector<Crumb> trail;
  /// As in the Status: views of different openings share no ids.
  uint64_t opening = 0;
};

/// The part of one model that is in view.
class ViewState {
 public:
  const Framing& framing() const { return framing_; }
  void frame(Framing framing) { framing_ = std::move(framing); }
  /// Enters their graph, and opens what hides them.
  void uncover(const Model& model, const std::vector<NodeId>& nodes);
  void isolate(const Model& model, Isolation::Kind kind, const std::vector<NodeId>& nodes);

  void forget(const Model& model, const ChangeSet& changed);
  /// A view whose drawing has its picture, and no positions yet.
  View draft(const Model& model, std::span<const Bundle> bundles);

 private:
  Framing framing_;
  PictureBuilder pictures_;
};

}  // namespace graft
