#include "core/io/arrays.h"

#define MINIZ_NO_ZLIB_COMPATIBLE_NAMES
#include <miniz/miniz.h>

#include <array>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/npy.h"
#include "core/io/tensor_reader.h"

namespace graft {
namespace {

std::vector<StoredArray> decodeNpz(std::string_view bytes) {
  mz_zip_archive zip{};
  const auto refuse = [&] {
    fail("it is not a whole .npz file: {}", mz_zip_get_error_string(mz_zip_get_last_error(&zip)));
  };
  if (mz_zip_reader_init_mem(&zip, bytes.data(), bytes.size(), 0) == 0) refuse();
  const std::unique_ptr<mz_zip_archive, decltype(&mz_zip_reader_end)> closer(&zip, mz_zip_reader_end);
  std::vector<StoredArray> arrays;
  uint64_t total = 0;
  for (mz_uint i = 0; i < mz_zip_reader_get_num_files(&zip); ++i) {
    mz_zip_archive_file_stat entry{};
    if (mz_zip_reader_file_stat(&zip, i, &entry) == 0) refuse();
    const std::string_view name = entry.m_filename;
    if (!name.ends_with(".npy"))
      fail("it is a zip archive, but `{}` in it is no NumPy array; write it with numpy.savez", name);
    constexpr uint64_t largest = uint64_t{8} << 30U;
    if (entry.m_uncomp_size > largest - total) fail("it unpacks to more than {}", byteSize(largest));
    total += entry.m_uncomp_size;
    std::string array(entry.m_uncomp_size, '\0');
    if (mz_zip_reader_extract_to_mem(&zip, i, array.data(), array.size(), 0) == 0) refuse();
    StoredArray& stored = arrays.emplace_back(std::string(name.substr(0, name.size() - 4)), decodeNpy(array));
    // What numpy.savez calls the arrays that it is given without a name.
    if (name.starts_with("arr_")) stored.position = parseInteger(stored.name.substr(4));
  }
  return arrays;
}

StoredArray decodeTensorProto(std::string bytes, const Path& path) {
  wire::Reader reader(std::move(bytes));
  TensorReader tensors(reader, path.parent_path());
  TensorPtr tensor;
  try {
    tensor = tensors.read(reader.all());
  } catch (const wire::Malformed&) {  // NOLINT(bugprone-empty-catch): it is refused below.
  }
  if (!tensor || tensor->element() == DataType::Unknown) fail("it is not a .npy file, an .npz file or a TensorProto");
  if (!tensor->hasData()) fail("{}", tensors.faults()[0].first.message);
  StoredArray array{tensor->origin().name, tensor};
  if (const std::string stem = path.stem().string(); stem.starts_with("input_"))
    array.position = parseInteger(stem.substr(6));
  return array;
}

std::vector<StoredArray> loadNamedArrays(const Path& folder) {
  std::vector<StoredArray> arrays;
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    if (extensionOf(file) == ".npy" && std::filesystem::is_regular_file(file))
      arrays.push_back({file.stem().string(), loadArrays(file).at(0).tensor});
  }
  std::ranges::sort(arrays, {}, &StoredArray::name);
  return arrays;
}

}  // namespace

std::string fileStemFor(const std::string& name) {
  constexpr size_t longest = 200;
  std::string stem = printable(name);
  // It is cut between two characters.
  size_t end = std::min(stem.size(), longest);
  while ((static_cast<uint8_t>(stem[end]) & 0xC0U) == 0x80) --end;
  stem.resize(end);
  std::ranges::replace(stem, '/', '_');
  return stem;
}

std::vector<StoredArray> loadArrays(const Path& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    std::vector<StoredArray> arrays;
    for (Path file; stampOf(file = path / fmt::format("input_{}.pb", arrays.size()));)
      arrays.push_back(loadArrays(file).at(0));
    if (arrays.empty()) arrays = loadNamedArrays(path);
    if (arrays.empty()) fail("{} is a folder, and has no input_0.pb and no .npy file", path.string());
    return arrays;
  }
  std::string bytes = readFile(path);
  try {
    if (bytes.starts_with("PK")) return decodeNpz(bytes);
    if (bytes.starts_with("\x93NUMPY")) return {{.tensor = decodeNpy(bytes)}};
    return {decodeTensorProto(std::move(bytes), path)};
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

std::vector<std::string> saveArrays(const std::vector<StoredArray>& arrays, const Path& folder,
                                    const FilesInUse& inUse) {
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error)
    throw FileError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  std::vector<std::string> names;
  std::vector<Destination> destinations;
  for (const StoredArray& array : arrays) {
    std::string stem = fileStemFor(array.name);
    while (contains(names, stem + ".npy")) stem += '_';
    const Path file = folder / names.emplace_back(stem + ".npy");
    for (const UsedFile& used : inUse) {
      // A folder of inputs is read whole, so it must not gain a file either.
      if (used.kind == FileKind::InputData &&
          contains(std::array{resolved(file), resolved(folder)}, resolved(used.path)))
        fail("writing {} would change the input data {}; choose another folder", file.string(), used.path.string());
    }
    destinations.emplace_back(file, FileKind::InputData, inUse);
  }
  for (size_t i = 0; i < arrays.size(); ++i) destinations[i].write(encodeNpy(*arrays[i].tensor));
  return names;
}

}  // namespace graft
