#include "core/debug/stepping.h"

namespace graft {
namespace {

size_t walk(const Trace& trace, size_t from, Stride stride, bool forwards) {
  const size_t end = forwards ? trace.size() - 1 : 0;
  const int highest = stride == Stride::Into ? INT32_MAX : trace[from].level - (stride == Stride::Out ? 1 : 0);
  for (size_t at = from; at != end;) {
    at = forwards ? at + 1 : at - 1;
    if (trace[at].level <= highest) return at;
  }
  return end;
}

}  // namespace

size_t stepForwards(const Trace& trace, size_t from, Stride stride) { return walk(trace, from, stride, true); }
size_t stepBackwards(const Trace& trace, size_t from, Stride stride) { return walk(trace, from, stride, false); }

bool isFailure(const TraceStep& step) {
  return step.kind == TraceEvent::Kind::Differ || step.kind == TraceEvent::Kind::DeadEnd;
}

std::optional<size_t> furthestFailure(const Trace& trace) {
  std::optional<size_t> furthest;
  for (size_t i = 0; i < trace.size(); ++i) {
    if (isFailure(trace[i]) && (!furthest || trace[i].progress > trace[*furthest].progress)) furthest = i;
  }
  return furthest;
}

}  // namespace graft
