#include "core/io/model_file.h"

#include <array>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_reader.h"
#include "core/io/onnx_text.h"
#include "core/ops/infer_model.h"

namespace graft {
namespace {

constexpr uint64_t largestProtobuf = INT32_MAX;

bool isTextPath(const Path& path) { return oneOf(extensionOf(path), {".onnxtxt", ".onnxtext"}); }

std::string startOf(const InputFile& file) {
  std::string start(std::min<uint64_t>(file.size(), 256), '\0');
  file.read(0, start.data(), start.size());
  return start;
}

/// Names the files that people most often take for an ONNX model.
void refuseOtherFormats(std::string_view start) {
  using namespace std::string_view_literals;
  static constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"version https://git-lfs", "a Git LFS pointer; fetch the model with `git lfs pull`"},
      {"PK\x03\x04", "a zip archive, such as a PyTorch checkpoint; unpack it, or export it with torch.onnx.export"},
      {"\x80\x02", "a pickle, such as a PyTorch checkpoint; export it with torch.onnx.export"},
      {"\x1f\x8b", "a gzip archive; unpack it first"},
      {"GGUF", "a GGUF file, not an ONNX model; export the original model to ONNX"},
      {"\x89HDF", "an HDF5 file, such as a Keras model; convert it to ONNX first"},
      {"\x93NUMPY", "a NumPy array, not an ONNX model; give it as data with --input"},
  });
  if (start.empty()) fail("the file is empty; download or export it again");
  for (const auto& [signature, what] : signatures) {
    if (start.starts_with(signature)) fail("it is {}", what);
  }
  const auto at = [&](size_t offset, std::string_view text) {
    return start.size() >= offset && start.substr(offset).starts_with(text);
  };
  if (at(4, "TFL3")) fail("it is a TensorFlow Lite model; convert it to ONNX first");
  if (at(4, "ORTM")) fail("it is in ONNX Runtime's own format; open the .onnx file that it was made from");
  if (at(5, "\0\0\0{"sv)) fail("it is a safetensors file, which holds weights but no graph; export the model to ONNX");
  const std::string lower =
      lowerCase(start.substr(std::min(start.find_first_not_of(" \r\n\t\xEF\xBB\xBF"), start.size())));
  if (lower.starts_with("<!doctype html") || lower.starts_with("<html")) {
    fail("it is a web page (HTML), not a model; download the raw file");
  }
}

Model decodeAndInfer(wire::Reader reader, const Path& folder) {
  Model model = decodeModel(reader, folder);
  inferModel(model);
  return model;
}

Model loadFile(const std::shared_ptr<const InputFile>& file) {
  const std::string start = startOf(*file);
  refuseOtherFormats(start);
  const Path folder = file->path().parent_path();
  const bool startsAsModel = start[0] == '\x08';  // Every writer puts ir_version first.
  if ((isTextPath(file->path()) && !startsAsModel) || start[0] == '<') {
    return decodeAndInfer(wire::Reader(encodeOnnxText(decodeText(readFile(file->path())))), folder);
  }
  try {
    return decodeAndInfer(wire::Reader(file), folder);
  } catch (const wire::Malformed& error) {
    if (startsAsModel)
      fail("the file is truncated, damaged or not a whole model: {}; download or export it again", error.what());
    fail("it is not an ONNX model: {}; Graft reads .onnx files and ONNX text", error.what());
  }
}

/// The file beside a model that takes its large tensors.
class DataFile {
 public:
  explicit DataFile(const Path& path) : file_(path) {}

  EncodeOptions options(const std::string& name) {
    return {.placeData = [this, name](const TensorPtr& tensor) -> std::optional<ExternalPlace> {
      constexpr uint64_t smallestExternal = 1024;
      if (tensor->byteSize() < smallestExternal) return std::nullopt;
      return ExternalPlace{name, offsetOf(tensor)};
    }};
  }
  OutputFile& file() { return file_; }

 private:
  uint64_t offsetOf(const TensorPtr& tensor) {
    if (const auto found = offsets_.find(tensor); found != offsets_.end()) return found->second;
    // Runtimes map large tensors, which needs them to start on a page.
    const uint64_t alignment = tensor->byteSize() >= (1U << 20U) ? 1U << 16U : 64;
    file_.write(std::string((alignment - file_.size() % alignment) % alignment, '\0'));
    const uint64_t offset = offsets_[tensor] = file_.size();
    wire::streamTensor(*tensor, [&](std::string_view piece) { file_.write(piece); });
    return offset;
  }

  OutputFile file_;
  std::unordered_map<TensorPtr, uint64_t> offsets_;
};

void emit(const wire::Writer& encoded, OutputFile& file) {
  if (encoded.size() > largestProtobuf) fail("the model passes 2 GB even without its weights");
  encoded.emit([&](std::string_view piece) { file.write(piece); });
}

void emitDurably(const wire::Writer& encoded, OutputFile& file) {
  emit(encoded, file);
  file.sync();
}

/// A model that was renamed keeps the name of its data file, which a new model under its old name must not take.
Path dataPathFor(const Model& model, const Path& path) {
  std::error_code ignored;
  const auto isSource = [&](const Path& candidate) {
    return std::ranges::any_of(
        model.files, [&](const auto& file) { return std::filesystem::equivalent(file->path(), candidate, ignored); });
  };
  Path dataPath = Path(path) += ".data";
  if (!model.files.empty() && std::filesystem::equivalent(model.files[0]->path(), path, ignored)) return dataPath;
  for (int number = 2; isSource(dataPath); ++number) dataPath = Path(path) += fmt::format(".{}.data", number);
  return dataPath;
}

void saveWithData(const Model& model, const Path& path) {
  const Path dataPath = dataPathFor(model, path);
  std::error_code error;
  const bool replacing = std::filesystem::exists(dataPath, error);
  // Finds out whether it may be replaced, while nothing has been.
  if (replacing) const OutputFile probe(dataPath);
  // Two files cannot be replaced at once. So the new data first stands under another name, with a model that refers
  // to that name; then it gets its real name too, and the real model follows.
  Path interimPath = dataPath;
  while (std::filesystem::exists(interimPath, error)) interimPath += ".new";

  DataFile data(interimPath);
  OutputFile interimModel(path);
  OutputFile finalModel(path);
  if (replacing) emitDurably(encodeModel(model, data.options(interimPath.filename().string())), interimModel);
  emitDurably(encodeModel(model, data.options(dataPath.filename().string())), finalModel);
  data.file().sync();
  data.file().commit();
  if (replacing) {
    interimModel.commit();
    std::filesystem::remove(dataPath, error);
    std::filesystem::create_hard_link(interimPath, dataPath, error);
    if (error) std::filesystem::rename(interimPath, dataPath, error);  // The file system has no links.
    if (error) fail("cannot write {}: {}", dataPath.string(), error.message());
  }
  finalModel.commit();
  if (replacing) std::filesystem::remove(interimPath, error);
}

}  // namespace

Model loadModel(const Path& path) {
  const auto file = std::make_shared<const InputFile>(path);
  try {
    Model model = loadFile(file);
    model.files.insert(model.files.begin(), file);
    return model;
  } catch (const Error& error) {
    fail("cannot open {}: {}", path.string(), error.what());
  }
}

Model parseModel(const std::string& text) { return decodeAndInfer(wire::Reader(encodeOnnxText(text)), {}); }

void checkOutputPath(const Path& path) {
  if (!isTextPath(path) && extensionOf(path) != ".onnx") {
    fail("cannot tell the format of {}: its name must end in .onnx or .onnxtxt", path.string());
  }
  if (std::error_code error; path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), error)) {
    fail("cannot write {}: the folder {} does not exist", path.string(), path.parent_path().string());
  }
}

void saveModel(const Model& model, const Path& path) {
  checkOutputPath(path);
  const wire::Writer encoded = encodeModel(model);
  if (isTextPath(path)) {
    if (encoded.size() > largestProtobuf) fail("the model is too large for ONNX text; save it as .onnx");
    writeFile(path, printOnnxText(encoded.toString()));
  } else if (model.hadExternalData || encoded.size() > largestProtobuf) {
    saveWithData(model, path);
  } else {
    OutputFile file(path);
    emitDurably(encoded, file);
    file.commit();
  }
}

void saveForRunning(const std::function<wire::Writer(EncodeOptions)>& encode, const Path& path) {
  // A runtime maps external data, where it would hold embedded data twice.
  constexpr uint64_t largestEmbedded = 64U << 20U;
  wire::Writer encoded = encode({.omitNodeNames = true});
  if (encoded.size() > largestEmbedded) {
    const Path dataPath = Path(path) += ".data";
    DataFile data(dataPath);
    encoded = encode({.placeData = data.options(dataPath.filename().string()).placeData, .omitNodeNames = true});
    data.file().commit();
  }
  OutputFile file(path);
  emit(encoded, file);
  file.commit();
}

}  // namespace graft
