// All bytes are written and synced without a name first. Only then is the folder locked, and are names chosen and
// given.
#include <unistd.h>

#include "core/base/algorithm.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/data_files.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/save_lock.h"
#include "core/io/weight_file.h"

namespace graft {
namespace {

constexpr uint64_t largestProtobuf = INT32_MAX;

bool isTextPath(const Path& path) { return oneOf(extensionOf(path), {".onnxtxt", ".onnxtext"}); }

void emitDurably(const wire::Writer& encoded, OutputFile& file) {
  if (encoded.size() > largestProtobuf) fail("the model passes 2 GB even without its weights");
  encoded.emit([&](std::string_view piece) { file.write(piece); });
  file.sync();
}

/// The data files of the model that stands at `path` now, as far as a save over it may give them up: those that lie
/// directly beside it, are not models themselves, and are neither read-only nor needed by the model being saved.
std::vector<SaveLock::DataFile> dataFilesToGiveUp(const Model& model, const Path& path) {
  std::vector<Path> needed;
  const Path input = model.files.empty() ? path : model.files[0]->path();
  if (!contains(std::array{withFolderResolved(input), resolved(input)}, withFolderResolved(path)))
    needed = mapped(model.files, [](const auto& file) { return resolved(file->path()); });
  std::ranges::sort(needed);
  std::vector<SaveLock::DataFile> files;
  for (const Path& file : dataFilesOf(path)) {
    const FileType type = typeOfFile(file);
    if (std::error_code ignored;
        folderOf(file) != folderOf(path) || !std::filesystem::is_regular_file(file, ignored) ||
        (type.kind == FileKind::Model && !type.isDamaged && type.encoding == FileType::Encoding::Binary) ||
        std::ranges::binary_search(needed, resolved(file)))
      continue;
    if (std::error_code ignored; std::filesystem::is_symlink(file, ignored) || ::access(file.c_str(), W_OK) == 0)
      files.emplace_back(file.filename(), *stampOf(file));
  }
  return files;
}

/// `OUT.data`, `OUT.2.data` and so on: the first that `fits`.
Path firstDataPath(const Path& path, const std::function<bool(const Path&)>& fits) {
  // The model holds this name in a field that must be UTF-8.
  std::string name = path.filename().string();
  if (printable(name) != name) std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~'; }, '_');
  Path candidate = path.parent_path() / (name + ".data");
  for (int number = 2; !fits(candidate); ++number)
    candidate = path.parent_path() / fmt::format("{}.{}.data", name, number);
  return candidate;
}

uint64_t saveAlone(const Model& model, const Destination& destination, const wire::Writer& bytes) {
  OutputFile file(destination.path());
  emitDurably(bytes, file);
  SaveLock lock(destination.path());
  destination.check();
  lock.mayOrphan(dataFilesToGiveUp(model, destination.path()));
  file.commit();
  return file.size();
}

uint64_t saveWithData(const Model& model, const Destination& destination) {
  const Path& path = destination.path();
  WeightFile data(path);
  const auto encodeNaming = [&](const Path& file) {
    return encodeModel(model, data.options(file.filename().string()));
  };
  if (const wire::Writer encoded = encodeNaming(path); data.file().size() == 0)
    return saveAlone(model, destination, encoded);
  data.file().sync();

  SaveLock lock(path);
  destination.check();
  const DataFileUses others(folderOf(path), path.filename());
  std::vector<SaveLock::DataFile> old = dataFilesToGiveUp(model, path);
  const auto isFree = [&](const Path& file) {
    std::error_code ignored;
    return !std::filesystem::exists(std::filesystem::symlink_status(file, ignored)) && !others.isNamed(file);
  };
  const auto isOld = [&](const Path& file) {
    return std::ranges::find(old, file.filename(), &SaveLock::DataFile::name) != old.end() && !others.isNamed(file);
  };
  // Two files cannot be replaced at once. So the new data first stands under a free name, with a model that refers to
  // that; then it takes the old data's name too, and a model that refers to this one follows.
  const Path first = firstDataPath(path, isFree);
  const Path last = firstDataPath(path, [&](const Path& file) { return file == first || isOld(file); });
  OutputFile firstModel(path);
  OutputFile lastModel(path);
  emitDurably(encodeNaming(first), firstModel);
  if (last != first) emitDurably(encodeNaming(last), lastModel);
  for (const Path& file : {first, last}) old.emplace_back(file.filename(), data.file().stamp());
  lock.mayOrphan(old);
  data.file().commitAs(first);
  firstModel.commit();
  if (last == first || !data.file().prepareCommit()) return firstModel.size() + data.file().size();
  data.file().commitAs(last);
  lastModel.commit();
  return lastModel.size() + data.file().size();
}

}  // namespace

Destination modelDestination(const Path& path, const FilesInUse& inUse) {
  if (!isTextPath(path) && extensionOf(path) != ".onnx")
    fail("cannot tell the format of {}: its name must end in .onnx or .onnxtxt", path.string());
  return {path, FileKind::Model, inUse};
}

uint64_t saveModel(const Model& model, const Destination& destination) {
  requireWhole(model);
  removeLeftovers(folderOf(destination.path()));
  const wire::Writer encoded = encodeModel(model);
  const bool isTooLarge = encoded.size() > largestProtobuf;
  if (!isTextPath(destination.path()))
    return model.hadExternalData || isTooLarge ? saveWithData(model, destination)
                                               : saveAlone(model, destination, encoded);
  if (isTooLarge) fail("the model is too large for ONNX text; save it as .onnx");
  wire::Writer text;
  text.raw(printOnnxText(encoded.toString()));
  return saveAlone(model, destination, text);
}

uint64_t saveModel(const Model& model, const Path& path) {
  return saveModel(model, modelDestination(path, filesOf(model)));
}

}  // namespace graft
