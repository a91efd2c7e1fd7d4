#pragma once

#include <span>

#include "core/layout/framing.h"

namespace graft {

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
  /// From the node's own module outwards.
  std::vector<ModuleId> modulesAround(const Model& model, NodeId node);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace graft
