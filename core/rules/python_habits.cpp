#include "core/rules/python_habits.h"

#include <absl/strings/ascii.h>

#include <map>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/schema.h"
#include "core/rules/helpers.h"

namespace graft {
namespace {

/// The helper that does what Python's function or member of this name does.
std::string helperFor(const std::string& name) {
  static const std::map<std::string, std::string> others{{"ndim", "rank"},
                                                         {"numel", "size"},
                                                         {"prod", "product"},
                                                         {"arange", "range"},
                                                         {"tolist", "values"},
                                                         {"numpy", "values"},
                                                         {"const_value", "values"},
                                                         {"uses", "users"},
                                                         {"consumers", "users"},
                                                         {"fabs", "abs"},
                                                         {"startswith", "starts_with"},
                                                         {"endswith", "ends_with"},
                                                         {"metadata_props", "metadata"}};
  const auto other = others.find(name);
  return helperNamed(name) ? name : other == others.end() ? "" : other->second;
}

std::string operatorFor(const std::string& name) {
  const std::vector<std::string> names = operatorNames();
  const auto found = std::ranges::find(names, lowerCase(name), lowerCase);
  return found == names.end() ? "" : *found;
}

std::string typeFor(const std::string& name) {
  const std::string lower = lowerCase(name);
  return lower == "float32" ? "float" : lower == "float64" ? "double" : dataTypeNamed(lower) ? lower : "";
}

std::string firstPart(const std::string& domain) { return domain.substr(0, domain.find('.')); }

bool holdsOperators(const std::string& domain) {
  return oneOf(domain, {"op", "ops", "msft_op"}) ||
         (domain.starts_with("opset") && std::ranges::all_of(domain.substr(5), absl::ascii_isdigit));
}

std::string quotedForm(Op op) {
  return fmt::format(R"(For an operator of that domain, write `"{}".{}`)", op.domain(), op.type());
}

}  // namespace

bool isPythonModule(const std::string& domain) {
  return holdsOperators(domain) ||
         oneOf(firstPart(domain), {"np", "numpy", "torch", "onnx", "ir", "TensorProto", "DataType"}) ||
         oneOf(domain, {"math", "F"});
}

bool rejectModuleName(Op op, Span span, Diagnostics& diagnostics) {
  const std::string& domain = op.domain();
  if (span.text().starts_with('"') || !isPythonModule(domain)) return false;
  std::string word = domain == "msft_op"      ? "com.microsoft." + op.type()
                     : holdsOperators(domain) ? op.type()
                                              : helperFor(op.type());
  if (word.empty()) word = typeFor(op.type());
  if (word.empty()) word = operatorFor(op.type());
  const std::string advice = word.empty() ? "use a helper or an ONNX operator" : fmt::format("write `{}`", word);
  diagnostics.error(span, "rules have no module `{}`; {}. {}", domain, advice, quotedForm(op));
  return true;
}

bool rejectMember(Op op, Span span, Diagnostics& diagnostics) {
  if (op.domain().empty() || span.text().starts_with('"') || !absl::ascii_islower(op.type()[0])) return false;
  const std::string helper = helperFor(op.type());
  const std::string advice =
      !helper.empty() ? fmt::format("write `{}({})`", helper, firstPart(op.domain()))
      : oneOf(op.type(), {"upper", "decode", "strip"})
          ? fmt::format(R"(compare with each spelling, as in `{} in ["edge", "EDGE"]`)", firstPart(op.domain()))
          : "call a helper, as in `shape(x)`";
  diagnostics.error(span, "values have no methods or members such as `.{}`; {}. {}", op.type(), advice, quotedForm(op));
  return true;
}

}  // namespace graft
