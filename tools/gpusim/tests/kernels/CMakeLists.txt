# What goes on inside a kernel.
foreach(program kernel_races kernel_meetings kernel_faults patterns repeats long_runs)
  gpusim_add_executable(gpusim_${program} ${program}.cu)
  test_cases(${program})
endforeach()

# On the chosen back end.
foreach(program warps narrow_types device_math)
  add_compared_program(gpusim_${program} ${program}.cu)
  test_cases(${program})
endforeach()

find_program(GDB gdb)
gpusim_test(debugger "${CMAKE_COMMAND}" "-DCOMPILER=$<TARGET_FILE:gpusim-cc>" "-DGDB=${GDB}"
            "-DPROGRAM=${CMAKE_CURRENT_BINARY_DIR}/debugged" -P "${CMAKE_CURRENT_SOURCE_DIR}/debugger.cmake")
if(NOT GDB OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_tests_properties(gpusim.debugger PROPERTIES DISABLED ON)
endif()
