#pragma once

#include "core/base/file.h"
#include "core/graph/model.h"
#include "core/io/model_writer.h"

namespace graft {

/// Reads `.onnx` or ONNX text, leaving weights on disk, and infers types and shapes.
/// Throws an Error that names the file and the cause.
Model loadModel(const Path& path);

/// The same from ONNX text in memory.
Model parseModel(const std::string& text);

/// Writes `.onnx`, or ONNX text for `.onnxtxt`. Weights go to `PATH.data` if some came from external data, or if the
/// file would pass 2 GB. Whenever this stops, the files on disk form either the old model or the new one.
void saveModel(const Model& model, const Path& path);

/// Throws unless saveModel knows the format and the folder exists, so that a long job does not fail at its end.
void checkOutputPath(const Path& path);

/// Writes what `encode` gives, for a runtime to load at once: without waiting for the disk.
void saveForRunning(const std::function<wire::Writer(EncodeOptions)>& encode, const Path& path);

}  // namespace graft
