find_package(Qt6 REQUIRED COMPONENTS Test)

# One program for each folder; ctest runs each file's class on its own.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(graft_test_support STATIC ${support})
target_link_libraries(graft_test_support PUBLIC graft_core Qt6::Test Qt6::Widgets)
target_compile_definitions(graft_test_support PUBLIC QT_NO_KEYWORDS GRAFT_SOURCE="${PROJECT_SOURCE_DIR}")
# The time of a test goes into the engine, so its own code is compiled quickly.
target_compile_options(graft_test_support PRIVATE -O1)
target_precompile_headers(graft_test_support PRIVATE <QTest> <filesystem> <fmt/format.h>)

foreach(folder core cli ui thread)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  set_target_properties(${folder}_tests PROPERTIES AUTOMOC ON)
  target_link_libraries(${folder}_tests PRIVATE graft_test_support)
  target_compile_options(${folder}_tests PRIVATE -O1)
  target_precompile_headers(${folder}_tests REUSE_FROM graft_test_support)
  add_dependencies(${folder}_tests graft-worker)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${folder}/${name} COMMAND ${folder}_tests ${name})
    set(tests ${folder}/${name})
    file(STRINGS ${source} of_exports REGEX "^  void [A-Za-z]*[Ee]xports")
    if(of_exports)
      add_test(NAME real/${name} COMMAND ${folder}_tests ${name} --real)
      list(APPEND tests real/${name})
    endif()
    set_tests_properties(${tests} PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77
                         ENVIRONMENT "QT_QPA_PLATFORM=offscreen;GRAFT_SELF_CHECK=1")
  endforeach()
endforeach()
target_link_libraries(ui_tests PRIVATE graft_ui)
target_link_libraries(thread_tests PRIVATE graft_ui)
add_dependencies(cli_tests programs graft_library)

# ./dev test sets GRAFT_PYTHON to an interpreter that has pytest and onnxscript.
foreach(name package onnxscript_rules same_sites)
  add_test(NAME python/${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND sh -c "exec \"\${GRAFT_PYTHON:-python3}\" -B -m pytest -q -p no:cacheprovider tests/python/test_${name}.py")
  set_tests_properties(python/${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT
                       "GRAFT=$<TARGET_FILE:graft>;PYTHONPATH=${PROJECT_SOURCE_DIR}/app/python;QT_QPA_PLATFORM=offscreen")
endforeach()

get_property(layers GLOBAL PROPERTY layers)
list(JOIN layers "\n" layers)
file(CONFIGURE OUTPUT layers.txt CONTENT "${layers}\n")
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLAYERS=${CMAKE_CURRENT_BINARY_DIR}/layers.txt
         -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# A test installs this build, and builds the manual's example against it with these tools.
file(CONFIGURE OUTPUT tools.cmake CONTENT [[
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@" CACHE STRING "")
set(CMAKE_CXX_FLAGS "@CMAKE_CXX_FLAGS@ @CMAKE_CXX_FLAGS_RELEASE@" CACHE STRING "")
set(CMAKE_MAKE_PROGRAM "@CMAKE_MAKE_PROGRAM@" CACHE STRING "")
]] @ONLY)
set_source_files_properties(cli/install_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "GRAFT_CMAKE=\"${CMAKE_COMMAND}\";GRAFT_DEPENDENCIES=\"${CMAKE_BUILD_RPATH}\"")
# Only so that the linter knows its flags.
add_executable(shrink EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/example/shrink.cpp)
target_link_libraries(shrink PRIVATE graft::core)

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(operators)
target_link_libraries(core_tests PRIVATE graft_fuzz_targets graft_library ONNX::onnx ONNX::onnx_proto)
