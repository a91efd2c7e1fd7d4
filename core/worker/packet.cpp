#include "core/worker/packet.h"

namespace graft {

void Packet::writeTensor(const Tensor& tensor) {
  DataType type = tensor.element();
  Sizes sizes = tensor.sizes();
  std::vector<std::string> strings = tensor.strings();
  std::string path = tensor.file() ? tensor.file()->pathForChild().value_or(Path()).string() : "";
  uint64_t offset = tensor.fileOffset();
  uint64_t length = tensor.byteSize();
  (*this)(type, sizes, strings, path, offset, length);
  if (!path.empty()) return;
  bytes_.resize(bytes_.size() + length);
  tensor.read(0, bytes_.data() + bytes_.size() - length, length);
}

TensorPtr Packet::readTensor() {
  DataType type = DataType::Unknown;
  Sizes sizes;
  Tensor::Storage storage;
  std::string path;
  (*this)(type, sizes, storage.strings, path, storage.offset, storage.length);
  if (path.empty()) {
    std::string data(storage.length, '\0');
    passBytes(data.data(), data.size());
    return type == DataType::String ? Tensor::ofStrings(std::move(sizes), std::move(storage.strings))
                                    : Tensor::ofBytes(type, std::move(sizes), std::move(data));
  }
  std::shared_ptr<const InputFile>& file = files_[path];
  if (!file) file = std::make_shared<InputFile>(path, InputFile::HeldBy::Mapping);
  storage.file = file;
  return std::make_shared<Tensor>(type, std::move(sizes), std::move(storage), Tensor::Origin{});
}

}  // namespace graft
