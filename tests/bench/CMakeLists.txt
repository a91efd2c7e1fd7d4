find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(benchmarks EXCLUDE_FROM_ALL ${sources})
target_link_libraries(benchmarks PRIVATE graft_ui graft_test_support graft_allocator benchmark::benchmark)
target_include_directories(benchmarks SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
add_dependencies(benchmarks programs)
