#include "core/io/data_files.h"

#include <unistd.h>

#include "core/base/text.h"
#include "core/io/file_type.h"
#include "core/io/model_file.h"
#include "core/io/proto_walk.h"
#include "core/io/tensor_reader.h"

namespace graft {
namespace {

/// Returns false if the file could not be read, so that it may name more.
bool addDataFiles(const Path& model, std::set<Path>& files) {
  try {
    const auto file = std::make_shared<const InputFile>(model);
    const FileType type = typeOf(file);
    if (type.kind != FileKind::Model) return true;
    // Parsing text is slow, and it seldom has external data.
    if (type.encoding != FileType::Encoding::Binary &&
        decodeText(readFile(model)).find("location") == std::string::npos)
      return true;
    wire::Reader reader = encodedModelOf(file, type);
    forEachTensor(reader, [&](wire::Range tensor) {
      if (const std::string location = dataFileOf(reader, tensor); !location.empty())
        files.insert(folderOf(model) / Path(location).lexically_normal());
    });
  } catch (const FileError&) {
    return false;
  } catch (const Error&) {
    return true;  // Nothing past the damage can be loaded.
  }
  return true;
}

}  // namespace

std::vector<Path> dataFilesOf(const Path& model) {
  std::set<Path> files;
  addDataFiles(model, files);
  return {files.begin(), files.end()};
}

DataFileUses::DataFileUses(const Path& folder, const Path& except) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator(); next.increment(error)) {
    if (std::error_code ignored; next->path().filename() != except && next->is_regular_file(ignored)) add(next->path());
  }
  if (error) isComplete_ = false;
}

void DataFileUses::add(const Path& model) {
  // A shared folder is full of other people's private files.
  const bool mayBeModel = kindByExtension(model) == FileKind::Model || ::access(model.c_str(), R_OK) == 0;
  std::set<Path> files;
  if (!addDataFiles(model, files) && mayBeModel && stampOf(model)) isComplete_ = false;
  for (const Path& file : files) named_.insert(resolved(file));
}

bool DataFileUses::isNamed(const Path& file) const {
  return named_.contains(resolved(file)) || (!isComplete_ && stampOf(file));
}

}  // namespace graft
