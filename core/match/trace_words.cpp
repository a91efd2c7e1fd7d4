#include "core/match/trace_words.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

constexpr int64_t mostElements = 8;

std::string nodeInWords(const Model& model, NodeId node) {
  return fmt::format("the {} `{}`", model[node].op.name(), labelOf(model, node));
}

/// Why no operator call but that of its producer can match a value.
std::string originOf(const Model& model, const Datum& subject, GraphId graph) {
  const auto* id = subject.get<ValueId>();
  if (!id) return "no value stands here";
  const Value& value = model[*id];
  if (value.constant) return fmt::format("`{}` is a constant", value.name);
  if (!value.producer) return fmt::format("`{}` is an input of the graph", value.name);
  if (graph && value.graph != graph) return fmt::format("`{}` comes from an outer graph", value.name);
  return fmt::format("`{}` comes from {}", value.name, withArticle(model[value.producer].op.name()));
}

class Wording {
 public:
  Wording(const Model& model, const Rule& rule, const TraceEvent& event)
      : model_(model), rule_(rule), event_(event), context_{model} {}

  std::string sentence() const {
    using enum TraceEvent::Kind;
    switch (event_.kind) {
      case Start: return "start at " + node();
      case Node: return fmt::format("{} matches {}", token(), node());
      case Bind: return fmt::format("`{}` is bound to {}", rule_.slots[event_.slot].name, value());
      case Agree: return agreement();
      case Alternative: return fmt::format("try alternative {} of {}, {}", event_.way + 1, event_.ways, whole());
      case Order: return fmt::format("try {} as input {} of the {}", whole(), event_.way + 1, operatorName());
      case Take: return fmt::format("try with the optional {}", token());
      case Skip: return fmt::format("go on without the optional {}", token());
      case Candidate:
        return fmt::format("try {} at {}, candidate {} of {}", token(), value(), event_.way + 1, event_.ways);
      case Length: return fmt::format("try {} with {}", token(), counted(event_.way, "value"));
      case RuledOut:
      case InputRuledOut: return ruledOut();
      case DeadEnd: return fmt::format("{}: {}", token(), event_.text);
      case Backtrack: return "go back to the last choice, at " + token();
      case Laid: return "the whole pattern is in place, on " + counted(event_.nodes.size(), "node");
      case Verdict: return verdict();
      default: return describe(model_, rule_, *event_.fault, *event_.slots, nullptr).message;
    }
  }

 private:
  std::string token() const { return quoted(event_.span); }
  std::string whole() const { return quoted(event_.pattern->span); }
  std::string node() const { return nodeInWords(model_, event_.node); }
  const std::string& operatorName() const { return model_[event_.node].op.name(); }

  std::string value() const {
    const auto number = asInteger(event_.value);
    return number && event_.text == "to" ? nameOf(static_cast<DataType>(*number))
                                         : valueInWords(context_, event_.value);
  }

  std::string agreement() const {
    const std::string operand = !event_.node          ? "the value"
                                : event_.text.empty() ? "this operand of " + operatorName()
                                                      : fmt::format("{}'s {}", operatorName(), event_.text);
    const Facts* facts = context_.factsOf(event_.value);
    switch (event_.pattern->kind) {
      case Pattern::Kind::Const: return operand + " is a constant, as the rule needs";
      case Pattern::Kind::Absent: return operand + " is not set, as the rule needs";
      case Pattern::Kind::Name:
      case Pattern::Kind::Call:
      case Pattern::Kind::Star: return fmt::format("{} is {} again, as {} needs", operand, value(), token());
      default: {
        const bool isType = facts && event_.pattern->kind == Pattern::Kind::Typed;
        return fmt::format("{} is {}, which fits {}", operand, isType ? typeText(facts->type) : value(), token());
      }
    }
  }

  std::string ruledOut() const {
    const std::string origin = originOf(model_, event_.value, event_.node ? model_[event_.node].graph : GraphId());
    if (event_.kind == TraceEvent::Kind::InputRuledOut)
      return fmt::format("{} cannot be input {} of the {}: {}", token(), event_.way + 1, operatorName(), origin);
    return fmt::format("alternative {} of {} needs {}, but {}", event_.way + 1, event_.ways, token(), origin);
  }

  std::string verdict() const {
    if (!event_.match) return "no choice is left, so the rule does not match";
    if (event_.match->removed.empty()) return "the rule matches";
    return fmt::format("the rule matches: its rewrite removes {}, which nothing else needs",
                       counted(event_.match->removed.size(), "node"));
  }

  const Model& model_;
  const Rule& rule_;
  const TraceEvent& event_;
  Context context_;
};

/// Computes nothing: a new weight may be large.
TensorPtr smallConstantOf(const Context& context, const Datum& value) {
  const Facts* facts = context.factsOf(value);
  const std::optional<Sizes> sizes = facts && facts->type.shape ? knownSizes(*facts->type.shape) : std::nullopt;
  return sizes && elementCount(*sizes).value_or(INT64_MAX) <= mostElements ? context.constantOf(value) : nullptr;
}

std::string plainText(const Context& context, const Datum& value) {
  if (const auto* gap = value.get<Unproven>()) return "unproven: " + *gap->why;
  if (const auto* planned = value.get<Planned>()) {
    const auto* names = dynamic_cast<const NewValueNames*>(context.planner);
    if (names) return names->nameOf(*planned);
  }
  const auto* list = value.get<List>();
  if (list && !list->items->empty() && list->items->front().is<Planned>()) {
    const std::span shown = std::span(*list->items).first(std::min<size_t>(list->items->size(), mostElements));
    return fmt::format("[{}{}]", join(mapped(shown, [&](const Datum& item) { return plainText(context, item); })),
                       shown.size() < list->items->size() ? ", …" : "");
  }
  const auto* keywords = value.get<Keywords>();
  return keywords && keywords->entries->empty() ? "nothing" : context.describe(value);
}

}  // namespace

std::string quoted(Span span) {
  constexpr size_t longest = 60;
  std::string text;
  for (const char c : span.text()) {
    const bool continues = (static_cast<uint8_t>(c) & 0xC0U) == 0x80;
    if (text.size() >= longest && !continues) return "`" + text + "…`";
    const bool blank = c == ' ' || c == '\n' || c == '\t';
    if (!blank || !text.ends_with(' ')) text += blank ? ' ' : c;
  }
  return "`" + text + "`";
}

Binding describeValue(const Context& context, std::string name, const Datum& value) {
  Binding binding{std::move(name), plainText(context, value)};
  if (const auto* id = value.get<ValueId>()) binding.value = *id;
  if (const Facts* facts = context.factsOf(value)) {
    binding.detail = typeText(facts->type);
    const auto* planned = value.get<Planned>();
    if (const TensorPtr constant = smallConstantOf(context, value)) {
      if (!value.is<TensorPtr>()) binding.detail += " = " + constant->text(mostElements);
    } else if (planned ? context.planner->isConstant(*planned) : context.constantOf(value) != nullptr) {
      binding.detail = "const " + binding.detail;
    }
  }
  const auto* list = value.get<List>();
  if (list && !list->items->empty() && std::ranges::all_of(*list->items, &Datum::is<ValueId>)) {
    binding.names = mapped(*list->items, [&](const Datum& item) { return context.describe(item); });
    binding.detail = counted(list->items->size(), "value");
  }
  return binding;
}

std::string valueInWords(const Context& context, const Datum& value) {
  const TensorPtr constant = smallConstantOf(context, value);
  if (constant && (constant->count() == 1 || constant->sizes().size() <= 1)) return constant->text(mostElements);
  const std::string text = plainText(context, value);
  if (value.is<Planned>()) return fmt::format("`{}`, {}", text, typeText(context.factsOf(value)->type));
  return value.is<ValueId>() ? "`" + text + "`" : text;
}

std::string sentenceFor(const Model& model, const Rule& rule, const TraceEvent& event) {
  return Wording(model, rule, event).sentence();
}

}  // namespace graft
