# Makes gpusim/, beside bin/ and lib/, look to a build system like a CUDA Toolkit.

set(top "${PROJECT_BINARY_DIR}/gpusim")
file(MAKE_DIRECTORY "${top}/bin")
file(CREATE_LINK ../../bin/gpusim-cc "${top}/bin/nvcc" SYMBOLIC)
file(CREATE_LINK ../lib/gpusim/include "${top}/include" SYMBOLIC)
file(CREATE_LINK ../lib/gpusim "${top}/lib64" SYMBOLIC)
install(DIRECTORY "${top}" DESTINATION .)

function(toolkit_file name text)
  file(CONFIGURE OUTPUT "${support}/${name}" CONTENT "${text}" @ONLY)
  cmake_path(GET name PARENT_PATH folder)
  install(FILES "${support}/${name}" DESTINATION "lib/gpusim/${folder}")
endfunction()

foreach(header builtin_types common_functions cuda_device_runtime_api cuda_runtime_api device_atomic_functions
               device_double_functions device_functions device_launch_parameters device_types driver_functions
               driver_types host_defines math_functions sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics
               sm_32_atomic_functions sm_32_intrinsics sm_35_atomic_functions sm_35_intrinsics
               sm_60_atomic_functions sm_61_intrinsics vector_functions vector_types)
  toolkit_file(include/${header}.h "#include \"cuda_runtime.h\"\n")
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/HeaderForC.cmake")
header_for_c(api_for_c)
toolkit_file(include/gpusim/api_for_c.h "${api_for_c}")

# gpusim-cc knows all such headers from cuda_names.txt. These are the usual ones, for the plain compiler. The
# second line stops it before each of their names is called a slip.
set(thrust copy count device_ptr device_vector execution_policy fill functional host_vector reduce scan sequence sort
           transform)
list(TRANSFORM thrust PREPEND thrust/)
set(other_headers cublas cublas_v2 cublasLt cublasXt cuComplex cuda_gl_interop cudnn cufft cufftXt cupti curand
                  curand_kernel cusolverDn cusolverSp cusparse cusparse_v2 mma nccl npp nppi nvjpeg nvml nvrtc ${thrust})
list(TRANSFORM other_headers APPEND .h)
foreach(header IN LISTS other_headers ITEMS cub/cub.cuh cuda/atomic)
  toolkit_file(include/${header} "#error \"the header <${header}> is not simulated\"\n#include <not simulated>\n")
endforeach()

# Build files name these whether or not a program uses them. A use is refused where its header is included.
set(other_libraries cuda cudadevrt culibos nvToolsExt cublas cublasLt cufft curand cusolver cusparse nvrtc)
foreach(library IN LISTS other_libraries)
  toolkit_file(lib${library}.a "!<arch>\n")
endforeach()

# For a link by the C++ compiler, which has no --wrap options, libcudart is a linker script that does their work.
# Its symbols are hidden, so the dynamic linker still finds the originals.
set(script "EXTERN(")
set(diversions "")
set(originals "")
foreach(name IN LISTS wrapped)
  string(APPEND script " __wrap_${name}")
  string(APPEND diversions "PROVIDE_HIDDEN(${name} = __wrap_${name});\n")
  string(APPEND originals "GPUSIM_ORIGINAL(${name})\n")
endforeach()
string(APPEND script " gpusim_only_in_a_program)\nGROUP(libgpusim_originals.a libgpusim_hooks.a libgpusim.a -lstdc++ -lm)\n${diversions}")
toolkit_file(libcudart.so "${script}")
toolkit_file(libcudart_static.a "${script}")

file(CONFIGURE OUTPUT wrapped.inc CONTENT "${originals}")
add_library(gpusim_originals STATIC toolkit/originals.cpp)
target_include_directories(gpusim_originals PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# It runs before all else, and dlsym must see that the program is its caller.
target_compile_options(gpusim_originals PRIVATE -fPIC -fno-plt -fno-sanitize=all -fno-optimize-sibling-calls)
set_target_properties(gpusim_originals PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "$<1:${support}>")
install(TARGETS gpusim_originals ARCHIVE DESTINATION lib/gpusim)

configure_file(toolkit/cuda_names.txt "${support}/cuda_names.txt" COPYONLY)
install(FILES toolkit/cuda_names.txt DESTINATION lib/gpusim)

add_library(gpusim_names STATIC compiler/unsimulated.cpp)
target_compile_options(gpusim_names PRIVATE -O1)
target_include_directories(gpusim_names PRIVATE ../support/include)
target_link_libraries(gpusim_names INTERFACE gpusim_rewriter support)
add_executable(gpusim_write_unsimulated toolkit/write_unsimulated.cpp)
target_link_libraries(gpusim_write_unsimulated PRIVATE gpusim_names)
set(unsimulated "${support}/include/gpusim/unsimulated.h")
add_custom_command(OUTPUT "${unsimulated}" COMMAND gpusim_write_unsimulated "${support}" "${unsimulated}"
                   DEPENDS gpusim_write_unsimulated toolkit/cuda_names.txt ${headers})
install(FILES "${unsimulated}" DESTINATION lib/gpusim/include/gpusim)

add_custom_target(gpusim_toolkit DEPENDS "${unsimulated}")
add_dependencies(gpusim_toolkit gpusim_originals)
