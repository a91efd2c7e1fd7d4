#include "core/eval/runnable.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/bare_model.h"

namespace graft {
namespace {

RunnableModel encoded(EncodeOptions options, const std::function<wire::Writer(const EncodeOptions&)>& encode) {
  RunnableModel runnable;
  options.omitNodeNames = true;
  options.expandsBodies = true;
  options.feedWeight = [&](const std::string& input, const TensorPtr& data) {
    runnable.weights.push_back({input, data});
  };
  const wire::Writer bytes = encode(options);
  if (bytes.size() > INT32_MAX) fail("the model passes 2 GB even without its weights");
  runnable.encoded = bytes.toString();
  return runnable;
}

}  // namespace

RunnableModel runnableOf(const Model& model, EncodeOptions options) {
  return encoded(std::move(options), [&](const EncodeOptions& all) { return encodeModel(model, all); });
}

RunnableModel runnableOf(const Model& model, const Fragment& fragment, Instrument instrument,
                         std::function<GraphAppendix(GraphId)> appendix) {
  return encoded({.instrument = std::move(instrument), .appendix = std::move(appendix)},
                 [&](const EncodeOptions& all) { return encodeFragment(model, fragment, all); });
}

RunnableModel modelOfOneNode(const AddedNode& node, int version) {
  const Model model = bareModelFor(node.op.domain(), version);
  return runnableOf(model, {.appendix = [&](GraphId) { return GraphAppendix{{node}, node.outputs}; }});
}

Instrument nested(Instrument outer, Instrument inner) {
  if (!outer || !inner) return outer ? std::move(outer) : std::move(inner);
  return [outer = std::move(outer), inner = std::move(inner)](NodeId id, Instrumented& written) {
    outer(id, written);
    const std::vector<AddedNode> last = std::exchange(written.after, {});
    inner(id, written);
    append(written.after, last);
  };
}

}  // namespace graft
