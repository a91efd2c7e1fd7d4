#include "core/match/statement_trace.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/rules/evaluator.h"

namespace graft {
namespace {

/// Helpers that call helpers, and comprehensions that build nodes, can have any number of parts.
constexpr size_t mostShown = 200;

bool isWrittenOut(const Expr& expr) {
  using enum Expr::Kind;
  if (expr.kind == List || expr.kind == Negate) return std::ranges::all_of(expr.items, isWrittenOut);
  return expr.kind == None || expr.kind == Bool || expr.kind == Integer || expr.kind == Real || expr.kind == String ||
         expr.kind == Type || expr.kind == Operator;
}

}  // namespace

std::string NewNode::line() const {
  std::vector<std::string> arguments = mapped(inputs, &Input::text);
  if (!attributes.empty()) arguments.push_back(attributes);
  return fmt::format("{} = {}({})", name, op.name(), join(arguments));
}

StatementTracer::StatementTracer(const Model& model, GraphId graph, const Rule& rule, std::vector<Datum> slots)
    : Plan(model, graph), slots_(std::move(slots)), lasting_(slots_.size()) {
  for (size_t slot = 0; slot < rule.matchSlotCount; ++slot) {
    lasting_[slot] = true;
    const auto* id = slots_[slot].get<ValueId>();
    if (id && !rule.slots[slot].name.empty()) names_.emplace(*id, rule.slots[slot].name);
  }
}

StatementTracer::Outcome StatementTracer::run(const Statement& statement) {
  const Evaluator::Watcher watcher = std::bind_front(&StatementTracer::notePart, this);
  Evaluator evaluator(context(), slots_);
  evaluator.watch(&watcher);
  Datum result =
      statement.isRequire ? context().truth(evaluator.evaluate(statement.value)) : evaluator.assign(statement);
  if (!statement.isRequire) keepTargets(statement.target);
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (!lasting_[slot]) slots_[slot] = {};
  }
  return {std::move(result), std::make_shared<const std::vector<Part>>(std::exchange(parts_, {})),
          std::exchange(moments_, {})};
}

void StatementTracer::keepTargets(const Expr& target) {
  if (target.slot >= 0) lasting_[target.slot] = true;
  for (const Expr& item : target.items) keepTargets(item);
}

void StatementTracer::notePart(const Expr& part, const Datum& result, int depth, int calls) {
  const bool isName = part.kind == Expr::Kind::Slot;
  if (calls > 0 && parts_.size() >= mostShown) return;
  // What a name for a tensor stands for is among the bindings.
  if (depth > 0 && (isWrittenOut(part) || (isName && result.isTensor()))) return;
  const std::string text = valueInWords(context(), result);
  auto inner = parts_.end();
  while (inner != parts_.begin() && std::prev(inner)->depth > depth) --inner;
  const auto* truth = result.get<bool>();
  parts_.insert(inner, {part.span, text, depth, truth ? std::optional(*truth) : std::nullopt});
  // A new node has had its moment.
  if (isName || depth == 0 || result.is<Planned>()) return;
  const auto* id = result.get<ValueId>();
  moments_.push_back({TraceEvent::Kind::Part, part.span, fmt::format("{} is {}", quoted(part.span), text),
                      id ? *id : ValueId(), 1 + calls, built_});
}

Datum StatementTracer::plan(OperatorCall call) {
  const Span span = call.span;
  Datum result = Plan::plan(std::move(call));
  const auto* list = result.get<List>();
  const auto outputs = list ? std::span(*list->items) : std::span<const Datum>(&result, 1);
  const auto made = std::ranges::find_if(outputs, &Datum::is<Planned>);
  const int index = made == outputs.end() ? -1 : value(static_cast<int>(made->get<Planned>()->index)).node;
  if (index < 0 || std::cmp_greater_equal(index, mostShown)) return result;

  std::vector<NewNode> all = built_ ? *built_ : std::vector<NewNode>();
  while (std::ssize(all) <= index) all.push_back(describeNode(static_cast<int>(all.size())));
  const NewNode& added = all[index];
  std::string message =
      fmt::format("{} `{}`, which is {}", added.computed ? "compute the constant" : "build", added.line(), added.type);
  built_ = std::make_shared<const std::vector<NewNode>>(std::move(all));
  moments_.push_back({TraceEvent::Kind::Build, span, std::move(message), {}, 1, built_});
  return result;
}

std::string StatementTracer::nameOf(Planned planned) const {
  const int index = value(static_cast<int>(planned.index)).node;
  if (index < 0) return "a literal";
  const std::vector<int>& outputs = node(index).outputs;
  if (outputs.size() == 1) return fmt::format("new{}", index + 1);
  return fmt::format("new{}[{}]", index + 1,
                     std::ranges::find(outputs, static_cast<int>(planned.index)) - outputs.begin());
}

NewNode StatementTracer::describeNode(int index) const {
  const PlannedNode& planned = node(index);
  NewNode result{.op = planned.call.op, .name = fmt::format("new{}", index + 1), .computed = planned.computed};
  for (const Input& input : planned.call.inputs) {
    NewNode::Input& shown = result.inputs.emplace_back("none");
    if (!input) continue;
    const PlannedValue* source = input.handle == Input::noHandle ? nullptr : &value(static_cast<int>(input.handle));
    if (source && source->existing) {
      const auto named = names_.find(source->existing);
      shown = {named == names_.end() ? context().model[source->existing].name : named->second, source->existing};
    } else if (source && source->node >= 0) {
      shown = {nameOf({input.handle}), {}, source->node};
    } else if (input.constant) {
      shown = {input.constant->text()};
    }
  }
  result.attributes = join(mapped(planned.call.attributes, [](const Attribute& item) {
    const int64_t* type = item.name == "to" ? item.get<int64_t>() : nullptr;
    return item.name + " = " + (type ? graft::nameOf(static_cast<DataType>(*type)) : item.text());
  }));
  const auto first = std::ranges::find_if(planned.outputs, [](int output) { return output >= 0; });
  if (first != planned.outputs.end()) result.type = typeText(value(*first).facts.type);
  if (planned.refusal) result.refusal = planned.refusal->message;
  return result;
}

}  // namespace graft
