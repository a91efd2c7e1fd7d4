#include "core/io/onnx_text.h"

#include <absl/strings/ascii.h>
#include <google/protobuf/util/message_differencer.h>
#include <onnx/defs/parser.h>
#include <onnx/defs/printer.h>

#include <clocale>
#include <limits>
#include <sstream>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/data_type.h"

namespace graft {
namespace {

/// The parser reads numbers as the thread's locale has them. While one of these lives, that is "C".
class PlainLocale {
 public:
  PlainLocale() : outer_(::uselocale(plain())) {}
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { ::uselocale(outer_); }

 private:
  static locale_t plain() {
    static auto* const made = ::newlocale(LC_ALL_MASK, "C", nullptr);
    return made;
  }

  locale_t outer_;
};

/// The parser recurses once for each bracket.
void refuseDeepNesting(const std::string& text) {
  constexpr int deepest = 400;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      if (c == '\\') ++i;
    } else if (c == '#') {
      i = std::min(text.find('\n', i), text.size());
    } else if (c == '(' || c == '{') {
      if (++depth > deepest) fail("its brackets are nested more than {} deep", deepest);
    } else if (c == ')' || c == '}') {
      depth = std::max(depth - 1, 0);
    }
  }
}

/// The printer leaves out the raw data of most types, so it goes into the typed fields.
void unpack(onnx::TensorProto& tensor) {
  const auto type = static_cast<DataType>(tensor.data_type());
  if (!tensor.has_raw_data() || bitsOf(type) == 0) return;
  const std::string raw = tensor.raw_data();
  tensor.clear_raw_data();
  const auto each = [&](DataType cell, auto add) {
    for (size_t i = 0; i < raw.size() * 8 / bitsOf(cell); ++i) add(cell, i);
  };
  if (type == DataType::Float || type == DataType::Complex64) {
    each(DataType::Float,
         [&](DataType cell, size_t i) { tensor.add_float_data(static_cast<float>(loadNumber(cell, raw.data(), i))); });
  } else if (type == DataType::Double || type == DataType::Complex128) {
    each(DataType::Double, [&](DataType cell, size_t i) { tensor.add_double_data(loadNumber(cell, raw.data(), i)); });
  } else if (type == DataType::Int64) {
    each(type, [&](DataType cell, size_t i) { tensor.add_int64_data(loadInteger(cell, raw.data(), i)); });
  } else if (type == DataType::UInt32 || type == DataType::UInt64) {
    each(type, [&](DataType cell, size_t i) { tensor.add_uint64_data(loadInteger(cell, raw.data(), i)); });
  } else {
    const DataType bits = bitsOf(type) == 16 ? DataType::UInt16 : DataType::UInt8;
    each(isInteger(type) && isPlain(type) ? type : bits, [&](DataType cell, size_t i) {
      tensor.add_int32_data(static_cast<int32_t>(loadInteger(cell, raw.data(), i)));
    });
  }
}

/// The tensors and attributes of a model, at any depth.
struct TextParts {
  std::vector<onnx::TensorProto*> tensors;
  std::vector<onnx::AttributeProto*> attributes;

  explicit TextParts(onnx::ModelProto& model) {
    add(*model.mutable_graph());
    for (onnx::FunctionProto& function : *model.mutable_functions()) add(function);
  }

  template <class Body>
  void add(Body& body) {
    if constexpr (std::is_same_v<Body, onnx::GraphProto>) {
      for (onnx::TensorProto& tensor : *body.mutable_initializer()) tensors.push_back(&tensor);
    }
    if constexpr (std::is_same_v<Body, onnx::FunctionProto>) {
      for (onnx::AttributeProto& attribute : *body.mutable_attribute_proto()) add(attribute);
    }
    for (onnx::NodeProto& node : *body.mutable_node()) {
      for (onnx::AttributeProto& attribute : *node.mutable_attribute()) add(attribute);
    }
  }

  void add(onnx::AttributeProto& attribute) {
    attributes.push_back(&attribute);
    if (attribute.has_t()) tensors.push_back(attribute.mutable_t());
    for (onnx::TensorProto& tensor : *attribute.mutable_tensors()) tensors.push_back(&tensor);
    if (attribute.has_g()) add(*attribute.mutable_g());
    for (onnx::GraphProto& graph : *attribute.mutable_graphs()) add(graph);
  }
};

/// Finds the first thing that was lost in a model's text, apart from remarks and the declared types of inner values.
class LossFinder : public google::protobuf::util::MessageDifferencer::Reporter {
 public:
  using Differencer = google::protobuf::util::MessageDifferencer;
  using Message = google::protobuf::Message;
  using FieldPath = std::vector<Differencer::SpecificField>;

  /// The name of its field in onnx.proto; else empty.
  static std::string lossBetween(const onnx::ModelProto& model, const onnx::ModelProto& readBack) {
    LossFinder finder;
    google::protobuf::util::DefaultFieldComparator numbers;
    numbers.set_treat_nan_as_equal(true);
    Differencer differencer;
    differencer.set_message_field_comparison(Differencer::EQUIVALENT);
    differencer.set_field_comparator(&numbers);
    differencer.AddIgnoreCriteria(std::make_unique<Remarks>());
    differencer.ReportDifferencesTo(&finder);
    differencer.Compare(model, readBack);
    return finder.first_;
  }

  void ReportAdded(const Message& /*a*/, const Message& /*b*/, const FieldPath& path) override { note(path); }
  void ReportDeleted(const Message& /*a*/, const Message& /*b*/, const FieldPath& path) override { note(path); }
  void ReportModified(const Message& /*a*/, const Message& /*b*/, const FieldPath& path) override { note(path); }

 private:
  struct Remarks : Differencer::IgnoreCriteria {
    bool IsIgnored(const Message& /*a*/, const Message& /*b*/, const google::protobuf::FieldDescriptor* field,
                   const FieldPath& /*path*/) override {
      // The parser gives each attribute the type of its value, which old files leave out.
      return oneOf(field->name(), {"doc_string", "metadata_props", "denotation", "value_info"}) ||
             (field->containing_type() == onnx::AttributeProto::descriptor() && field->name() == "type");
    }
  };

  void note(const FieldPath& path) {
    if (first_.empty()) first_ = path.back().field->name();
  }

  std::string first_;
};

/// The parser stores `alpha: float = 2` as an integer in an attribute of type float, which then reads as 0.
void mendWholeFloats(onnx::AttributeProto& attribute) {
  if (attribute.type() == onnx::AttributeProto::FLOAT && attribute.has_i()) {
    attribute.set_f(static_cast<float>(attribute.i()));
    attribute.clear_i();
  }
  if (!attribute.ints().empty() && !attribute.floats().empty()) {
    fail("the list `{}` mixes whole numbers and fractions; write each with a point", attribute.name());
  }
  if (attribute.type() != onnx::AttributeProto::FLOATS) return;
  for (const int64_t whole : attribute.ints()) attribute.add_floats(static_cast<float>(whole));
  attribute.clear_ints();
}

bool needsQuotes(std::string_view name) {
  const auto isLetter = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return !name.empty() && (absl::ascii_isdigit(name[0]) || !std::ranges::all_of(name, isLetter));
}

// The printer silently leaves out the data of float16 and the narrower types, which the parser reads as integers.
// So they are printed as int32, with their real type in a last size that no tensor can have.
constexpr std::string_view disguise = "-7654321";

void disguiseType(onnx::TensorProto& tensor) {
  const auto type = static_cast<DataType>(tensor.data_type());
  if (tensor.int32_data().empty() || (isPlain(type) && !isFloat(type))) return;
  tensor.add_dims(std::stoll(fmt::format("{}{}", disguise, tensor.data_type())));
  tensor.set_data_type(onnx::TensorProto::INT32);
}

std::string revealTypes(const std::string& text) {
  constexpr std::string_view head = "int32[";
  std::string result;
  size_t done = 0;
  for (size_t mark = 0; (mark = text.find(disguise, mark)) != std::string::npos; ++mark) {
    const size_t start = text.rfind(head, mark);
    const size_t end = text.find_first_not_of("0123456789", mark + 1);
    const size_t digits = end - mark - disguise.size();
    if (start == std::string::npos || start < done || text.find(']', start) != end || digits < 1 || digits > 2)
      continue;
    const std::string sizes = text.substr(start + head.size(), mark - start - head.size());
    result +=
        text.substr(done, start - done) + nameOf(static_cast<DataType>(std::stoi(text.substr(end - digits, digits))));
    if (!sizes.empty()) result += "[" + sizes.substr(0, sizes.rfind(',')) + "]";
    done = end + 1;
  }
  return result + text.substr(done);
}

}  // namespace

std::string encodeOnnxText(const std::string& text) {
  if (contains(text, '\0'))
    fail("it has a zero byte, so it is not text, or is UTF-16 without a byte order mark; save it as UTF-8");
  refuseDeepNesting(text);
  const PlainLocale locale;
  onnx::ModelProto model;
  std::string problem;
  onnx::OnnxParser parser(text.c_str());
  try {
    const auto status = parser.Parse(model);
    if (!status.IsOK()) problem = status.ErrorMessage();
    if (status.IsOK() && !parser.EndOfInput()) problem = "there is more text after the model";
  } catch (const std::exception&) {
    problem = "a number is out of range, or cannot be read " + parser.GetCurrentPos();
  }
  constexpr size_t longestShown = 400;
  if (!problem.empty()) fail("it is not valid ONNX text: {}", problem.substr(0, longestShown));
  for (const TextParts parts(model); onnx::AttributeProto* attribute : parts.attributes) mendWholeFloats(*attribute);
  return model.SerializeAsString();
}

std::string printOnnxText(const std::string& encoded) {
  onnx::ModelProto model;
  if (!model.ParseFromString(encoded))
    fail("the model is too large or too deeply nested for ONNX text; save it as .onnx");
  const PlainLocale locale;
  const TextParts parts(model);
  for (onnx::TensorProto* tensor : parts.tensors) unpack(*tensor);
  // The name of an attribute's tensor means nothing, and the parser takes a quoted one for the end of a type.
  for (onnx::AttributeProto* attribute : parts.attributes) {
    if (attribute->has_t() && needsQuotes(attribute->t().name())) attribute->mutable_t()->clear_name();
  }
  const onnx::ModelProto original = model;
  for (onnx::TensorProto* tensor : parts.tensors) disguiseType(*tensor);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(std::numeric_limits<double>::max_digits10);
  out << std::showpoint << model << '\n';
  std::string text = revealTypes(out.str());
  try {
    if (!model.ParseFromString(encodeOnnxText(text))) fail("it is too deeply nested");
    if (const std::string lost = LossFinder::lossBetween(original, model); !lost.empty())
      fail("its `{}` would be lost or changed", lost);
  } catch (const Error& error) {
    fail("ONNX text cannot express this model, so save it as .onnx. Read back, {}", error.what());
  }
  return text;
}

}  // namespace graft
