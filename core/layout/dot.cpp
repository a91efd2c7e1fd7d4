#include "core/layout/dot.h"

#include <graphviz/gvc.h>

#include <memory>
#include <mutex>

#include "core/base/algorithm.h"
#include "core/base/error.h"

namespace graft {
namespace {

constexpr double pointsPerInch = 72;
/// So that the frames of two sites side by side do not touch.
constexpr float frameRoom = 10;

void set(void* object, std::string name, const std::string& value) {
  agsafeset(object, name.data(), value.c_str(), "");
}

std::string inches(double pixels) { return fmt::format("{:.4f}", pixels / pointsPerInch); }

using Place = DotProblem::Vertex::Place;
using Role = DotProblem::Vertex::Role;

bool isSmall(const DotProblem::Vertex& vertex) { return vertex.role != Role::Main; }

/// How short and straight each edge is to be. The data's main way comes first, and a line that skips a part of it gives
/// way. What is small follows its reader, and not its source.
std::vector<int> weightsOf(const DotProblem& problem) {
  const auto isLarge = [&](uint32_t from, uint32_t to) {
    return !isSmall(problem.vertices[from]) && !isSmall(problem.vertices[to]);
  };
  std::vector<uint32_t> firstReader(problem.vertices.size(), UINT32_MAX);
  std::vector<uint32_t> lastSource(problem.vertices.size());
  for (const auto& [from, to] : problem.edges) {
    if (!isLarge(from, to)) continue;
    firstReader[from] = std::min(firstReader[from], to);
    lastSource[to] = std::max(lastSource[to], from);
  }
  return mapped(problem.edges, [&](const auto& edge) {
    const auto [from, to] = edge;
    if (isLarge(from, to)) return firstReader[from] == to || lastSource[to] == from ? 16 : 1;
    // An edge into a stub only keeps it below its source.
    if (problem.vertices[to].role == Role::Stub) return 0;
    return !isSmall(problem.vertices[from]) ? 1 : isSmall(problem.vertices[to]) ? 2 : 3;
  });
}

Point pointOf(const pointf& point) { return {static_cast<float>(point.x), static_cast<float>(-point.y)}; }

}  // namespace

DotSolution solveWithDot(const DotProblem& problem) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static GVC_t* const context = gvContext();
  agseterr(AGMAX);

  std::string name = "segment";
  const std::unique_ptr<Agraph_t, decltype(&agclose)> graph(agopen(name.data(), Agdirected, nullptr), agclose);
  set(graph.get(), "ranksep", inches(rankGap));
  set(graph.get(), "nodesep", inches(nodeGap + frameRoom));
  set(graph.get(), "nslimit", "4");
  set(graph.get(), "mclimit", "0.5");
  const auto rankOf = [&](std::string kind) {
    Agraph_t* rank = agsubg(graph.get(), kind.data(), 1);
    set(rank, "rank", kind);
    return rank;
  };
  std::vector<Agnode_t*> nodes;
  for (const DotProblem::Vertex& vertex : problem.vertices) {
    name = std::to_string(nodes.size());
    Agnode_t* node = nodes.emplace_back(agnode(graph.get(), name.data(), 1));
    set(node, "shape", "box");
    set(node, "fixedsize", "true");
    set(node, "label", "");
    set(node, "width", inches(vertex.width));
    set(node, "height", inches(vertex.height));
    if (vertex.place != Place::Free) agsubnode(rankOf(vertex.place == Place::Top ? "source" : "sink"), node, 1);
  }
  const std::vector<int> weights = weightsOf(problem);
  std::vector<Agedge_t*> edges;
  for (const auto& [from, to] : problem.edges) {
    Agedge_t* edge = agedge(graph.get(), nodes[from], nodes[to], nullptr, 1);
    set(edge, "arrowhead", "none");
    set(edge, "weight", std::to_string(weights[edges.size()]));
    edges.push_back(edge);
  }
  // The lines that cross a cut are in the same order on both sides of it.
  for (size_t i = 1; i < nodes.size(); ++i) {
    if (problem.vertices[i].place == Place::Free || problem.vertices[i].place != problem.vertices[i - 1].place)
      continue;
    Agedge_t* edge = agedge(graph.get(), nodes[i - 1], nodes[i], nullptr, 1);
    set(edge, "style", "invis");
    set(edge, "weight", "1");
  }
  if (gvLayout(context, graph.get(), "dot") != 0) fail("Graphviz could not lay out the graph");

  DotSolution solution;
  for (Agnode_t* node : nodes) solution.centres.push_back(pointOf(ND_coord(node)));
  for (Agedge_t* edge : edges) {
    std::vector<Point>& route = solution.routes.emplace_back();
    const splines* curves = ED_spl(edge);
    for (size_t i = 0; curves && curves->size > 0 && i < curves->list[0].size; ++i)
      route.push_back(pointOf(curves->list[0].list[i]));
  }
  gvFreeLayout(context, graph.get());
  return solution;
}

}  // namespace graft
