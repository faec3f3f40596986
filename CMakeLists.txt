cmake_minimum_required(VERSION 3.22)
project(cuda_transfer_lessons VERSION 1.0.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Timings mean little without optimization" FORCE)
endif()
if(NOT MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
  # Arm would fuse a multiplication with an addition, and a modelled time or a mark could then differ there.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
endif()

enable_testing()
find_package(Threads REQUIRED)
include(cmake/QuickBuild.cmake)
include(cmake/Testing.cmake)
include(cmake/Backend.cmake)

# The tools use POSIX. On Windows they build under WSL2.
if(UNIX)
  foreach(tool support trace gpusim timeline bench)
    add_subdirectory(tools/${tool})
  endforeach()
endif()

include(cmake/Lessons.cmake)
foreach(lesson 01_sync_copy 02_pinned 03_streams_breadth 04_streams_depth 05_memcpy2d 06_zero_copy 07_multi_gpu)
  add_lesson(${lesson})
endforeach()

# These use the lessons.
if(UNIX)
  add_subdirectory(common/tests)
  add_subdirectory(tools/grade)
  add_subdirectory(tools/timeline/tests/lessons)
  if(LESSONS_USE STREQUAL "sim")
    add_subdirectory(tools/gpusim/tests/lessons)
  endif()
  if(EXISTS "${PROJECT_SOURCE_DIR}/docs/tests") # the students' handout leaves them out
    add_subdirectory(docs/tests)
  endif()
endif()

include(cmake/Package.cmake)
