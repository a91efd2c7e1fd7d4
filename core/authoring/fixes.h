// Mends a rule's text so that a site fits it. A fix is offered only after the new text was compiled and matched.
#pragma once

#include "core/authoring/text_edit.h"
#include "core/match/site.h"
#include "core/rules/library.h"
#include "core/verify/verification.h"

namespace graft {

/// Plain data, which outlives the rule and the model's state.
struct Fix {
  /// "read `conv` instead of `mean`".
  std::string title;
  /// The source's name, and the text that the edits apply to.
  std::string file, text;
  std::vector<TextEdit> edits;
  /// How many differences it mends.
  size_t changes = 0;

  /// The nodes of the site at which it was found, and what then still differs there.
  std::vector<NodeId> site;
  std::vector<std::string> remaining;
  /// The nodes of each match that it adds, in sorted order.
  std::vector<std::vector<NodeId>> gained;
  /// How many matches it loses.
  size_t lost = 0;
  /// How many more sites then pass the pattern and the conditions, whether or not they can be rewritten.
  size_t fitting = 0;
  /// Of the mended rule's rewrite at that site. Nothing for a search, which has none.
  std::optional<Verification> check;

  bool completes(const Site& nearMiss) const;
  bool concerns(const Site& nearMiss) const { return nearMiss.nodes == site || completes(nearMiss); }
  /// "5 more sites then match".
  std::string outcome() const;
  /// What speaks against taking it as it is, or nothing.
  std::string warning() const;
};

/// For one rule, while the model stays as it is. A rewrite is checked by making it and taking it back.
class Fixer {
 public:
  Fixer(Model& model, const Library& library, const Rule& rule, Checker checker);

  /// Nothing for a built-in rule, where no change to the text helps, and where it would do more harm than good.
  std::optional<Fix> fixFor(const Site& site);

 private:
  struct Variant;

  std::optional<Attempt> attemptAt(const Site& site) const;
  /// The rule with this text for its file, and an attempt that has these nodes. Null where it has errors, or no
  /// attempt.
  std::unique_ptr<Variant> tryText(std::string text, const std::vector<NodeId>& nodes, int budget) const;
  /// The first proposal that takes a difference away, which is added to `titles`.
  std::unique_ptr<Variant> improve(const Attempt& attempt, std::vector<std::string>& titles) const;
  /// Fills in what it does to the whole model, and returns whether it is worth offering.
  bool measure(const Variant& mended, Fix& fix);
  /// False where it changes a named pattern, and another rule of the file loses a site by that.
  bool sparesOtherRules(const Variant& mended, const Fix& fix) const;
  Verification checkRewriteAt(const Variant& mended);
  std::vector<std::vector<NodeId>> matchesOf(Rule rule, bool withRewrite) const;

  Model& model_;
  const Library& library_;
  const Rule& rule_;
  Checker checker_;
  /// Of the rule as it is, with and without its rewrite.
  std::optional<std::vector<std::vector<NodeId>>> matches_, fits_;
};

}  // namespace graft
