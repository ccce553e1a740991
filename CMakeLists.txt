cmake_minimum_required(VERSION 3.22)
project(atenfuzz VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "atenfuzz needs clang, for libFuzzer: pass -DCMAKE_CXX_COMPILER=clang++-19")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(CTest)
include(Targets)

find_package(absl REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(LibTorch REQUIRED)
find_package(LibFuzzer REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  find_library(MPFR_LIBRARY mpfr REQUIRED)
  include(GoogleTest)
endif()

include_directories(${PROJECT_SOURCE_DIR})
# The oracle says where it fuses a product with a sum; the compiler must not choose.
add_compile_options(-ffp-contract=off)
add_compile_options(-march=x86-64-v2 -fno-math-errno -Wall -Wextra -Wno-missing-field-initializers)

add_custom_target(programs)
add_subdirectory(refs)
foreach(folder case gen oracle ops torch triage engine report campaign cli)
  add_subdirectory(harness/${folder})
endforeach()
add_subdirectory(fuzz)

# The programs look for the known findings in ../share/atenfuzz.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/atenfuzz)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus/known ${PROJECT_BINARY_DIR}/share/atenfuzz/known
     SYMBOLIC)
