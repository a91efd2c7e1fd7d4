#include "core/authoring/proposals.h"

#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/traits.h"
#include "core/rules/context.h"
#include "core/rules/lexer.h"

namespace graft::authoring {
namespace {

using Kind = Pattern::Kind;

constexpr int64_t longestLiteral = 16;

std::span<const Pattern> positionalOf(const Pattern& call) {
  return {call.items.begin(), std::ranges::find(call.items, Kind::Keyword, &Pattern::kind)};
}

/// All that is written for a pattern. The span of a call leaves out its `shared`, and that of a sub-pattern's parameter
/// is not its argument.
Span extentOf(const Pattern& pattern) {
  if (pattern.kind == Kind::Name && pattern.head.source) return pattern.head;
  constexpr std::string_view mark = "shared";
  Span span = pattern.span;
  std::string_view before = std::string_view(span.source->text).substr(0, span.begin);
  before = before.substr(0, before.find_last_not_of(" \t") + 1);
  if (pattern.shared && before.ends_with(mark)) span.begin = static_cast<uint32_t>(before.size() - mark.size());
  return span;
}

/// Whether it stands for a constant, rather than for data that flows through the node.
bool isParameter(const Pattern& pattern) {
  if (pattern.kind == Kind::Both) return std::ranges::any_of(pattern.items, isParameter);
  return pattern.kind == Kind::Number || pattern.kind == Kind::List || pattern.kind == Kind::Const;
}

class Proposer {
 public:
  Proposer(const Model& model, const Attempt& attempt, const Fault& fault)
      : model_(model),
        attempt_(attempt),
        fault_(fault),
        pattern_(*fault.pattern),
        op_(spell(model[fault.node].op)),
        arguments_(argumentsOf(model, fault.node)) {}

  std::vector<Proposal> run() && {
    switch (fault_.kind) {
      case DifferenceKind::Op: otherOperator(); break;
      case DifferenceKind::Operand:
      case DifferenceKind::Binding: otherName(); break;
      case DifferenceKind::Order: otherOrder(); break;
      case DifferenceKind::ExtraNode: optionalNode(); break;
      case DifferenceKind::MissingNode:
        // Without its root, the pattern would be about other nodes.
        if (pattern_.span == attempt_.rule->root().pattern.span) break;
        propose(fmt::format("make {} optional", pattern_.head.text()), {{after(pattern_.head), "?"}});
        break;
      default: pattern_.kind == Kind::Call ? furtherOperand() : otherLiteral();
    }
    return std::move(proposals_);
  }

 private:
  struct Change {
    Span span;
    std::string text;
  };

  static Span before(Span span) { return {span.source, span.begin, span.begin}; }
  static Span after(Span span) { return {span.source, span.end, span.end}; }

  /// Text of other files is not the rule's to change, and no comment may be lost.
  void propose(std::string title, const std::vector<Change>& changes) {
    Proposal proposal{std::move(title)};
    for (const auto& [span, text] : changes) {
      if (span.source != attempt_.rule->span.source) return;
      if (std::ranges::count(span.text(), '#') > std::ranges::count(text, '#') && changes.size() == 1) return;
      if (!proposal.edits.empty() && span.begin < proposal.edits.back().end) return;
      proposal.edits.push_back({span.begin, span.end, text});
    }
    proposals_.push_back(std::move(proposal));
  }

  void replace(std::string_view verb, Span span, const std::string& text) {
    propose(fmt::format("{} `{}` instead of `{}`", verb, text, span.text()), {{span, text}});
  }

  /// As in a rule from a selection: lists of floats are weights, and lists of whole numbers are axes and shapes.
  static std::optional<std::string> literalOf(const TensorPtr& tensor, bool asList) {
    if (!tensor || (tensor->count() != 1 && tensor->sizes().size() != 1)) return std::nullopt;
    if (tensor->count() == 1) return spellTensor(*tensor->reshaped(asList ? Sizes{1} : Sizes()), 1);
    return spellTensor(*tensor, asList || !isFloat(tensor->element()) ? longestLiteral : 1);
  }

  std::optional<std::string> literalOf(const Argument& argument, bool asList) const {
    return argument.value ? literalOf(model_[argument.value].constant, asList) : argument.literal;
  }

  std::optional<std::string> literalOf(const Datum& value, bool asList) const {
    if (value.isTensor()) return literalOf(Context{model_}.constantOf(value), asList);
    if (const auto* text = value.get<Text>()) return spellText(**text);
    if (const auto* real = value.get<double>()) return numberText(*real, DataType::Float);
    if (const std::optional<int64_t> whole = asInteger(value)) return std::to_string(*whole);
    if (!value.is<List>()) return std::nullopt;
    std::vector<std::string> items;
    for (const Datum& item : *value.get<List>()->items) {
      const std::optional<std::string> literal = literalOf(item, false);
      if (!literal) return std::nullopt;
      items.push_back(*literal);
    }
    return "[" + join(items) + "]";
  }

  /// What the node has for the fault's operand. The model's own spelling keeps an axis of -1 what it is.
  std::optional<std::string> foundLiteral(bool asList) const {
    for (const Argument& argument : fault_.found.isTensor() ? std::span<const Argument>() : arguments_) {
      if (fault_.operand.empty() || (argument.operand ? argument.operand->name : argument.keyword) != fault_.operand)
        continue;
      if (auto literal = literalOf(argument, asList || fault_.found.is<List>())) return literal;
    }
    return literalOf(fault_.found, asList);
  }

  /// A pattern that the argument fits.
  std::string spellArgument(const Argument& argument) const {
    const bool isConstant = argument.value && model_[argument.value].constant;
    const bool isAxes = isConstant && argument.operand && argument.operand->isAxis &&
                        model_[argument.value].constant->sizes().size() == 1;
    return (argument.keyword.empty() ? "" : argument.keyword + " = ") +
           literalOf(argument, isAxes).value_or(isConstant ? "const" : "_");
  }

  void otherName() {
    if (pattern_.kind != Kind::Name || !pattern_.head.source) return;
    if (fault_.meantSlot >= 0) {
      replace("read", pattern_.head, attempt_.rule->slots[fault_.meantSlot].name);
    } else if (fault_.found.isTensor()) {
      // The right name may stand only in an alternative that was not taken.
      for (size_t slot = 0; slot < attempt_.rule->matchSlotCount; ++slot) {
        const Slot& other = attempt_.rule->slots[slot];
        const Datum& bound = attempt_.slots[slot];
        if (!other.name.empty() && !other.definitions.empty() && (!bound.isBound() || bound.is<Unproven>()))
          replace("read", pattern_.head, other.name);
      }
      const TensorPtr constant = Context{model_}.constantOf(fault_.found);
      replace("read", pattern_.head, literalOf(constant, false).value_or(constant ? "const" : "_"));
    }
  }

  /// A compiled input may be the body of a sub-pattern, which stands elsewhere; so take the text between the commas.
  std::vector<Span> writtenArguments() const {
    const Source& source = *pattern_.span.source;
    const auto begin = static_cast<uint32_t>(source.text.find('(', pattern_.head.end)) + 1;
    const Source inside{source.name, source.text.substr(begin, pattern_.span.end - 1 - begin)};
    Diagnostics none;
    std::vector<Span> spans;
    int depth = 0;
    bool isOpen = false;
    for (const Token& token : tokenize(Span::allOf(inside), none)) {
      if (token.kind == Token::Kind::End || token.kind == Token::Kind::LineEnd) continue;
      depth += oneOf(token.text, {"(", "["}) ? 1 : oneOf(token.text, {")", "]"}) ? -1 : 0;
      const bool wasOpen = std::exchange(isOpen, token.text != "," || depth > 0);
      if (isOpen && !wasOpen) spans.push_back({&source, begin + token.span.begin});
      if (isOpen) spans.back().end = begin + token.span.end;
    }
    return spans;
  }

  void otherOrder() {
    const std::vector<Span> written = writtenArguments();
    const Span first = written.at(fault_.swap.first);
    const Span second = written.at(fault_.swap.second);
    propose(fmt::format("swap the inputs of {}", op_),
            {{first, std::string(second.text())}, {second, std::string(first.text())}});
  }

  void otherOperator() {
    if (pattern_.kind != Kind::Call) return;
    const Span head = pattern_.head;
    const std::string_view old = head.text();
    const bool isSet = pattern_.ops.size() > 1 || pattern_.slot >= 0;
    const std::string name =
        isSet ? fmt::format("({} | {})", old.starts_with('(') ? old.substr(1, old.size() - 2) : old, op_) : op_;
    const std::string title =
        isSet ? fmt::format("allow {} as well", op_) : fmt::format("write `{}` instead of `{}`", op_, old);
    propose(title, {{head, name}});
    if (isSet) return;

    // The other operator may take other operands. Those that carry data stay, in their order.
    const std::vector<Span> written = writtenArguments();
    const std::span<const Pattern> inputs = positionalOf(pattern_);
    if (inputs.size() == 2) {
      propose(
          title + ", with the inputs swapped",
          {{head, name}, {written[0], std::string(written[1].text())}, {written[1], std::string(written[0].text())}});
    }
    const bool keepsAll = std::cmp_equal(inputs.size(), std::ranges::count(arguments_, "", &Argument::keyword));
    std::vector<std::string> parts;
    size_t next = 0;
    for (const Argument& argument : arguments_) {
      while (!keepsAll && next < inputs.size() && isParameter(inputs[next])) ++next;
      const bool isData = argument.value && !model_[argument.value].constant;
      const bool isKept = argument.keyword.empty() && (keepsAll || isData) && next < inputs.size();
      parts.push_back(isKept ? std::string(written.at(next++).text()) : spellArgument(argument));
    }
    if (pattern_.allowsRest) parts.emplace_back(written.back().text());
    propose(title, {{pattern_.span, fmt::format("{}({})", op_, join(parts))}});
  }

  void otherLiteral() {
    const Span span = pattern_.span;
    if (fault_.found.is<None>()) {
      propose(fmt::format("make `{}` optional", span.text()), {{after(span), "?"}});
    } else if (const std::optional<std::string> literal = foundLiteral(pattern_.kind == Kind::List)) {
      replace("write", span, *literal);
    }
  }

  void furtherOperand() {
    if (fault_.operand.empty() || pattern_.allowsRest) return;
    const std::string argument = fmt::format("{} = {}", fault_.operand, foundLiteral(false).value_or("_"));
    const std::vector<Span> written = writtenArguments();
    const Span closing{pattern_.span.source, pattern_.span.end - 1, pattern_.span.end - 1};
    propose(fmt::format("add `{}` to {}", argument, op_),
            {written.empty() ? Change{closing, argument} : Change{after(written.back()), ", " + argument}});
  }

  void optionalNode() {
    const Node& node = model_[fault_.node];
    const auto isData = [&](const Argument& argument) { return argument.value && !model_[argument.value].constant; };
    const auto passing = std::ranges::find_if(arguments_, isData);
    if (passing == arguments_.end()) return;
    const std::string title = fmt::format("allow an optional {}", op_);
    const auto position = passing - arguments_.begin();
    const bool mayComeFirst = position == 0 || isCommutative(node.op);
    std::vector<std::string> parts =
        mapped(arguments_, [&](const Argument& argument) { return spellArgument(argument); });
    const std::string keyword = passing->keyword.empty() ? "" : passing->keyword + " = ";
    parts.erase(parts.begin() + position);
    const auto wrap = [&](const Pattern& inner) {
      const Span span = extentOf(inner);
      if (mayComeFirst) {
        propose(title, {{before(span), op_ + "?("}, {after(span), (parts.empty() ? "" : ", ") + join(parts) + ")"}});
      } else if (inner.kind != Kind::Both) {
        // Only its first input can stand for an optional node.
        std::vector<std::string> all = parts;
        all.insert(all.begin() + position, keyword + std::string(span.text()));
        propose(title, {{before(span), fmt::format("{}({}) | ", op_, join(all))}});
      }
    };
    // Around a name where it is read, the name keeps its meaning for the other lines.
    for (const MatchedNode& reader : attempt_.nodes) {
      if (reader.role == MatchedNode::Role::InTheWay || !contains(model_[reader.node].inputs, node.outputs[0]))
        continue;
      for (const Pattern& input : reader.call->items) {
        const Pattern& inner = input.kind == Kind::Keyword ? input.items[0] : input;
        if (inner.kind == Kind::Name || (inner.kind == Kind::Both && !isParameter(inner))) wrap(inner);
      }
    }
    wrap(pattern_);
  }

  const Model& model_;
  const Attempt& attempt_;
  const Fault& fault_;
  const Pattern& pattern_;
  /// Of the node that is blamed.
  std::string op_;
  std::vector<Argument> arguments_;
  std::vector<Proposal> proposals_;
};

}  // namespace

bool isMendable(DifferenceKind kind) {
  using enum DifferenceKind;
  return contains(std::array{Op, Operand, Order, ExtraNode, MissingNode, Constant, Attribute, Arity, Binding}, kind);
}

std::vector<Proposal> proposalsFor(const Model& model, const Attempt& attempt, const Fault& fault) {
  if (!fault.pattern || !isMendable(fault.kind)) return {};
  return Proposer(model, attempt, fault).run();
}

}  // namespace graft::authoring
