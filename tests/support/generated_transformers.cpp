#include <limits>
#include <numbers>

#include "tests/support/generated_text.h"

namespace graft::test::generated {
namespace {

constexpr int64_t layers = 2, hidden = 32, inner = 48, heads = 4, headSize = hidden / heads, keyHeads = 2;
constexpr int64_t vocabulary = 64, positions = 128;
constexpr double lowest = std::numeric_limits<float>::lowest();
constexpr const char* swapHeads = "Transpose <perm = [0, 2, 1, 3]>";
constexpr const char* swapLast = "Transpose <perm = [0, 1, 3, 2]>";

Name sizeOf(GraphText& g, const Name& x, int axis) { return g.op("Gather", {g.op("Shape", {x}), g.integer(axis)}); }
Name unsqueeze(GraphText& g, const Name& x, const Ints& axes) { return g.op("Unsqueeze", {x, g.ints(axes)}); }
Name dimOf(GraphText& g, const Name& x, int axis) { return unsqueeze(g, sizeOf(g, x, axis), {0}); }
Name concat(GraphText& g, const std::vector<Name>& parts) { return g.op("Concat <axis = 0>", parts); }
Name upTo(GraphText& g, const Name& end) { return g.op("Range", {g.integer(0), end, g.integer(1)}); }
Name widened(GraphText& g, const Name& x) { return g.isHalf() ? g.op("Cast <to = 1>", {x}) : x; }
Name narrowed(GraphText& g, const Name& x) { return g.isHalf() ? g.op("Cast <to = 10>", {x}) : x; }

/// Keeps the batch and sequence axes.
Name view(GraphText& g, const Name& x, const Ints& rest) {
  return g.op("Reshape", {x, concat(g, {dimOf(g, x, 0), dimOf(g, x, 1), g.ints(rest)})});
}

Name embedding(GraphText& g, const std::string& module, const Name& ids, int64_t rows) {
  g.enter(module);
  return g.op("Gather", {g.weight("weight", {rows, hidden}, 1), ids});
}

Name project(GraphText& g, const std::string& module, const Name& x, int64_t from, int64_t to) {
  g.enter(module);
  return g.op("MatMul", {x, g.weight("weight", {from, to}, 0.25)});
}

Name linear(GraphText& g, const std::string& module, const Name& x, int64_t from, int64_t to) {
  const Name product = project(g, module, x, from, to);
  return g.op("Add", {g.weight("bias", {to}, 0.125), product});
}

/// GPT-2's linear layer: a Gemm on the rows of all batches.
Name rowGemm(GraphText& g, const std::string& module, const Name& x, int64_t from, int64_t to) {
  g.enter(module);
  const Name rows = g.op("Reshape", {x, g.ints({-1, from})});
  const Name y = g.op("Gemm", {rows, g.weight("weight", {from, to}, 0.25), g.weight("bias", {to}, 0.125)});
  return g.op("Reshape", {y, concat(g, {dimOf(g, x, 0), dimOf(g, x, 1), g.ints({to})})});
}

Name spelledLayerNorm(GraphText& g, const std::string& module, const Name& x) {
  g.enter(module);
  const std::string mean = "ReduceMean <axes = [-1]>";
  const Name centred = g.op("Sub", {x, g.op(mean, {x})});
  const Name variance = g.op(mean, {g.op("Pow", {centred, g.real(2)})});
  const Name normal = g.op("Div", {centred, g.op("Sqrt", {g.op("Add", {variance, g.real(1e-12)})})});
  return g.op("Add", {g.op("Mul", {normal, g.weight("weight", {hidden}, 0.25, 1)}), g.weight("bias", {hidden}, 0.125)});
}

Name layerNorm(GraphText& g, const std::string& module, const Name& x) {
  g.enter(module);
  return g.op("LayerNormalization", {x, g.weight("weight", {hidden}, 0.25, 1), g.weight("bias", {hidden}, 0.125)});
}

Name rmsNorm(GraphText& g, const std::string& module, const Name& input) {
  g.enter(module);
  const Name x = widened(g, input);
  const Name mean = g.op("ReduceMean", {g.op("Pow", {x, g.float32(2)}), g.ints({-1})});
  const Name inverse = g.op("Div", {g.float32(1), g.op("Sqrt", {g.op("Add", {mean, g.float32(1e-6)})})});
  return g.op("Mul", {g.weight("weight", {hidden}, 0.25, 1), narrowed(g, g.op("Mul", {x, inverse}))});
}

Name splitHeads(GraphText& g, const Name& x, int64_t count) { return g.op(swapHeads, {view(g, x, {count, headSize})}); }

Name scoresOf(GraphText& g, const Name& q, const Name& transposedKeys) {
  return g.op("Mul", {g.op("MatMul", {q, transposedKeys}), g.real(1 / std::sqrt(headSize))});
}

Name attend(GraphText& g, const Name& scores, const Name& v) {
  // TorchScript exports softmax(dtype=float32) with the Cast after the Softmax.
  const Name weights = narrowed(g, widened(g, g.op("Softmax <axis = -1>", {scores})));
  return view(g, g.op(swapHeads, {g.op("MatMul", {weights, v})}), {hidden});
}

/// Whether each query, at one of `queries`, may see each of the first `total` keys: [1, 1, queries, keys].
Name causal(GraphText& g, const Name& queries, const Name& total) {
  return g.op("LessOrEqual", {unsqueeze(g, upTo(g, total), {0, 1, 2}), unsqueeze(g, queries, {0, 1, 3})});
}

Name rotate(GraphText& g, const Name& x, const Name& cos, const Name& sin) {
  const auto part = [&](int64_t from, int64_t to) {
    return g.op("Slice", {x, g.ints({from}), g.ints({to}), g.ints({3}), g.ints({1})});
  };
  const Name high = part(headSize / 2, std::numeric_limits<int64_t>::max());
  const Name turned = g.op("Concat <axis = -1>", {g.op("Neg", {high}), part(0, headSize / 2)});
  return g.op("Add", {g.op("Mul", {x, unsqueeze(g, cos, {1})}), g.op("Mul", {turned, unsqueeze(g, sin, {1})})});
}

Name repeatHeads(GraphText& g, const Name& x) {
  const Name batch = dimOf(g, x, 0), length = dimOf(g, x, 2), width = g.ints({headSize});
  const Name copies =
      g.op("Expand", {unsqueeze(g, x, {2}), concat(g, {batch, g.ints({keyHeads, heads / keyHeads}), length, width})});
  return g.op("Reshape", {copies, concat(g, {batch, g.ints({heads}), length, width})});
}

}  // namespace

std::string bert() {
  GraphText g;
  const Name ids = g.input("int64", "batch, sequence", "input_ids");
  const Name mask = g.input("int64", "batch, sequence", "attention_mask");
  const Name padding = g.op("Sub", {g.real(1), g.op("Cast <to = 1>", {unsqueeze(g, mask, {1, 2})})});
  const Name bias = g.op("Mul", {padding, g.real(lowest)});
  g.enter("embeddings");
  const Name places = unsqueeze(g, upTo(g, sizeOf(g, ids, 1)), {0});
  const std::vector embedded{embedding(g, "embeddings/word_embeddings", ids, vocabulary),
                             embedding(g, "embeddings/position_embeddings", places, positions)};
  g.enter("embeddings");
  Name x = spelledLayerNorm(g, "embeddings/LayerNorm", g.op("Add", embedded));
  for (int i = 0; i < layers; ++i) {
    const std::string layer = fmt::format("encoder/layer.{}/", i), self = layer + "attention/self";
    const auto addAndNorm = [&](const std::string& module, const Name& branch, int64_t width) {
      const Name dense = linear(g, module + "/dense", branch, width, hidden);
      g.enter(module);
      const Name sum = g.op("Add", {dense, x});
      x = spelledLayerNorm(g, fmt::format("{}/LayerNorm", module), sum);
    };
    const Name q = linear(g, self + "/query", x, hidden, hidden), k = linear(g, self + "/key", x, hidden, hidden),
               v = linear(g, self + "/value", x, hidden, hidden);
    g.enter(self);
    const Name keys = g.op("Transpose <perm = [0, 2, 3, 1]>", {view(g, k, {heads, headSize})});
    const Name scores = g.op("Add", {scoresOf(g, splitHeads(g, q, heads), keys), bias});
    addAndNorm(layer + "attention/output", attend(g, scores, splitHeads(g, v, heads)), hidden);
    const Name h = linear(g, layer + "intermediate/dense", x, hidden, inner);
    g.enter(layer + "intermediate/intermediate_act_fn");
    const Name gate = g.op("Add", {g.op("Erf", {g.op("Div", {h, g.real(std::numbers::sqrt2)})}), g.real(1)});
    addAndNorm(layer + "output", g.op("Mul", {g.op("Mul", {h, gate}), g.real(0.5)}), inner);
  }
  g.output(x, fmt::format("batch, sequence, {}", hidden), "last_hidden_state");
  return g.text(14);
}

std::string gpt() {
  GraphText g;
  const Name ids = g.input("int64", "batch, sequence", "input_ids");
  const Name length = sizeOf(g, ids, 1), places = upTo(g, length), visible = causal(g, places, length);
  const Name bias = g.op("Where", {visible, g.real(0), g.real(lowest)}), row = unsqueeze(g, places, {0});
  const std::vector embedded{embedding(g, "wte", ids, vocabulary), embedding(g, "wpe", row, positions)};
  g.enter("");
  Name x = g.op("Add", embedded);
  for (int i = 0; i < layers; ++i) {
    const std::string layer = fmt::format("h.{}", i);
    const auto addBack = [&](const Name& branch) {
      g.enter(layer);
      x = g.op("Add", {x, branch});
    };
    const Name packed = rowGemm(g, layer + "/attn/c_attn", layerNorm(g, layer + "/ln_1", x), hidden, 3 * hidden);
    g.enter(layer + "/attn");
    std::vector<Name> qkv = g.node("Split <axis = 2>", {packed, g.ints({hidden, hidden, hidden})}, 3);
    for (Name& part : qkv) part = splitHeads(g, part, heads);
    const Name scores = g.op("Add", {scoresOf(g, qkv[0], g.op(swapLast, {qkv[1]})), bias});
    addBack(rowGemm(g, layer + "/attn/c_proj", attend(g, scores, qkv[2]), hidden, hidden));
    const Name h = rowGemm(g, layer + "/mlp/c_fc", layerNorm(g, layer + "/ln_2", x), hidden, inner);
    g.enter(layer + "/mlp/act");
    const Name cubic = g.op("Add", {h, g.op("Mul", {g.op("Pow", {h, g.real(3)}), g.real(0.044715)})});
    const Name tanh = g.op("Tanh", {g.op("Mul", {cubic, g.real(std::sqrt(2 / std::numbers::pi))})});
    const Name gelu = g.op("Mul", {g.op("Mul", {h, g.real(0.5)}), g.op("Add", {tanh, g.real(1)})});
    addBack(rowGemm(g, layer + "/mlp/c_proj", gelu, inner, hidden));
  }
  x = project(g, "lm_head", layerNorm(g, "ln_f", x), hidden, vocabulary);
  g.output(x, fmt::format("batch, sequence, {}", vocabulary), "logits");
  return g.text(17);
}

std::string llama(bool half, int depth) {
  GraphText g(half);
  const Name ids = g.input("int64", "batch, sequence", "input_ids");
  const Name mask = g.input("int64", "batch, total", "attention_mask");
  const Name places = g.input("int64", "batch, sequence", "position_ids");
  const auto cacheShape = [](const char* length) {
    return fmt::format("batch, {}, {}, {}", keyHeads, length, headSize);
  };
  std::map<std::string, Name> past;
  for (int i = 0; i < depth; ++i) {
    for (const std::string& entry : {fmt::format("{}.key", i), fmt::format("{}.value", i)})
      past[entry] = g.input(g.realType(), cacheShape("past"), "past_key_values." + entry);
  }
  const Name length = sizeOf(g, ids, 1), before = sizeOf(g, past["0.key"], 2), total = g.op("Add", {before, length});
  const Name earlier = causal(g, g.op("Add", {upTo(g, length), before}), total);
  // Read at the keys' positions, since nothing else in the graph says that the mask is past + sequence long.
  const Name unpadded = g.op("Gather <axis = 1>", {g.op("Cast <to = 9>", {mask}), upTo(g, total)});
  const Name visible = g.op("And", {earlier, unsqueeze(g, unpadded, {1, 2})});
  const Name bias = g.op("Where", {visible, g.real(0), g.real(half ? -65504 : lowest)});

  g.enter("rotary_emb");
  const Name frequencies = g.constant("float[1, 4, 1]", std::vector{1.0, 0.1, 0.01, 0.001});
  const Name product = g.op("MatMul", {frequencies, g.op("Cast <to = 1>", {unsqueeze(g, places, {1})})});
  const Name angles = g.op("Transpose <perm = [0, 2, 1]>", {product});
  const Name doubled = g.op("Concat <axis = -1>", {angles, angles});
  const Name cos = narrowed(g, g.op("Cos", {doubled})), sin = narrowed(g, g.op("Sin", {doubled}));

  Name x = embedding(g, "embed_tokens", ids, vocabulary);
  for (int i = 0; i < depth; ++i) {
    const std::string layer = fmt::format("layers.{}", i), self = layer + "/self_attn";
    const auto addBack = [&](const Name& branch) {
      g.enter(layer);
      x = g.op("Add", {x, branch});
    };
    const auto cached = [&](const char* kind, const Name& fresh) {
      const std::string entry = fmt::format("{}.{}", i, kind);
      const Name all = g.op("Concat <axis = -2>", {past[entry], fresh});
      return repeatHeads(g, g.output(all, cacheShape("total"), "present." + entry));
    };
    Name h = rmsNorm(g, layer + "/input_layernorm", x);
    const Name q = project(g, self + "/q_proj", h, hidden, hidden),
               k = project(g, self + "/k_proj", h, hidden, keyHeads * headSize),
               v = project(g, self + "/v_proj", h, hidden, keyHeads * headSize);
    g.enter(self);
    const Name queries = rotate(g, splitHeads(g, q, heads), cos, sin);
    const Name keys = cached("key", rotate(g, splitHeads(g, k, keyHeads), cos, sin));
    const Name values = cached("value", splitHeads(g, v, keyHeads));
    const Name scores = g.op("Add", {scoresOf(g, queries, g.op(swapLast, {keys})), bias});
    addBack(project(g, self + "/o_proj", attend(g, scores, values), hidden, hidden));
    h = rmsNorm(g, layer + "/post_attention_layernorm", x);
    const Name gate = project(g, layer + "/mlp/gate_proj", h, hidden, inner),
               up = project(g, layer + "/mlp/up_proj", h, hidden, inner);
    g.enter(layer + "/mlp");
    const Name gated = g.op("Mul", {g.op("Mul", {gate, g.op("Sigmoid", {gate})}), up});
    addBack(project(g, layer + "/mlp/down_proj", gated, inner, hidden));
  }
  x = project(g, "lm_head", rmsNorm(g, "norm", x), hidden, vocabulary);
  g.output(x, fmt::format("batch, sequence, {}", vocabulary), "logits");
  return g.text(18);
}

}  // namespace graft::test::generated
