# The build tree has the same layout as an installed prefix: bin/gpusim-cc finds the rest in ../lib/gpusim.
set(support "${PROJECT_BINARY_DIR}/lib/gpusim")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*.h include/*.hpp include/cuda/*)
foreach(header IN LISTS headers)
  configure_file("${header}" "${support}/${header}" COPYONLY)
endforeach()

# The library functions that the linker diverts to runtime/api/c_library.cpp and to runtime/hooks/.
set(wrap_always nanosleep usleep sleep clock __assert_fail printf puts putchar clock_gettime gettimeofday
                _ZNSt6chrono3_V212steady_clock3nowEv _ZNSt6chrono3_V212system_clock3nowEv)
set(wrap_checked memcpy memmove memset memcmp fread fwrite read write pread pwrite _ZNSi4readEPcl _ZNSo5writeEPKcl
                 malloc _Znwm _Znam free realloc _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvmSt11align_val_t madvise fsync
                 calloc aligned_alloc munmap rand random srand srandom __cxa_guard_release _ZSt11_Hash_bytesPKvmm
                 _ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l
                 _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc
                 fprintf __isoc99_fscanf __isoc23_fscanf __isoc99_sscanf __isoc23_sscanf strtod strtof _ZNSolsEi _ZNSirsERi
                 _ZNSo9_M_insertIdEERSoT_ _ZNSi10_M_extractIfEERSiRT_ _ZNSi10_M_extractIdEERSiRT_
                 getrusage times poll select)
foreach(name cos sin sincos tan acos asin atan atan2 cosh sinh tanh exp exp2 expm1 log log2 log10 log1p pow sqrt
             cbrt hypot fmod erf)
  list(APPEND wrap_checked ${name} ${name}f)
endforeach()
set(wrapped ${wrap_always} ${wrap_checked})
foreach(names wrap_always wrap_checked)
  list(JOIN ${names} ",--wrap=" joined)
  set(${names} "-Wl,--wrap=${joined}")
endforeach()

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/*.cpp)
file(GLOB hook_sources CONFIGURE_DEPENDS runtime/hooks/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS runtime/kernel/*.cpp)
list(REMOVE_ITEM runtime_sources ${hook_sources} ${kernel_sources})

# What runs at each access is always fully optimized, and relies on inlining. What runs once a call needs less.
add_library(gpusim_kernels OBJECT ${kernel_sources})
build_as_one(gpusim_kernels -O2)
add_library(gpusim_calls OBJECT ${runtime_sources})
build_as_one(gpusim_calls -O1)

add_library(gpusim STATIC)
target_link_libraries(gpusim PRIVATE gpusim_kernels gpusim_calls trace_writer support_child PUBLIC Threads::Threads)
target_link_options(gpusim INTERFACE "${wrap_always}")

add_library(gpusim_hooks STATIC ${hook_sources})
build_as_one(gpusim_hooks -O2)
target_link_libraries(gpusim_hooks INTERFACE gpusim)
target_link_options(gpusim_hooks INTERFACE "${wrap_checked}")

set_target_properties(gpusim gpusim_hooks PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "$<1:${support}>")
foreach(library gpusim_kernels gpusim_calls gpusim_hooks)
  target_include_directories(${library} PRIVATE include runtime ../support/include ../trace/include)
  # g++ would copy a Range as one vector, which stalls on the two stores that have just made it.
  target_compile_options(${library} PRIVATE -fno-tree-slp-vectorize)
  # clang++ pads a frame by pushing a scratch register, which would make the stacks of an endless loop differ
  # (kernel/loops.h). A canary takes that place.
  target_compile_options(${library} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fstack-protector-all>)
endforeach()

# So that a debugger can print threadIdx.
set_source_files_properties(runtime/kernel/place.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -g)

include(toolkit/Toolkit.cmake)

set(rewriter_sources addresses assembly conversions discarded folded host_code kernels keywords launches locals
                     local_copies outline rewrite sides source spaces tokens unused)
list(TRANSFORM rewriter_sources REPLACE "^.+$" "compiler/\\0.cpp")
add_library(gpusim_rewriter STATIC ${rewriter_sources})
build_as_one(gpusim_rewriter -O2) # it reads every token of every header
target_include_directories(gpusim_rewriter PUBLIC compiler)

# A runtime that was built with sanitizers needs them in every program too.
string(REGEX MATCHALL "-fsanitize=[^ ]+" runtime_link_flags "${CMAKE_CXX_FLAGS}")
list(TRANSFORM runtime_link_flags REPLACE "^.+$" "\"\\0\"")
list(JOIN runtime_link_flags ", " runtime_link_flags)
set(compiler_is_clang false)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(compiler_is_clang true)
endif()
configure_file(compiler/config.h.in config.h @ONLY)

# Apart from the program, so that it is compiled while the runtime is.
add_library(gpusim_driver OBJECT compiler/compilation.cpp compiler/flags.cpp compiler/main.cpp compiler/options.cpp
                                 compiler/toolkit.cpp compiler/tools.cpp)
build_as_one(gpusim_driver -O1)
target_include_directories(gpusim_driver PRIVATE include ../support/include "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(gpusim-cc)
target_link_libraries(gpusim-cc PRIVATE gpusim_driver gpusim_names)
set_target_properties(gpusim-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
add_dependencies(gpusim-cc gpusim gpusim_hooks gpusim_toolkit)

install(TARGETS gpusim-cc RUNTIME DESTINATION bin)
install(TARGETS gpusim gpusim_hooks ARCHIVE DESTINATION lib/gpusim)
install(DIRECTORY include DESTINATION lib/gpusim)

# gpusim_add_executable(<target> <file.cu> [UNCHECKED]) makes an ordinary executable target, whose compile
# command runs through gpusim-cc.
function(gpusim_add_executable target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg UNCHECKED "" "")
  # A source's language is set for its whole directory, where nvcc may build the same file. Hence the stand-in.
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  set(stand_in "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.cpp")
  file(CONFIGURE OUTPUT "${stand_in}" CONTENT "#include \"@source@\"\n" @ONLY)
  add_executable(${target} "${stand_in}")

  set(driver "${PROJECT_BINARY_DIR}/bin/gpusim-cc")
  set(launcher "${driver}")
  foreach(word IN LISTS CMAKE_CXX_COMPILER_LAUNCHER) # the user's own, such as ccache
    list(APPEND launcher "--through=${word}")
  endforeach()
  if(arg_UNCHECKED)
    list(APPEND launcher --unchecked)
    target_link_libraries(${target} PRIVATE gpusim ${CMAKE_DL_LIBS})
  else()
    target_link_libraries(${target} PRIVATE gpusim_hooks ${CMAKE_DL_LIBS})
  endif()
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${launcher};--launcher"
                                             EXPORT_COMPILE_COMMANDS OFF)
  set_source_files_properties("${stand_in}" PROPERTIES OBJECT_DEPENDS "${driver}")
  add_dependencies(${target} gpusim-cc)
endfunction()

add_subdirectory(tests)
