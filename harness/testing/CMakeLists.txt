atenfuzz_folder(testing USES atenfuzz_report GTest::gmock)
target_compile_definitions(atenfuzz_testing PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}"
  PYTHON="${LibTorch_PYTHON}" COMPILER="${CMAKE_CXX_COMPILER}" TORCH_ROOT="${LibTorch_ROOT_DIR}")
target_compile_options(atenfuzz_testing PRIVATE -O0)
