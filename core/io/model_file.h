// Models as files. docs/files.md tells what users may rely on.
#pragma once

#include "core/graph/model.h"
#include "core/io/destination.h"
#include "core/io/model_writer.h"

namespace graft {

/// Reads a model in any encoding, leaving weights on disk, and infers types and shapes. A broken one has `faults`.
/// Throws an Error that names the file and the cause.
Model inspectModel(const Path& path);
/// The same, but a fault is thrown too.
Model loadModel(const Path& path);
/// The same from ONNX text in memory.
Model parseModel(const std::string& text);

/// The ModelProto in a file of that type.
wire::Reader encodedModelOf(const std::shared_ptr<const InputFile>& file, const FileType& type);

/// Also throws unless the name ends as that of a format which Graft writes.
Destination modelDestination(const Path& path, const FilesInUse& inUse = {});

/// Writes `.onnx`, or ONNX text for `.onnxtxt`. Weights go to a data file if some came from one, or if the file would
/// pass 2 GB. Whenever this stops, the files on disk form either the old model or the new one, and no other model's are
/// touched. Returns the bytes written.
uint64_t saveModel(const Model& model, const Destination& destination);
uint64_t saveModel(const Model& model, const Path& path);

}  // namespace graft
