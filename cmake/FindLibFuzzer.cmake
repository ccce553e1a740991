# LibFuzzer::NoMain is the compiler's libFuzzer, for a program that has its own main().
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
                OUTPUT_VARIABLE runtime_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
                OUTPUT_VARIABLE resource_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LibFuzzer_LIBRARY
             NAMES clang_rt.fuzzer_no_main clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}
             HINTS ${runtime_dir} ${resource_dir}/lib/linux)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibFuzzer REQUIRED_VARS LibFuzzer_LIBRARY
                                  REASON_FAILURE_MESSAGE "Install libclang-rt-19-dev.")
add_library(LibFuzzer::NoMain STATIC IMPORTED)
set_target_properties(LibFuzzer::NoMain PROPERTIES IMPORTED_LOCATION ${LibFuzzer_LIBRARY})
