// Which parts of a rule the graphs have reached, and what is new about a graph.
#pragma once

#include "core/refute/refute.h"
#include "core/refute/specimen.h"

namespace graft::refute {

class Coverage {
 public:
  explicit Coverage(const Rule& rule) : rule_(rule) {}

  /// Whether it reaches a part, or has an opset, type, rank or kind of operand, that none so far has had.
  bool isNovel(const Specimen& specimen) const;
  bool reachesMore(const Specimen& specimen) const;
  /// Only a specimen that `ran` reaches anything.
  void add(const Specimen& specimen, bool ran);
  /// Without the parts that lie inside another one.
  std::vector<RulePart> unreached() const;

 private:
  const Rule& rule_;
  std::set<std::string> traits_, reached_;
};

}  // namespace graft::refute
