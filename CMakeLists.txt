cmake_minimum_required(VERSION 3.20...4.0)
project(s2learn LANGUAGES CXX)

option(S2LEARN_PYTHON "Build the Python module" ON)
option(S2LEARN_TESTS "Build the C++ tests" OFF)
set(S2LEARN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Eigen3 REQUIRED CONFIG PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

if(MSVC)
  add_compile_options(/utf-8 /bigobj /wd4068) # that warning is for the other compilers' pragmas
else()
  add_compile_options(-Wall -Wextra -fopenmp-simd -fno-math-errno -fno-trapping-math)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It would merge the rounds of the sparse product's loop, and then fail to vectorise it.
  set_source_files_properties(cpp/src/common/kernels.cpp PROPERTIES COMPILE_OPTIONS
                              -fno-loop-unroll-and-jam)
endif()
if(S2LEARN_SANITIZE)
  add_compile_options(-fsanitize=${S2LEARN_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${S2LEARN_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
add_library(s2learn STATIC ${core_sources})
target_include_directories(s2learn PUBLIC cpp/include)
target_link_libraries(s2learn PUBLIC Eigen3::Eigen Threads::Threads)
# The kernels run twice as fast on columns that begin at a cache line.
target_compile_definitions(s2learn PUBLIC EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)

if(S2LEARN_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 REQUIRED CONFIG)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE s2learn)
  install(TARGETS _core DESTINATION s2learn)
endif()

if(S2LEARN_TESTS)
  enable_testing()
  find_package(doctest REQUIRED CONFIG)
  include(${doctest_DIR}/doctest.cmake)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS cpp/tests/*.cpp)
  add_executable(core_tests ${test_sources})
  target_link_libraries(core_tests PRIVATE s2learn doctest::doctest)
  if(S2LEARN_SANITIZE) # not otherwise, since clang-tidy cannot read another compiler's
    target_precompile_headers(s2learn PRIVATE <Eigen/Core>)
    target_precompile_headers(core_tests PRIVATE <Eigen/Core>)
  endif()
  doctest_discover_tests(core_tests)
endif()
