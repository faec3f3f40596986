# For tests that are CMake scripts.

# run(<command>...) sets `status`, and `printed` to both output streams. No lesson takes near the time limit.
function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE printed ERROR_VARIABLE printed TIMEOUT 120)
  list(JOIN ARGN " " command)
  foreach(result status printed command)
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# expect(<status> <pattern>...) judges the last run. The status is a pattern too.
function(expect wanted)
  set(settings "GPUSIM_DEVICES=$ENV{GPUSIM_DEVICES} GPUSIM_FAIL_CALL=$ENV{GPUSIM_FAIL_CALL}")
  if(NOT status MATCHES "^(${wanted})$")
    message(SEND_ERROR "${settings} ${command}\nended with '${status}', not ${wanted}:\n${printed}")
  endif()
  foreach(pattern IN LISTS ARGN)
    if(NOT printed MATCHES "${pattern}")
      message(SEND_ERROR "${settings} ${command}\ndid not print '${pattern}':\n${printed}")
    endif()
  endforeach()
endfunction()
