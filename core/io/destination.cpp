#include "core/io/destination.h"

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/graph/model.h"
#include "core/io/data_files.h"

namespace graft {

FilesInUse filesOf(const Model& model) {
  FilesInUse files;
  for (const auto& file : model.files)
    files.emplace_back(file->path(), files.empty() ? FileKind::Model : FileKind::ModelData);
  return files;
}

Destination::Destination(Path path, FileKind kind, const FilesInUse& inUse) : path_(std::move(path)), kind_(kind) {
  const Path real = resolved(path_);
  for (const UsedFile& used : inUse) {
    if (used.path.empty() || resolved(used.path) != real) continue;
    if (used.kind != kind)
      fail("cannot write {} to {}: that file is in use as {}", nameOf(kind), path_.string(), nameOf(used.kind));
    isInUse_ = true;
  }
  check();
  if (const FileKind promised = kindByExtension(path_); promised != FileKind::Unknown && promised != kind)
    fail("cannot write {} to {}: that is a name for {}", nameOf(kind), path_.string(), nameOf(promised));
}

void Destination::check() const {
  if (std::error_code ignored; !std::filesystem::is_directory(folderOf(path_), ignored))
    fail("cannot write {}: the folder {} does not exist", path_.string(), folderOf(path_).string());
  checkWritable(path_);
  if (!stampOf(path_)) return;
  FileType old = typeOfFile(path_);
  if (old.isDamaged && DataFileUses(folderOf(path_)).isNamed(path_)) old = {FileKind::ModelData};
  if (old.kind == kind_ || old.kind == FileKind::Placeholder || (isInUse_ && old.kind == FileKind::Unknown)) return;
  fail("cannot write {} to {}: that would replace {}; choose another name, or remove it first", nameOf(kind_),
       path_.string(), nameOf(old.kind));
}

void Destination::write(std::string_view bytes) const {
  check();
  writeFile(path_, bytes);
}

}  // namespace graft
