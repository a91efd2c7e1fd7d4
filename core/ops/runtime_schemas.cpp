// Names, types and defaults are those of ONNX Runtime 1.24. The limits in the texts are those of its CPU kernels.
#include "core/ops/runtime_schemas.h"

#include <algorithm>

namespace graft {
namespace {

struct Types {
  std::string variable;
  std::vector<DataType> allowed;
};

struct TypeSets {
  using enum DataType;
  Types any{"T", {Float, Float16, Double, BFloat16}};
  /// Without double.
  Types single{"T", {Float, Float16, BFloat16}};
  Types floats{"F", {Float}};
  Types int32{"M", {Int32}};
  Types int64{"I", {Int64}};
  Types bytes{"Q", {UInt8, Int8}};
  Types otherBytes{"W", {UInt8, Int8}};
};

Parameter needed(std::string name, const Types& types, std::string doc) {
  return {.name = std::move(name), .typeVariable = types.variable, .types = types.allowed, .doc = std::move(doc)};
}

Parameter optional(std::string name, const Types& types, std::string doc) {
  Parameter parameter = needed(std::move(name), types, std::move(doc));
  parameter.optional = true;
  return parameter;
}

AttributeSpec required(std::string name, std::string doc) {
  return {std::move(name), AttributeType::Int, true, {}, std::move(doc)};
}

AttributeSpec open(std::string name, AttributeType type, std::string doc) {
  return {std::move(name), type, false, {}, std::move(doc)};
}

AttributeSpec whole(std::string name, int64_t fallback, std::string doc) {
  return {std::move(name), AttributeType::Int, false, fallback, std::move(doc)};
}

AttributeSpec real(std::string name, float fallback, std::string doc) {
  return {std::move(name), AttributeType::Float, false, fallback, std::move(doc)};
}

class SchemaTable : TypeSets {
 public:
  std::vector<Schema> build() && {
    activations();
    normalisations();
    products();
    rotary();
    attention();
    groupedAttention();
    quantisedElementwise();
    quantisedProducts();
    quantisers();
    quantisedWindows();
    quantisedLayers();
    experts();
    return std::move(schemas_);
  }

 private:
  Schema& add(std::string_view type, std::string doc, std::vector<Parameter> inputs, std::vector<Parameter> outputs,
              std::vector<AttributeSpec> attributes = {}) {
    std::ranges::sort(attributes, {}, &AttributeSpec::name);
    return schemas_.emplace_back(Op(type, runtimeDomain), 1, false, std::move(inputs), std::move(outputs),
                                 std::move(attributes), std::move(doc));
  }

  void activations() {
    const Parameter x = needed("X", any, "The data.");
    const Parameter y = needed("Y", any, "Shaped like X.");
    add("Gelu", "`x * (1 + erf(x / sqrt(2))) / 2` of each element.", {x}, {y});
    add("FastGelu", "The tanh approximation of Gelu, of `X + bias`. X needs at least one axis.",
        {x, optional("bias", any, "A list as long as X's last axis.")}, {y});
    add("BiasGelu", "Gelu of `A + B`.",
        {needed("A", any, "The data, with at least one axis."), needed("B", any, "A list as long as A's last axis.")},
        {needed("C", any, "Shaped like A.")});
    add("QuickGelu", "`x * sigmoid(alpha * x)` of each element. With an alpha of 1 it is SiLU.", {x}, {y},
        {real("alpha", 1.702F, "The slope inside the sigmoid.")});
  }

  void normalisations() {
    const auto epsilon = [](float fallback) { return real("epsilon", fallback, "Added under the root."); };
    const Parameter input = needed("input", single, "[batch, length, width] or [rows, width].");
    const Parameter skip = needed("skip", single, "Shaped like input, or with a batch of 1, or with no batch axis.");
    const Parameter gamma = needed("gamma", single, "The scale, [width].");
    const Parameter beta = optional("beta", single, "Added after scaling, [width].");
    const Parameter bias = optional("bias", single, "Added before normalising, [width].");
    const std::vector outputs{needed("output", single, "Shaped like input."), optional("mean", floats, "For training."),
                              optional("inv_std_var", floats, "For training."),
                              optional("input_skip_bias_sum", single, "The sum that was normalised.")};
    add("SkipLayerNormalization", "LayerNormalization of `input + skip + bias` over the last axis.",
        {input, skip, gamma, beta, bias}, outputs, {epsilon(1e-12F)});
    add("SkipSimplifiedLayerNormalization", "RMSNormalization of `input + skip + bias` over the last axis.",
        {input, skip, gamma, bias}, outputs, {epsilon(1e-12F)});

    const Types scaled{"V", any.allowed};
    add("SimplifiedLayerNormalization",
        "ONNX Runtime's RMSNormalization, for any opset. It stands in the standard domain, where ONNX's checker "
        "does not know it.",
        {needed("X", any, "The data."), needed("scale", scaled, "Shaped like the normalised axes.")},
        {needed("Y", scaled, "Shaped like X."), optional("inv_std_var", {"U", {Float, Double}}, "For training.")},
        {whole("axis", -1, "The first normalised axis."), epsilon(1e-5F),
         whole("stash_type", 1, "The type in which the mean square is computed.")})
        .op = Op("SimplifiedLayerNormalization");

    const Types image{"T", {Float, Float16}};
    const Types weights{"P", {Float, Float16}};
    add("GroupNorm", "Normalises groups of channels, then scales and shifts each channel. It has no CPU kernel.",
        {needed("X", image, "[batch, height, width, channels], or with the channels second."),
         needed("gamma", weights, "The scale, [channels]."), needed("beta", weights, "The shift, [channels].")},
        {needed("Y", image, "Shaped like X.")},
        {required("groups", "The number of groups."), required("activation", "1 applies SiLU to the result."),
         whole("channels_last", 1, "0 if the channels are the second axis."), epsilon(1e-5F)});

    add("EmbedLayerNormalization", "Looks up and adds BERT's embeddings, and normalises their sum.",
        {needed("input_ids", int32, "[batch, length]."), optional("segment_ids", int32, "[batch, length]."),
         needed("word_embedding", image, "[words, width]."), needed("position_embedding", image, "[positions, width]."),
         optional("segment_embedding", image, "[segments, width]."), needed("gamma", image, "The scale, [width]."),
         needed("beta", image, "The shift, [width]."), optional("mask", int32, "0 for padding, [batch, length]."),
         optional("position_ids", int32, "[batch, length] or [1, length]. They count from 0 if left out.")},
        {needed("output", image, "[batch, length, width]."),
         optional("mask_index", int32, "The number of real tokens, [batch]."),
         optional("embedding_sum", image, "The sum that was normalised.")},
        {epsilon(1e-12F), open("mask_index_type", AttributeType::Int, "0 if there is no mask_index.")});
  }

  void products() {
    using enum AttributeType;
    const AttributeSpec alpha = real("alpha", 1, "A factor on the product.");
    const AttributeSpec transA = whole("transA", 0, "1 swaps the last two axes of A.");
    const AttributeSpec transB = whole("transB", 0, "1 swaps the last two axes of B.");
    const Parameter a = needed("A", any, "The left operand.");
    const Parameter b = needed("B", any, "The right operand.");
    add("FusedMatMul", "MatMul with transposed operands and a factor.", {a, b}, {needed("Y", any, "The product.")},
        {alpha, transA, transB,
         whole("transBatchA", 0, "1 first moves A's first axis before its last. A and B need one rank, of 3 or more."),
         whole("transBatchB", 0, "The same for B.")});
    add("FusedGemm", "Gemm, then an activation.", {a, b, optional("C", any, "The bias.")},
        {needed("Y", any, "[rows, columns].")},
        {alpha, transA, transB, real("beta", 1, "A factor on C."),
         open("activation", String, "The name of an operator, such as Relu."),
         open("activation_alpha", Float, "The activation's alpha."),
         open("activation_beta", Float, "The activation's beta."),
         open("activation_gamma", Float, "The activation's gamma.")});
    const Types data{"T", {DataType::Float, Float16, Double}};
    add("FusedConv", "`activation(Conv(X, W, B) + Z)`.",
        {needed("X", data, "As in Conv."), needed("W", data, "As in Conv."), optional("B", data, "As in Conv."),
         optional("Z", data, "Shaped exactly like Y.")},
        {needed("Y", data, "As in Conv.")},
        {open("activation", String, "Relu, Tanh, Sigmoid, LeakyRelu, Clip or HardSigmoid."),
         open("activation_params", Floats, "LeakyRelu's alpha, Clip's bounds, or HardSigmoid's alpha and beta."),
         {"auto_pad", String, false, "NOTSET", "As in Conv."},
         whole("group", 1, "As in Conv."),
         open("dilations", Ints, "As in Conv."),
         open("kernel_shape", Ints, "As in Conv."),
         open("pads", Ints, "As in Conv."),
         open("strides", Ints, "As in Conv.")});
  }

  void rotary() {
    add("RotaryEmbedding", "Rotates pairs of each head's features by angles that depend on the position.",
        {needed("input", single, "[batch, length, width] or [batch, heads, length, size]."),
         needed("position_ids", int64, "Rows of the caches, [batch, length]; or one number, the first of a run."),
         needed("cos_cache", single, "[positions, pairs], with at least `length` rows."),
         needed("sin_cache", single, "Shaped like cos_cache.")},
        {needed("output", single, "Shaped like input.")},
        {whole("interleaved", 0, "1 pairs neighbours; 0 pairs the first half with the second."),
         whole("rotary_embedding_dim", 0, "How many of a head's features turn, or 0 for all. It needs num_heads."),
         whole("num_heads", 0, "The number of heads, or 0 to take it from the caches' width."),
         whole("is_packed_batching", 0, "1 if several sequences are joined into one."),
         real("scale", 1, "The CPU kernel ignores it.")});
  }

  static AttributeSpec scoreScale() {
    return open("scale", AttributeType::Float, "A factor on the scores. Left out, or 0, it is 1 / sqrt(size).");
  }

  Parameter attentionBias() const {
    return optional("attention_bias", single,
                    "Added to the scores, [batch or 1, heads or 1, length, all keys]. The last two do not broadcast.");
  }

  void attention() {
    const std::vector common{required("num_heads", "The number of heads."), scoreScale(),
                             whole("unidirectional", 0, "1 hides later keys from each query."),
                             real("mask_filter_value", -10000, "Added to the scores of the keys that a mask hides.")};
    const Parameter used = optional("past_sequence_length", int32, "The filled part of a shared cache.");
    const Parameter output = needed("output", single, "[batch, length, the values' width].");
    add("MultiHeadAttention",
        "`softmax(scale * q k' + attention_bias) v` for each head. The CPU kernel reads the past only if the node "
        "has the outputs present_key and present_value.",
        {needed("query", single, "[batch, length, width]."),
         optional("key", single, "[batch, keys, width], or [batch, heads, keys, size] if there is no past."),
         optional("value", single, "Laid out like key. With three axes it may have another width."),
         optional("bias", single, "The biases of query, key and value, end to end."),
         optional("key_padding_mask", int32, "0 for the keys to hide, [batch, all keys]; or lengths, [batch]."),
         attentionBias(), optional("past_key", single, "[batch, heads, past, size]."),
         optional("past_value", single, "Shaped like past_key."), used,
         optional("cache_indirection", int32, "For beam search: the beam that each cached position comes from.")},
        {output, optional("present_key", single, "The past and the new keys, [batch, heads, all keys, size]."),
         optional("present_value", single, "The same for the values."),
         optional("qk", {"QK", single.allowed}, "The scores, [batch, heads, length, all keys].")},
        common);

    std::vector packed = common;
    packed.insert(packed.end(),
                  {open("qkv_hidden_sizes", AttributeType::Ints, "The three widths, if they are not equal."),
                   whole("do_rotary", 0, "1 applies a rotary embedding. The CPU kernel has none."),
                   whole("rotary_embedding_dim", 0, "How many of a head's features turn, or 0 for all."),
                   whole("past_present_share_buffer", 0, "1 if past and present are one buffer.")});
    add("Attention", "Projects the input to queries, keys and values, and applies MultiHeadAttention to them.",
        {needed("input", single, "[batch, length, width]."),
         needed("weights", single, "The projections to queries, keys and values, side by side."),
         optional("bias", single, "Their biases, end to end. The CPU kernel needs it."),
         optional("mask_index", int32, "0 for the keys to hide, [batch, all keys]; or lengths, [batch]."),
         optional("past", single, "Keys and values, [2, batch, heads, past, size]."), attentionBias(), used},
        {output, optional("present", single, "The past with the new keys and values.")}, packed);
  }

  void groupedAttention() {
    add("GroupQueryAttention",
        "Causal attention in which several query heads share a head of keys and values. The head size must be a "
        "multiple of 8. With a past, either the batch or the length must be 1.",
        {needed("query", single, "[batch, length, heads * size], followed by keys and values if those are left out."),
         optional("key", single, "[batch, length, kv_heads * size]."), optional("value", single, "Shaped like key."),
         optional("past_key", single, "[batch, kv_heads, past, size]."),
         optional("past_value", single, "Shaped like past_key."),
         needed("seqlens_k", int32, "The index of each sequence's last key, [batch]."),
         needed("total_sequence_length", int32, "The largest number of keys, past and new."),
         optional("cos_cache", single, "For do_rotary, with a row for every key."),
         optional("sin_cache", single, "Shaped like cos_cache."),
         optional("position_ids", int64, "For do_rotary, [batch, length]."), attentionBias(),
         optional("head_sink", single, "A score for each head that takes part in the softmax without a value.")},
        {needed("output", single, "[batch, length, heads * size]."),
         needed("present_key", single, "The past and the new keys."),
         needed("present_value", single, "The past and the new values."),
         optional("output_qk", single, "The scores, as qk_output says.")},
        {required("num_heads", "The number of query heads."),
         required("kv_num_heads", "The number of key and value heads, which divides num_heads."), scoreScale(),
         real("softcap", 0, "Above 0, the scores become `softcap * tanh(scores / softcap)`."),
         whole("local_window_size", -1, "How far back a query sees, or -1 for no limit."),
         whole("do_rotary", 0, "1 applies a rotary embedding to queries and keys."),
         whole("rotary_interleaved", 0, "1 pairs neighbouring features in it."),
         whole("smooth_softmax", -1, "1 adds a score of 0 without a value to the softmax."),
         whole("qk_output", 0, "Makes output_qk the scores before the softmax (1) or after it (2).")});
  }

  Parameter scaleOf(const std::string& name) const { return needed(name + "_scale", floats, "The size of a step."); }

  static Parameter zeroOf(const std::string& name, const Types& types, bool isOptional) {
    return (isOptional ? optional : needed)(name + "_zero_point", types, "The integer that stands for 0.");
  }

  static AttributeSpec channelsLast() { return whole("channels_last", 0, "1 if the channels are the last axis."); }

  void quantisedElementwise() {
    for (const std::string op : {"Add", "Mul"}) {
      add("QLinear" + op, op + " of quantised tensors, with broadcasting.",
          {needed("A", bytes, "The first operand."), scaleOf("A"), zeroOf("A", bytes, true),
           needed("B", bytes, "The second operand."), scaleOf("B"), zeroOf("B", bytes, true), scaleOf("C"),
           zeroOf("C", bytes, true)},
          {needed("C", bytes, "The quantised result.")});
    }
    const std::vector unary{needed("X", bytes, "The data."), scaleOf("X"), zeroOf("X", bytes, true), scaleOf("Y"),
                            zeroOf("Y", bytes, true)};
    const Parameter y = needed("Y", bytes, "The quantised result.");
    add("QLinearSigmoid", "Sigmoid of a quantised tensor.", unary, {y});
    add("QLinearLeakyRelu", "LeakyRelu of a quantised tensor.", unary, {y},
        {real("alpha", 0.01F, "The slope below 0.")});
    add("QLinearGlobalAveragePool", "GlobalAveragePool of a quantised tensor.",
        {unary[0], scaleOf("x"), zeroOf("x", bytes, false), scaleOf("y"), zeroOf("y", bytes, false)}, {y},
        {channelsLast()});
    add("QLinearSoftmax", "Softmax of a quantised tensor.",
        {unary[0], scaleOf("X"), zeroOf("x", bytes, true), scaleOf("y"), zeroOf("y", bytes, false)}, {y},
        {whole("axis", -1, "As in Softmax."), required("opset", "The opset whose Softmax it is.")});
    add("QLinearReduceMean", "ReduceMean of a quantised tensor.",
        {needed("data", bytes, "The data."), scaleOf("data"), zeroOf("data", bytes, true), scaleOf("reduced"),
         zeroOf("reduced", bytes, true)},
        {needed("reduced", bytes, "The quantised result.")},
        {{"axes", AttributeType::Ints, true, {}, "As in ReduceMean."}, required("keepdims", "As in ReduceMean.")});
    add("QLinearWhere", "Where of quantised tensors.",
        {needed("condition", {"B", {Bool}}, "Where to take X."), unary[0], scaleOf("x"), zeroOf("x", bytes, false),
         needed("Y", bytes, "The other data."), scaleOf("y"), zeroOf("y", bytes, false), scaleOf("z"),
         zeroOf("z", bytes, false)},
        {needed("Z", bytes, "The quantised result.")});
    Parameter triples = needed("inputs", {"V", {Float, UInt8, Int8}}, "Each tensor, with its scale and zero point.");
    triples.variadic = true;
    triples.homogeneous = false;
    add("QLinearConcat", "Concat of quantised tensors.", {scaleOf("Y"), zeroOf("Y", bytes, false), triples}, {y},
        {required("axis", "As in Concat.")});
  }

  void quantisedProducts() {
    const Parameter a = needed("A", bytes, "The left operand.");
    const Parameter b = needed("B", otherBytes, "The right operand. Its scale and zero point may be one per column.");
    add("QGemm", "Gemm of quantised matrices.",
        {a, scaleOf("a"), zeroOf("a", bytes, false), b, scaleOf("b"), zeroOf("b", otherBytes, false),
         optional("C", int32, "The bias, in steps of `alpha * a_scale * b_scale`."),
         optional("y_scale", floats, "The size of a step. Without it the result is float."),
         zeroOf("y", {"Z", bytes.allowed}, true)},
        {needed("Y", {"Y", {Float, UInt8, Int8}}, "[rows, columns].")},
        {real("alpha", 1, "A factor on the product."), whole("transA", 0, "1 transposes A."),
         whole("transB", 0, "1 transposes B.")});
    const Types result{"T", {Float, Float16}};
    add("MatMulIntegerToFloat", "MatMul of quantised tensors, scaled to real numbers.",
        {a, b, needed("a_scale", result, "A's step."), needed("b_scale", result, "B's step."), zeroOf("a", bytes, true),
         zeroOf("b", otherBytes, true), optional("bias", result, "Added to each row.")},
        {needed("Y", result, "The product.")});
    add("DynamicQuantizeMatMul", "Quantises A to its own range, and multiplies it by a quantised B.",
        {needed("A", floats, "The left operand."), b, scaleOf("b"), zeroOf("b", otherBytes, true),
         optional("bias", floats, "Added to each row.")},
        {needed("Y", floats, "The product.")});
    add("MatMulNBits", "MatMul with a weight of a few bits, quantised in blocks along its inner axis.",
        {needed("A", single, "[..., K]."), needed("B", {"W", {UInt8}}, "The packed weight, [N, blocks, bytes]."),
         needed("scales", single, "One for each block."),
         optional("zero_points", {"Z", {Float, UInt8, Float16, BFloat16}}, "One for each block."),
         optional("g_idx", int32, "The block of each inner index."), optional("bias", single, "[N].")},
        {needed("Y", single, "[..., N].")},
        {required("K", "The inner size."), required("N", "The number of columns."),
         required("block_size", "The number of weights that share a scale."), whole("bits", 4, "A weight's width."),
         whole("accuracy_level", 0, "How narrow a type A may be rounded to; 0 keeps it.")});
  }

  void quantisers() {
    const Types reals{"T", {Float, Float16}};
    const DataType int4 = *dataTypeNamed("int4");
    const DataType uint4 = *dataTypeNamed("uint4");
    const Types narrow{"Q", {UInt8, Int8, UInt16, Int16, uint4, int4}};
    Types integers = narrow;
    integers.allowed.push_back(Int32);
    const AttributeSpec axis = open("axis", AttributeType::Int, "The axis with a scale for each index, if any.");
    add("QuantizeLinear", "QuantizeLinear with types of 4 and 16 bits, at any opset.",
        {needed("x", reals, "The data."), needed("y_scale", reals, "The size of a step."), zeroOf("y", narrow, true)},
        {needed("y", narrow, "Shaped like x.")}, {axis});
    add("DequantizeLinear", "DequantizeLinear with types of 4 and 16 bits, at any opset.",
        {needed("x", integers, "The data."), needed("x_scale", reals, "The size of a step."),
         zeroOf("x", integers, true)},
        {needed("y", reals, "Shaped like x.")}, {axis});
    const Types packed{"Q", {UInt8, uint4, int4}};
    add("GatherBlockQuantized", "Gather from a table that is quantised in blocks, dequantising what it takes.",
        {needed("data", packed, "The table. As uint8, each byte of its last axis holds `8 / bits` numbers."),
         needed("indices", {"I", {Int32, Int64}}, "As in Gather."), needed("scales", single, "One for each block."),
         optional("zero_points", packed, "One for each block.")},
        {needed("output", single, "As in Gather.")},
        {whole("bits", 4, "A number's width."), whole("block_size", 128, "How many numbers share a scale."),
         whole("gather_axis", 0, "Gather's axis."), whole("quantize_axis", 1, "The axis that is cut into blocks.")});
  }

  void quantisedWindows() {
    using enum AttributeType;
    const std::vector<AttributeSpec> window{{"auto_pad", String, false, "NOTSET", "As in Conv."},
                                            open("pads", Ints, "As in Conv."),
                                            open("strides", Ints, "As in Conv."),
                                            channelsLast()};
    std::vector pool = window;
    pool.insert(pool.end(), {{"kernel_shape", Ints, true, {}, "As in AveragePool."},
                             whole("ceil_mode", 0, "As in AveragePool."),
                             whole("count_include_pad", 0, "As in AveragePool.")});
    add("QLinearAveragePool", "AveragePool of a quantised tensor.",
        {needed("X", bytes, "The data."), scaleOf("x"), zeroOf("x", bytes, true), scaleOf("y"),
         zeroOf("y", bytes, true)},
        {needed("Y", bytes, "The quantised result.")}, pool);
    std::vector conv = window;
    conv.insert(conv.end(), {open("kernel_shape", Ints, "As in Conv."), open("dilations", Ints, "As in Conv."),
                             whole("group", 1, "As in Conv.")});
    const Types result{"Z", bytes.allowed};
    add("QLinearConv", "The standard QLinearConv, with the channels second or last.",
        {needed("x", bytes, "The data."), scaleOf("x"), zeroOf("x", bytes, false),
         needed("w", otherBytes, "As in Conv."), scaleOf("w"), zeroOf("w", otherBytes, false), scaleOf("y"),
         zeroOf("y", result, false), optional("B", int32, "The bias, in steps of `x_scale * w_scale`.")},
        {needed("y", result, "The quantised result.")}, conv);
  }

  void quantisedLayers() {
    using enum AttributeType;
    const Types reals{"T", {DataType::Float, Float16}};
    add("QAttention", "Attention with a quantised input and quantised weights.",
        {needed("input", bytes, "[batch, length, width]."),
         needed("weight", otherBytes, "The projections to queries, keys and values, side by side."),
         needed("bias", reals, "Their biases, end to end."), needed("input_scale", reals, "The input's step."),
         needed("weight_scale", reals, "One step, or one for each column."),
         optional("mask_index", int32, "As in Attention."), zeroOf("input", bytes, true),
         zeroOf("weight", otherBytes, true), optional("past", reals, "[2, batch, heads, past, size].")},
        {needed("output", reals, "[batch, length, the values' width]."),
         optional("present", reals, "The past with the new keys and values.")},
        {required("num_heads", "The number of heads."), scoreScale(), whole("unidirectional", 0, "As in Attention."),
         open("mask_filter_value", Float, "As in Attention."), open("do_rotary", Int, "As in Attention."),
         open("past_present_share_buffer", Int, "As in Attention.")});

    const std::vector<std::string> tables{"word_embedding", "position_embedding", "segment_embedding", "gamma", "beta"};
    const auto unlessSegment = [](const std::string& table) {
      return table.starts_with("segment") ? optional : needed;
    };
    std::vector inputs{needed("input_ids", int32, "[batch, length]."),
                       optional("segment_ids", int32, "[batch, length].")};
    for (const std::string& table : tables) {
      const std::string name = table.starts_with("segment") ? table : table + "_quant";
      inputs.push_back(unlessSegment(table)(name, bytes, "As in EmbedLayerNormalization."));
    }
    inputs.push_back(optional("mask", int32, "0 for padding, [batch, length]."));
    for (const std::string& table : tables)
      inputs.push_back(unlessSegment(table)(table + "_scale", floats, "The size of a step."));
    for (const std::string& table : tables) inputs.push_back(zeroOf(table, bytes, table.starts_with("segment")));
    add("QEmbedLayerNormalization", "EmbedLayerNormalization with quantised tables.", inputs,
        {needed("layernorm_out", floats, "[batch, length, width]."),
         needed("mask_index_out", int32, "The number of real tokens, [batch].")},
        {real("epsilon", 1e-12F, "Added under the root.")});

    add("DynamicQuantizeLSTM", "LSTM with quantised weights, which are transposed.",
        {needed("X", floats, "[length, batch, width]."), needed("W", bytes, "[directions, width, 4 * hidden_size]."),
         needed("R", bytes, "[directions, hidden_size, 4 * hidden_size]."), optional("B", floats, "As in LSTM."),
         optional("sequence_lens", int32, "As in LSTM."), optional("initial_h", floats, "As in LSTM."),
         optional("initial_c", floats, "As in LSTM."), optional("P", floats, "As in LSTM."), scaleOf("W"),
         zeroOf("W", bytes, false), scaleOf("R"), zeroOf("R", bytes, false)},
        {optional("Y", floats, "As in LSTM."), optional("Y_h", floats, "As in LSTM."),
         optional("Y_c", floats, "As in LSTM.")},
        {open("activations", Strings, "As in LSTM."),
         open("activation_alpha", Floats, "As in LSTM."),
         open("activation_beta", Floats, "As in LSTM."),
         open("clip", Float, "As in LSTM."),
         {"direction", String, false, "forward", "As in LSTM."},
         open("hidden_size", Int, "As in LSTM."),
         whole("input_forget", 0, "As in LSTM.")});

    add("MatMulBnb4", "MatMul with a weight of 4-bit floats, quantised in blocks.",
        {needed("A", single, "[..., K]."), needed("B", {"W", {UInt8}}, "The packed weight."),
         needed("absmax", single, "The largest magnitude of each block.")},
        {needed("Y", single, "[..., N].")},
        {required("K", "The inner size."), required("N", "The number of columns."),
         required("block_size", "The number of weights that share a scale."),
         required("quant_type", "0 for FP4, 1 for NF4."), whole("training_mode", 0, "1 while training."),
         whole("transB", 1, "0 swaps the roles of K and N.")});
  }

  void experts() {
    const std::vector common{
        whole("k", 1, "How many experts each row goes to."),
        AttributeSpec{"activation_type", AttributeType::String, false, "relu", "relu, gelu, silu, swiglu or identity."},
        real("activation_alpha", 1, "The activation's alpha."),
        real("activation_beta", 0, "The activation's beta."),
        whole("normalize_routing_weights", 0, "1 makes the chosen experts' weights sum to 1."),
        whole("swiglu_fusion", 0, "How fc1 holds both halves of a SwiGLU: 1 interleaved, 2 end to end."),
        open("swiglu_limit", AttributeType::Float, "A bound on SwiGLU's inputs."),
        whole("use_sparse_mixer", 0, "1 routes with the sparse mixer.")};
    const Types packed{"W", {UInt8}};
    std::vector plain{needed("input", single, "[rows, width] or [batch, length, width]."),
                      needed("router_probs", single, "[rows, experts].")};
    std::vector quantised = plain;
    for (const std::string layer : {"fc1", "fc2", "fc3"}) {
      const auto weight = layer == "fc3" ? optional : needed;
      const Parameter bias = optional(layer + "_experts_bias", single, "Each expert's bias in this layer.");
      plain.insert(plain.end(),
                   {weight(layer + "_experts_weights", single, "Each expert's weight in this layer."), bias});
      quantised.insert(quantised.end(),
                       {weight(layer + "_experts_weights", packed, "Each expert's packed weight in this layer."),
                        weight(layer + "_scales", {"S", single.allowed}, "Their steps."), bias});
    }
    for (const std::string layer : {"fc1", "fc2", "fc3"})
      quantised.push_back(optional(layer + "_zero_points", packed, "The integers that stand for 0."));
    const Parameter output = needed("output", single, "Shaped like input.");
    add("MoE", "A mixture of experts: each row goes through the feed-forward layers that the router picks.", plain,
        {output}, common);
    std::vector attributes = common;
    attributes.insert(attributes.end(),
                      {whole("expert_weight_bits", 4, "A weight's width."),
                       open("block_size", AttributeType::Int, "How many weights share a scale, if not a whole row.")});
    add("QMoE", "MoE with quantised weights.", quantised, {output}, attributes);
  }

  std::vector<Schema> schemas_;
};

}  // namespace

const std::vector<Schema>& runtimeSchemas() {
  static const auto& schemas = *new std::vector(SchemaTable().build());
  return schemas;
}

bool isRuntimes(const Schema& schema) {
  const std::less<> before;
  return !before(&schema, runtimeSchemas().data()) && !before(&runtimeSchemas().back(), &schema);
}

const Schema* runtimeSchema(Op op) {
  const auto found = std::ranges::find(runtimeSchemas(), op, &Schema::op);
  return found == runtimeSchemas().end() ? nullptr : &*found;
}

}  // namespace graft
