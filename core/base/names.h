// Shortening the long names that exporters write, so that they can still be told apart.
#pragma once

#include <string>
#include <string_view>

namespace graft {

/// What the names of one list all start and end with.
class SharedEnds {
 public:
  void add(std::string_view name);
  /// Of a name that was added: "…/layers.3/q_proj/…". A short one stays whole.
  std::string shortened(std::string_view name) const;
  /// The start that all have, up to a separator; and with it.
  std::string_view start() const;

 private:
  std::string first_;
  size_t count_ = 0, prefix_ = 0, suffix_ = 0, shortest_ = 0;
};

/// A name on its own, in about `most` bytes: its last parts, and the one before them that holds a layer's number.
std::string briefName(std::string_view name, size_t most);

}  // namespace graft
