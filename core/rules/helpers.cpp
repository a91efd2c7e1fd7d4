#include "core/rules/helpers.h"

#include <cmath>
#include <cstring>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/ops/target.h"
#include "core/ops/traits.h"
#include "core/rules/weight_helpers.h"
#include "core/rules/whole_values.h"

namespace graft {
namespace {

using Arguments = std::span<const Datum>;
using Items = std::vector<Datum>;

/// Calls `use` with the items of `list`, unless that is unproven.
template <class Use>
Datum withItems(const Datum& list, Use use) {
  return list.is<List>() ? Datum(use(*list.get<List>()->items)) : list;
}

Datum lengthOf(const Datum& list) {
  return withItems(list, [](const Items& items) { return std::ssize(items); });
}

Datum fold(const Context& c, const Datum& list, std::string_view sign, int64_t start) {
  Datum total = start;
  const Datum gap = forEachElement(c, list, [&](const Datum& item) {
    total = c.arithmetic(sign, total, item);
    return !total.is<Unproven>();
  });
  return gap.isBound() ? gap : total;
}

Datum dtype(const Context& c, Arguments a) {
  if (const auto number = asInteger(a[0])) return static_cast<DataType>(*number);
  const Facts* facts = c.factsOf(a[0]);
  if (!facts) return unproven(c.describe(a[0]) + " has no element type");
  return facts->type.element == DataType::Unknown ? c.unknown("type", a[0]) : Datum(facts->type.element);
}

template <auto test>
Datum ofType(const Context& c, Arguments a) {
  const Datum type = dtype(c, a);
  return type.is<DataType>() ? Datum(test(*type.get<DataType>())) : type;
}

int64_t widthOf(DataType type) { return bitsOf(type); }

/// The lowest and highest value of an integer type, or of the whole numbers that a float type holds exactly.
std::pair<double, double> wholeRange(DataType type) {
  if (type == DataType::Bool) return {0, 1};
  if (isFloat(type)) return {-2 / epsilonOf(type), 2 / epsilonOf(type)};
  const double count = std::exp2(bitsOf(type));
  return nameOf(type).starts_with('u') ? std::pair(0.0, count - 1) : std::pair(-count / 2, count / 2 - 1);
}

Datum holds(const Context& c, Arguments a) {
  const Datum wide = dtype(c, a.first(1));
  const Datum narrow = dtype(c, a.last(1));
  if (!wide.is<DataType>() || !narrow.is<DataType>()) return wide.is<DataType>() ? narrow : wide;
  const DataType to = *wide.get<DataType>();
  const DataType from = *narrow.get<DataType>();
  if (to == from || !isPlain(to) || !isPlain(from)) return to == from;
  if (isFloat(from)) return isFloat(to) && bitsOf(to) > bitsOf(from);
  return wholeRange(to).first <= wholeRange(from).first && wholeRange(to).second >= wholeRange(from).second;
}

Datum dim(const Context& c, Arguments a) {
  return withItems(c.shape(a[0]), [&](const Items& sizes) {
    const int64_t rank = std::ssize(sizes);
    const auto axis = asInteger(c.item(a[1]));
    if (axis && *axis >= -rank && *axis < rank) return sizes[(*axis + rank) % rank];
    return unproven(fmt::format("{} has no axis {}", c.describe(a[0]), c.describe(a[1])));
  });
}

Datum variesOnlyAlong(const Context& c, const Datum& small, const Datum& large, const Datum& axis, bool anyAxis) {
  return withItems(c.shape(small), [&](const Items& own) -> Datum {
    if (own.empty()) return true;
    return withItems(c.shape(large), [&](const Items& other) -> Datum {
      const int64_t rank = std::ssize(other);
      if (std::ssize(own) > rank) return false;
      const auto wanted = asInteger(c.item(axis));
      if (!anyAxis && (!wanted || *wanted < -rank || *wanted >= rank))
        return unproven("there is no axis " + c.describe(axis));
      Verdict all(false);
      for (int64_t i = 0; i < std::ssize(own); ++i) {
        const int64_t position = rank - std::ssize(own) + i;
        Verdict fits(true);
        if (!fits.add(c.equal(own[i], int64_t{1})) && (anyAxis || position == (wanted.value_or(0) + rank) % rank)) {
          fits.add(c.equal(own[i], other[position]));
        }
        if (all.add(fits.result())) break;
      }
      return all.result();
    });
  });
}

Datum uniform(const Context& c, Arguments a) {
  if (asReal(a[0])) return a[0];
  const TensorPtr tensor = c.constantOf(a[0]);
  if (!tensor || !isPlain(tensor->element()) || tensor->count() == 0) return None{};
  if (!tensor->hasData()) return unproven("the data of " + c.describe(a[0]) + " is missing");
  const size_t width = bitsOf(tensor->element()) / 8;
  int64_t first = 0;
  tensor->read(0, &first, width);
  // Weights differ within their first few elements, and are then not read further.
  std::string piece;
  for (uint64_t offset = 0, size = 8 * width; offset < tensor->byteSize(); offset += piece.size(), size = 1U << 20U) {
    piece.resize(std::min(size, tensor->byteSize() - offset));
    tensor->read(offset, piece.data(), piece.size());
    for (size_t i = 0; i < piece.size(); i += width) {
      if (std::memcmp(&piece[i], &first, width) != 0) return None{};
    }
  }
  return isFloat(tensor->element()) ? Datum(tensor->number(0)) : Datum(loadInteger(tensor->element(), &first, 0));
}

Datum users(const Context& c, Arguments a) {
  const auto* id = a[0].get<ValueId>();
  if (!id) return unproven(c.describe(a[0]) + " is not a value of the model");
  const Value& value = c.model[*id];
  const bool isNearby = value.producer && !value.constant && value.uses.size() <= ReadSet::hubUsers;
  isNearby ? ReadSet::noteNearbyUsers(*id) : ReadSet::noteUsers(*id);
  Items items = mapped(usersOf(c.model, *id), [&](NodeId user) { return Datum(c.model[user].op); });
  if (c.model[*id].isOutput()) items.push_back(makeText("output"));
  return List{std::make_shared<Items>(std::move(items)), true};
}

/// Whether the least change of that input may change the result by a whole step.
bool rounds(const Model& model, const Use& use) {
  const Node& node = model[use.node];
  if (node.op.isOneOf({"Cast", "CastLike"}))
    return use.slot == 0 && firstOutput(node) && !isFloat(model[firstOutput(node)].facts.type.element);
  if (node.op.isOneOf({"Resize", "Upsample"})) return use.slot > 0;
  return node.op.isOneOf(
      {"Floor", "Ceil", "Round", "Mod", "Range", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"});
}

/// It follows the value through the operators that keep an exact number exact.
Datum isRounded(const Context& c, Arguments a) {
  constexpr size_t mostValues = 64;
  const auto* id = a[0].get<ValueId>();
  if (!id) return unproven(c.describe(a[0]) + " is not a value of the model");
  std::vector values{*id};
  for (size_t i = 0; i < std::min(values.size(), mostValues); ++i) {
    ReadSet::noteUsers(values[i]);
    for (const Use& use : c.model[values[i]].uses) {
      ReadSet::noteNode(use.node);
      if (rounds(c.model, use)) return true;
      const Node& user = c.model[use.node];
      const bool passesOn =
          isBroadcasting(user.op) ||
          user.op.isOneOf({"Abs", "Neg", "Relu", "Clip", "Cast", "CastLike", "Identity", "Reshape", "Flatten",
                           "Squeeze", "Unsqueeze", "Transpose", "Expand", "Concat", "Split", "Slice", "Gather"});
      for (const ValueId output : user.outputs) {
        if (passesOn && output) addOnce(values, output);
      }
    }
  }
  return false;
}

Datum producer(const Context& c, Arguments a) {
  const auto* id = a[0].get<ValueId>();
  if (!id && !a[0].is<TensorPtr>()) return unproven(c.describe(a[0]) + " is not a value of the model");
  if (!id || c.model[*id].constant || !c.model[*id].producer) return None{};
  return c.model[c.model[*id].producer].op;
}

Datum range(const Context& c, Arguments a) {
  const bool fromZero = a[1].is<None>();
  const auto start = fromZero ? 0 : asInteger(c.item(a[0]));
  const auto stop = asInteger(c.item(a[fromZero ? 0 : 1]));
  const auto step = a[2].is<None>() ? 1 : asInteger(c.item(a[2]));
  if (!start || !stop || !step || *step == 0)
    return unproven("range needs known whole numbers, and a step that is not 0");
  if ((static_cast<double>(*stop) - static_cast<double>(*start)) / static_cast<double>(*step) > longestList)
    return unproven("the list would be too long");
  Items items;
  // The sum is unknown where it overflows, and is then past any `stop`.
  for (Dim next = *start; next.isKnown() && (*step > 0 ? next.value() < *stop : next.value() > *stop);
       next = next + *step) {
    items.emplace_back(next.value());
  }
  return makeList(std::move(items));
}

Datum zip(const Context& c, Arguments a) {
  const Items lists = mapped(a, [&](const Datum& list) { return c.elements(list); });
  size_t shortest = SIZE_MAX;
  for (const Datum& list : lists) {
    if (!list.is<List>()) return list;
    shortest = std::min(shortest, list.get<List>()->items->size());
  }
  Items rows;
  for (size_t i = 0; i < shortest && !lists.empty(); ++i) {
    rows.push_back(makeList(mapped(lists, [&](const Datum& list) { return (*list.get<List>()->items)[i]; })));
  }
  return makeList(std::move(rows));
}

template <bool decisive>
Datum quantify(const Context& c, Arguments a) {
  Verdict verdict(decisive);
  const Datum gap = forEachElement(c, a[0], [&](const Datum& item) { return !verdict.add(c.truth(item)); });
  return gap.isBound() ? gap : verdict.result();
}

template <bool largest>
Datum extreme(const Context& c, Arguments a) {
  Datum best;
  const Datum gap =
      forEachElement(c, a.size() == 1 ? a[0] : makeList(Items(a.begin(), a.end())), [&](const Datum& item) {
        // No comparison holds for a NaN, so a bound on the others would pass it by.
        const bool isNan = std::isnan(asReal(c.item(item)).value_or(0));
        if (!best.isBound() || isNan) best = c.item(item);
        if (isNan) return false;
        const Datum better = largest ? c.less(best, item) : c.less(item, best);
        if (!isFalse(better)) best = isTrue(better) ? c.item(item) : better;
        return better.is<bool>();
      });
  return gap.isBound() ? gap : best.isBound() ? best : unproven("the list is empty");
}

Datum sorted(const Context& c, Arguments a) {
  return withItems(c.elements(a[0]), [&](Items items) {
    const auto isOrdered = [](const Datum& item) { return !std::isnan(asReal(item).value_or(NAN)); };
    if (!std::ranges::all_of(items, isOrdered)) return unproven("only known numbers can be sorted");
    std::ranges::stable_sort(items, {}, [](const Datum& item) { return asReal(item); });
    return makeList(std::move(items));
  });
}

Datum index(const Context& c, Arguments a) {
  return withItems(c.elements(a[0]), [&](const Items& items) -> Datum {
    const auto found = std::ranges::find_if(items, [&](const Datum& item) { return isTrue(c.equal(item, a[1])); });
    return found == items.end() ? Datum(None{}) : Datum(found - items.begin());
  });
}

bool isKnown(const Datum& value) {
  if (const auto* list = value.get<List>()) return std::ranges::all_of(*list->items, isKnown);
  return !value.is<Unproven>() && !value.is<Dim>();
}

template <auto function>
Datum ofReal(const Context& c, Arguments a) {
  const auto number = asReal(c.item(a[0]));
  return number ? Datum(function(*number)) : unproven(c.describe(a[0]) + " is not a known number");
}

Datum absolute(const Context& c, Arguments a) {
  Datum negative = c.less(a[0], int64_t{0});
  return !negative.is<bool>() ? negative : c.arithmetic("*", a[0], int64_t{isTrue(negative) ? -1 : 1});
}

Datum truncated(double number) {
  return std::abs(number) < 0x1p63 ? Datum(static_cast<int64_t>(number))
                                   : unproven("the number is too large for an integer");
}

Datum whole(const Context& c, Arguments a) {
  if (!a[0].is<Text>()) return ofReal<truncated>(c, a);
  const std::optional<int64_t> number = parseInteger(**a[0].get<Text>());
  return number ? Datum(*number) : unproven(c.describe(a[0]) + " is no whole number");
}

Datum roundedDown(double number) { return truncated(std::floor(number)); }
Datum roundedUp(double number) { return truncated(std::ceil(number)); }

Datum rounded(const Context& c, Arguments a) {
  const auto number = asReal(c.item(a[0]));
  if (!number) return unproven(c.describe(a[0]) + " is not a known number");
  if (a[1].is<None>()) return truncated(std::nearbyint(*number));
  constexpr int64_t mostDigits = 22;  // Up to here, a power of ten is exact.
  const auto digits = asInteger(c.item(a[1]));
  if (!digits || *digits < -mostDigits || *digits > mostDigits)
    return unproven(fmt::format("round takes from -{0} to {0} digits", mostDigits));
  const double scale = std::pow(10.0, std::abs(*digits));
  return *digits < 0 ? std::nearbyint(*number / scale) * scale : std::nearbyint(*number * scale) / scale;
}

Datum length(const Context& c, Arguments a) {
  if (const auto* text = a[0].get<Text>()) return static_cast<int64_t>(characterCount(**text));
  return isLargeConstant(c, a[0]) ? Datum(c.constantOf(a[0])->count()) : lengthOf(c.elements(a[0]));
}

Datum squareRoot(double number) {
  return number < 0 ? unproven("it takes the root of a negative number") : Datum(std::sqrt(number));
}

std::vector<Helper> generalHelpers() {
  using C = const Context&;
  return {
      {"rank", {"x"}, 1, "The number of axes.", [](C c, Arguments a) { return lengthOf(c.shape(a[0])); }},
      {"shape", {"x"}, 1, "The sizes, which may be symbolic.", [](C c, Arguments a) { return c.shape(a[0]); }},
      {"dim", {"x", "axis"}, 2, "One size. The axis may be negative.", dim},
      {"size", {"x"}, 1, "The number of elements.", [](C c, Arguments a) { return fold(c, c.shape(a[0]), "*", 1); }},
      {"dtype", {"x"}, 1, "The element type.", dtype},
      {"is_float", {"x"}, 1, "Whether a value or type is floating-point.", ofType<isFloat>},
      {"is_integer", {"x"}, 1, "Whether a value or type is an integer one.", ofType<isInteger>},
      {"bits", {"x"}, 1, "The width of the element type.", ofType<widthOf>},
      {"holds", {"wide", "narrow"}, 2, "Whether one type holds every value of another exactly.", holds},
      {"is_const",
       {"x"},
       1,
       "Whether it is a constant.",
       [](C c, Arguments a) -> Datum {
         if (const auto* planned = a[0].get<Planned>()) return c.planner->isConstant(*planned);
         return a[0].isTensor() ? c.constantOf(a[0]) != nullptr : !a[0].is<None>();
       }},
      {"item", {"x"}, 1, "The one element of a constant.", [](C c, Arguments a) { return c.item(a[0]); }},
      {"values",
       {"x"},
       1,
       "The elements of a constant or of a computed shape, as a flat list.",
       [](C c, Arguments a) { return c.elements(a[0]); }},
      {"whole_values",
       {"x"},
       1,
       "The elements of a list that is computed from sizes and whole numbers, even as floats, taken as exact.",
       [](C c, Arguments a) { return wholeValues(c, a[0]); }},
      {"uniform", {"x"}, 1, "The number that all elements of a constant equal, or none.", uniform},
      {"users",
       {"x"},
       1,
       "The operators that read it, and \"output\" for a graph output. Compares as its length.",
       users},
      {"is_rounded", {"x"}, 1, "Whether it is soon rounded to a whole number, or compared.", isRounded},
      {"producer", {"x"}, 1, "The operator that makes it, or none for an input or a constant.", producer},
      {"varies_only_along",
       {"s", "t", "axis"},
       3,
       "Whether s, broadcast against t, keeps t's shape and has size 1 on every other axis.",
       [](C c, Arguments a) { return variesOnlyAlong(c, a[0], a[1], a[2], false); }},
      {"broadcasts_to",
       {"s", "t"},
       2,
       "Whether s, broadcast against t, keeps t's shape.",
       [](C c, Arguments a) { return variesOnlyAlong(c, a[0], a[1], int64_t{0}, true); }},
      {"opset",
       {"domain"},
       0,
       "The version of a domain here, or 0.",
       [](C c, Arguments a) -> Datum {
         return int64_t{c.model.opset(c.graph, a[0].is<Text>() ? **a[0].get<Text>() : "")};
       }},
      {"target_lists",
       {"operator"},
       1,
       "Whether the target's list has it. True without one.",
       [](C c, Arguments a) -> Datum {
         if (!a[0].is<Op>()) return unproven(c.describe(a[0]) + " is no operator");
         return !c.model.target || c.model.target->lists(*a[0].get<Op>());
       }},
      {"len", {"list"}, 1, "The length of a list or a text.", length},
      {"range", {"start", "stop", "step"}, 1, "As in Python, but a list.", range},
      {"zip", {"lists"}, 1, "As in Python, but a list.", zip, true},
      {"enumerate",
       {"list"},
       1,
       "Pairs of index and item.",
       [](C c, Arguments a) {
         return zip(c, Items{range(c, Items{lengthOf(c.elements(a[0])), None{}, None{}}), a[0]});
       }},
      {"sorted", {"list"}, 1, "The numbers in rising order.", sorted},
      {"reversed",
       {"list"},
       1,
       "The items from last to first.",
       [](C c, Arguments a) {
         return withItems(c.elements(a[0]),
                          [](const Items& items) { return makeList(Items(items.rbegin(), items.rend())); });
       }},
      {"index", {"list", "x"}, 2, "The position of the first item that provably equals x, or none.", index},
      {"sum", {"list"}, 1, "The sum of the items.", [](C c, Arguments a) { return fold(c, a[0], "+", 0); }},
      {"product", {"list"}, 1, "The product of the items.", [](C c, Arguments a) { return fold(c, a[0], "*", 1); }},
      {"all", {"list"}, 1, "Whether every item is true.", quantify<false>},
      {"any", {"list"}, 1, "Whether some item is true.", quantify<true>},
      {"min", {"numbers"}, 1, "The least of a list, or of several numbers.", extreme<false>, true},
      {"max", {"numbers"}, 1, "The greatest of a list, or of several numbers.", extreme<true>, true},
      {"abs", {"x"}, 1, "The number without its sign.", absolute},
      {"int", {"x"}, 1, "The number without its fraction, or the one that a text spells.", whole},
      {"round",
       {"x", "digits"},
       1,
       "The nearest whole number, or that with so many decimals. A half goes to the even one.",
       rounded},
      {"floor", {"x"}, 1, "The whole number at or below it.", ofReal<roundedDown>},
      {"ceil", {"x"}, 1, "The whole number at or above it.", ofReal<roundedUp>},
      {"sqrt", {"x"}, 1, "The square root.", ofReal<squareRoot>},
      {"known",
       {"x"},
       1,
       "False for what is unproven or symbolic, or is a list with such an item.",
       [](C, Arguments a) -> Datum { return isKnown(a[0]); },
       false,
       true},
      {"proven",
       {"condition"},
       1,
       "False where the condition is false or unproven.",
       [](C c, Arguments a) -> Datum { return isTrue(c.truth(a[0])); },
       false,
       true},
  };
}

}  // namespace

const std::vector<Helper>& helpers() {
  static const std::vector<Helper> table = [] {
    std::vector<Helper> all = generalHelpers();
    append(all, weightHelpers());
    append(all, textHelpers());
    return all;
  }();
  return table;
}

const Helper* helperNamed(std::string_view name) { return findNamed(helpers(), name); }

}  // namespace graft
