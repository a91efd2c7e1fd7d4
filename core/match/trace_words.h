// The sentences of a trace, private to core/match and core/debug.
#pragma once

#include "core/match/site.h"

namespace graft {

/// The text of a span on one line, and cut short if it is long.
std::string quoted(Span span);

/// Its name or its number, and as the detail its type, its shape and the elements of a small constant.
Binding describeValue(const Context& context, std::string name, const Datum& value);

/// The same in one piece, for a sentence. A small constant is given by its elements.
std::string valueInWords(const Context& context, const Datum& value);

/// For every event of the search itself; conditions and the rewrite are worded as they are worked out.
std::string sentenceFor(const Model& model, const Rule& rule, const TraceEvent& event);

/// What a trace calls a value that a rewrite describes: "new1".
class NewValueNames {
 public:
  NewValueNames() = default;
  NewValueNames(const NewValueNames&) = delete;
  NewValueNames& operator=(const NewValueNames&) = delete;
  virtual ~NewValueNames() = default;
  virtual std::string nameOf(Planned value) const = 0;
};

}  // namespace graft
