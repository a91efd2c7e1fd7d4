set(folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/rules/* ${folder}/samples/* ${folder}/report/*
     ${folder}/desktop/*.svg)
list(TRANSFORM embedded PREPEND ${folder}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT resources.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DFILES=${embedded}" -DOUTPUT=resources.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded_paths} VERBATIM)
set_source_files_properties(resources.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /core/api/)
add_library(graft_core STATIC ${sources} resources.cpp)
target_include_directories(graft_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(graft_core PUBLIC GRAFT_VERSION="${PROJECT_VERSION}")

# ONNX Runtime is loaded when it is first needed, so only its headers are needed here.
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime/core/session onnxruntime REQUIRED)
target_include_directories(graft_core SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
target_link_libraries(graft_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf absl::flat_hash_map absl::flat_hash_set absl::strings ${CMAKE_DL_LIBS}
          PkgConfig::graphviz miniz::miniz simdutf::simdutf
          nlohmann_json::nlohmann_json)
if(GRAFT_FUZZERS)
  target_compile_options(graft_core PRIVATE -fsanitize=fuzzer-no-link)
endif()
target_precompile_headers(graft_core PRIVATE
  <algorithm> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <stop_token> <string>
  <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)

# What other programs link. It exports the names of its one header, and needs none of its dependencies' headers.
add_library(graft_library SHARED api/graft.cpp)
add_library(graft::core ALIAS graft_library)
set_target_properties(graft_library PROPERTIES OUTPUT_NAME graft EXPORT_NAME core VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(graft_library PRIVATE graft_core)
target_link_options(graft_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_compile_features(graft_library INTERFACE cxx_std_17)
configure_file(api/graft.h include/graft/graft.h COPYONLY)
target_include_directories(graft_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A program has to load the C++ library that Graft was built for, which may be newer than its own compiler's.
target_link_directories(graft_library INTERFACE $<INSTALL_INTERFACE:${GRAFT_DEPENDENCY_LIBDIR}>)
