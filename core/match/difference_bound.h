#pragma once

#include "core/graph/model.h"
#include "core/rules/rule.h"

namespace graft {

/// Rules out roots for a near miss, as the prefilter does for a match. It tries each way in which the search lets
/// operators differ, but binds no name and compares only single floats. So it never counts more differences than the
/// search, nor fewer points of Closeness.
class DifferenceBound {
 public:
  /// It holds while the model gains no operator of the rule's that it has never had.
  DifferenceBound(const Model& model, const Rule& rule);

  struct Verdict {
    bool allows = true;
    /// How many nodes upstream it looked.
    int reach = 0;
  };
  /// With `modelIsFixed`, the caller promises that the model is as it was at all earlier such calls. Neighbouring roots
  /// then share most of their walks.
  Verdict at(NodeId root, int budget, bool modelIsFixed);

 private:
  /// The pattern as a tree. A name stands for its equation where the search is sure to meet it first.
  struct Part {
    enum class Kind : uint8_t { Anything, Constant, Call, Either, All, Misreadable };
    Kind kind = Kind::Anything;
    const Pattern* call = nullptr;
    /// For a constant that has to be this one.
    const Pattern* number = nullptr;
    std::vector<Part> items;
    /// The most points that it can earn, and those of them that are not its items'.
    int mostPoints = 0, ownPoints = 0;
    /// The fewest differences that it can have, since the model lacks operators; and those of the items after it.
    int forced = 0, forcedLater = 0;
    bool isParameter = false, needsNodes = false;
    /// For a call.
    bool hasStar = false, movesInputs = false, isCommutative = false, mayHaveSlips = false;
    /// For an input of a call: it may be all that is left of that.
    bool mayRemain = false;
  };
  /// What a walk found for a call at a value.
  struct Known {
    const Part* part = nullptr;
    ValueId value;
    int differencesLeft = 0, changesLeft = 0;
    int differences = 0, points = 0;
    /// How many nodes above the value it looked, and how often. With these, no verdict depends on what is known.
    int reach = 0, looks = 0;
  };
  class Builder;
  class Walk;

  const Model& model_;
  Part root_;
  int mostChanges_;
  /// Each entry has one place, which the newest takes.
  std::vector<Known> known_;
  size_t walks_ = 0;
};

/// How many of the rule's operators the model has never had.
size_t countUnseenOperators(const Model& model, const Rule& rule);

}  // namespace graft
