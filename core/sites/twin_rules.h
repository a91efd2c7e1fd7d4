#pragma once

#include "core/match/site.h"

namespace graft {

/// Two rules with the same text, that of the patterns and functions that they use included. They find the same sites.
class TwinRules {
 public:
  /// Nothing where they differ.
  static std::optional<TwinRules> of(const Rule& old, const Rule& now);

  /// Whether their files are equal too, so that one can stand for the other.
  bool areInterchangeable() const;
  /// Makes a site of the old rule point into the new one.
  void translate(Site& site) const;

 private:
  /// A rule's parts, in an order that only their text decides.
  struct Outline {
    /// They cover all of the rule's spans.
    std::vector<Span> regions;
    std::vector<const Pattern*> patterns;
    std::vector<const Function*> functions;
    /// What names stand for is not in the text.
    std::vector<Op> ops;

    explicit Outline(const Rule& rule);
    void add(Span span);
    void add(const Pattern& pattern);
    void add(const Expr& expr);
  };

  TwinRules(const Rule& old, const Rule& now) : old_(old), now_(now) {}
  Span translated(Span span) const;

  Outline old_, now_;
};

}  // namespace graft
