set(folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/rules/* ${folder}/samples/* ${folder}/report/*
     ${folder}/desktop/*.svg ${folder}/python/*.py ${folder}/python/graft_helper/*.py)
list(TRANSFORM embedded PREPEND ${folder}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT resources.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DFILES=${embedded}" -DOUTPUT=resources.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded_paths} VERBATIM)
set_source_files_properties(resources.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

include(batches.cmake)
include(layers.cmake)
if(GRAFT_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
set(onnx ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
set(json nlohmann_json::nlohmann_json)
set(common_headers
  <algorithm> <cmath> <filesystem> <functional> <future> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span>
  <stop_token> <string> <unordered_map> <unordered_set> <variant> <vector> <absl/container/flat_hash_map.h>
  <absl/container/flat_hash_set.h> <absl/container/inlined_vector.h> <fmt/format.h>)

add_layer(base NEEDS simdutf::simdutf)
add_layer(graph USES core/base)
add_layer(ops USES core/graph NEEDS ${onnx})
add_layer(io USES core/ops NEEDS ${onnx} miniz::miniz)
add_layer(eval USES core/io NEEDS ${CMAKE_DL_LIBS})
add_layer(worker COLD USES core/eval)
add_layer(python COLD USES core/worker NEEDS ${json})
add_layer(rules USES core/python)
add_layer(replacement USES core/rules core/eval)
add_layer(match USES core/replacement)
add_layer(rewrite USES core/match)
add_layer(edits COLD USES core/io)
add_layer(sites USES core/rewrite core/edits)
add_layer(verify USES core/sites)
add_layer(inspect COLD USES core/sites)
add_layer(layout USES core/io)
add_layer(diff USES core/io)
add_layer(run COLD USES core/verify core/inspect core/diff core/worker NEEDS ${json})
add_layer(view USES core/sites core/layout)
add_layer(authoring COLD USES core/verify core/layout)
add_layer(refute COLD USES core/authoring)
add_layer(history COLD USES core/verify core/diff NEEDS ${json})
add_layer(debug COLD USES core/history core/authoring)
add_layer(report COLD USES core/history core/refute core/run NEEDS ${json})
add_layer(project COLD USES core/debug core/report core/view core/inspect core/worker)
add_layer(service COLD USES core/project NEEDS ${json})
add_layer(session COLD USES core/project NEEDS ${json})
add_library(graft_core ALIAS graft_core_session)
# Of each inline function mold keeps the copy that is named first, which should not be a cold layer's small one.
foreach(layer match graph rewrite replacement rules ops io sites)
  target_link_options(graft_core_project INTERFACE $<TARGET_FILE:graft_core_${layer}>)
endforeach()

include(onnx_schemas.cmake)
target_sources(graft_core_base PRIVATE resources.cpp)
target_include_directories(graft_core_base PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(graft_core_base PUBLIC GRAFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(graft_core_base PUBLIC fmt::fmt Threads::Threads absl::flat_hash_map absl::flat_hash_set absl::strings)
# ONNX Runtime is loaded when it is first needed, so only its headers are needed here.
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime/core/session onnxruntime REQUIRED)
target_include_directories(graft_core_eval SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})

# What other programs link. It exports the names of its one header, and needs none of its dependencies' headers.
add_library(graft_library SHARED api/graft.cpp)
add_library(graft::core ALIAS graft_library)
set_target_properties(graft_library PROPERTIES OUTPUT_NAME graft EXPORT_NAME core VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
use_layers(graft_library core/api core/project)
# It finds graft-worker from where it lies itself, in the build as in an installation.
set_target_properties(graft_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH programs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(graft_library PRIVATE GRAFT_PROGRAMS_FROM_LIBRARY="${programs}")
target_link_options(graft_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_compile_features(graft_library INTERFACE cxx_std_17)
configure_file(api/graft.h include/graft/graft.h COPYONLY)
target_include_directories(graft_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A program has to load the C++ library that Graft was built for, which may be newer than its own compiler's.
target_link_directories(graft_library INTERFACE $<INSTALL_INTERFACE:${GRAFT_DEPENDENCY_LIBDIR}>)
