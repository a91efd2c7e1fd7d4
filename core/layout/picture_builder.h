#pragma once

#include <span>

#include "core/layout/framing.h"
#include "core/layout/geometry.h"

namespace graft {

/// The room of a drawing that has no window.
constexpr Size pageRoom{1000, 900};

/// Makes pictures of one model as it changes. It reads again only the nodes that it is told to forget.
class PictureBuilder {
 public:
  PictureBuilder();
  PictureBuilder(PictureBuilder&&) noexcept;
  PictureBuilder& operator=(PictureBuilder&&) noexcept;
  ~PictureBuilder();

  /// These have come, gone or changed since the last picture.
  void forget(const Model& model, std::span<const NodeId> nodes, std::span<const ValueId> values);
  void forgetAll();

  Picture pictureOf(const Model& model, const Framing& framing, std::span<const Bundle> bundles = {});
  /// Every node as a box of its own, and no frames.
  Picture flatPictureOf(const Model& model, GraphId graph);

  /// Those of a picture of this graph.
  const std::vector<Module>& modulesOf(const Model& model, GraphId graph);
  /// It grows whenever the modules of this graph are found anew. What was open is then closed.
  uint32_t revisionOf(const Model& model, GraphId graph);
  /// Opens the modules and chips that hide these nodes of the framing's graph. Shape arithmetic other than the last
  /// node is shown by the chips of the others.
  void uncover(const Model& model, Framing& framing, std::span<const NodeId> nodes);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

/// Opens as many modules of the framing's graph as leave a drawing that fits `room` and is legible.
void openOverview(PictureBuilder& pictures, const Model& model, Framing& framing, Size room);

}  // namespace graft
