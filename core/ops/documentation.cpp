#include "core/ops/documentation.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/schema.h"

namespace graft {
namespace {

/// Without blank lines at its ends, and without the indentation that all lines share, which Markdown reads as code.
std::string tidied(std::string_view text) {
  std::vector<std::string> lines;
  size_t margin = std::string::npos;
  for (const auto part : std::views::split(text, '\n')) {
    std::string line(part.begin(), part.end());
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (lines.empty() && line.empty()) continue;
    margin = std::min(margin, line.find_first_not_of(' '));
    lines.push_back(std::move(line));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  for (std::string& line : lines) line.erase(0, margin);
  return join(lines, "\n");
}

std::string typeName(AttributeType type) {
  constexpr std::array names{"",       "float", "int",     "string",  "tensor", "graph",
                             "floats", "ints",  "strings", "tensors", "graphs"};
  const auto index = static_cast<size_t>(type);
  return index < names.size() ? names[index] : "";
}

OperatorDoc::Item describeParameter(const Parameter& parameter) {
  return {.name = parameter.name,
          .text = tidied(parameter.doc),
          .type = join(mapped(parameter.types, [](DataType type) { return nameOf(type); })),
          .optional = parameter.optional};
}

OperatorDoc::Item describeAttribute(const AttributeSpec& spec) {
  return {.name = spec.name,
          .text = tidied(spec.doc),
          .type = typeName(spec.type),
          .defaultValue = spec.fallback.index() == 0 ? "" : Attribute::of(spec.name, spec.fallback).text(),
          .optional = !spec.required};
}

}  // namespace

std::optional<OperatorDoc> documentationOf(Op op, int opset) {
  const Schema* schema = schemaAt(op, opset);
  if (!schema) return std::nullopt;
  return OperatorDoc{.text = tidied(schema->doc),
                     .sinceVersion = schema->since,
                     .inputs = mapped(schema->inputs, describeParameter),
                     .outputs = mapped(schema->outputs, describeParameter),
                     .attributes = mapped(schema->attributes, describeAttribute)};
}

}  // namespace graft
