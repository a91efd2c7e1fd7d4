# Libraries of custom operators for ONNX Runtime. They lie beside the programs, where the tests look for them.
foreach(name acme_operators crashing_operators)
  add_library(${name} MODULE ${name}.cpp)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:graft-worker>)
  foreach(folder core cli ui)
    add_dependencies(${folder}_tests ${name})
  endforeach()
endforeach()
target_include_directories(acme_operators SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
