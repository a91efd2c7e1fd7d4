#pragma once

#include <map>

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
  /// What the last overview was chosen for.
  Size room;
};

/// The part of one model that is in view. Each graph is first shown as an overview that fits the room.
class ViewState {
 public:
  const Framing& framing() const { return framing_; }
  void frame(Framing framing) { framing_ = std::move(framing); }
  /// It counts from the next overview on.
  void setRoom(Size room) { room_ = room; }
  /// Closes all that was opened in this graph, and chooses anew.
  void showOverview();
  /// Enters their graph, and opens what hides them.
  void uncover(const Model& model, std::vector<NodeId> nodes);
  void isolate(const Model& model, Isolation::Kind kind, const std::vector<NodeId>& nodes);

  void forget(const Model& model, const ChangeSet& changed);
  /// A view whose drawing has its picture, and no positions yet.
  View draft(const Model& model, std::span<const Bundle> bundles);

 private:
  void enter(const Model& model);

  Framing framing_;
  Size room_ = pageRoom, lastRoom_;
  PictureBuilder pictures_;
  /// For each graph that has been shown, the revision of its modules that its overview was of.
  std::map<GraphId, uint32_t> shown_;
};

}  // namespace graft
