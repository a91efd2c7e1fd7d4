#include "core/inspect/node_search.h"

#include <array>
#include <sstream>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/rules/library.h"
#include "core/sites/scan.h"

namespace graft {
namespace {

constexpr size_t mostHits = 200;

bool equalsLower(char c, char lower) { return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower; }
bool has(std::string_view text, const std::string& word) {
  return !std::ranges::search(text, word, equalsLower).empty();
}
bool is(std::string_view text, const std::string& word) { return std::ranges::equal(text, word, equalsLower); }

SearchHits::Hit hitAt(const Model& model, std::vector<NodeId> nodes, std::string name, std::string note) {
  const Node& node = model[nodes.back()];
  if (node.graph != Model::mainGraph) note += (note.empty() ? "in " : " in ") + scopeOf(model, node.graph);
  return {std::move(nodes), node.op.type(), std::move(name), std::move(note)};
}

SearchHits searchPattern(const Model& model, const std::string& text, const std::stop_token& stop) {
  SearchHits result;
  Library library;
  Rules rules;
  try {
    rules = library.choose({.queries = {text}});
  } catch (const Error& error) {
    const std::vector<Diagnostic> diagnostics = library.diagnostics().sorted();
    const auto first = std::ranges::find(diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity);
    result.problem = first == diagnostics.end() ? error.what() : first->message;
    return result;
  }
  for (const Site& site : scan(model, *rules.at(0), nullptr, stop).matches) {
    if (++result.total > mostHits) continue;
    std::vector<NodeId> nodes = site.nodes;
    std::erase(nodes, site.root);
    nodes.push_back(site.root);
    result.hits.push_back(hitAt(model, std::move(nodes), site.name, {}));
  }
  return result;
}

class WordSearch {
 public:
  WordSearch(const Model& model, const std::string& text) : model_(model), whole_(lowerCase(text)) {
    std::istringstream stream(whole_);
    for (std::string word; stream >> word;) words_.push_back(word);
  }

  void tryNode(NodeId id) {
    const Node& node = model_[id];
    if (words_.empty() || node.isConstant()) return;
    std::optional<Found> best;
    const auto tryName = [&](const std::string& name, std::string_view note) {
      const auto isThere = [&](const std::string& word) { return has(name, word) || has(node.op.name(), word); };
      if (!std::ranges::all_of(words_, isThere)) return;
      const size_t rank = is(name, whole_) ? 0 : is(node.op.type(), whole_) ? 1 : has(node.op.type(), whole_) ? 2 : 3;
      if (!best || rank < best->rank) best = Found{id, &name, note, rank};
    };
    for (const ValueId output : node.outputs) {
      if (output) tryName(model_[output].name, {});
    }
    tryName(node.name, {});
    for (const ValueId input : node.inputs) {
      if (input && model_[input].isInput) tryName(model_[input].name, "input");
      if (input && model_[input].constant) tryName(model_[input].name, "weight");
    }
    if (!best) return;
    ++total_;
    if (found_[best->rank].size() < mostHits) found_[best->rank].push_back(*best);
  }

  SearchHits result() const {
    SearchHits result{.total = total_};
    for (const std::vector<Found>& rank : found_) {
      for (const Found& found : std::span(rank).first(std::min(rank.size(), mostHits - result.hits.size())))
        result.hits.push_back(hitAt(model_, {found.node}, *found.name, std::string(found.note)));
    }
    return result;
  }

 private:
  struct Found {
    NodeId node;
    const std::string* name;
    std::string_view note;
    size_t rank;
  };

  const Model& model_;
  std::string whole_;
  std::vector<std::string> words_;
  /// By rank: the very name, the very operator, a part of the operator, anything else.
  std::array<std::vector<Found>, 4> found_;
  size_t total_ = 0;
};

}  // namespace

SearchHits searchNodes(const Model& model, const std::string& text, const std::stop_token& stop) {
  if (isPattern(text)) return searchPattern(model, text, stop);
  WordSearch search(model, text);
  for (const NodeId id : model.nodes()) {
    throwIfStopped(stop);
    search.tryNode(id);
  }
  return search.result();
}

}  // namespace graft
