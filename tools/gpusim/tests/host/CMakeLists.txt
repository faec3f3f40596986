# On the chosen back end. Another process on a GPU can hold up a call, which would look like a wait.
add_compared_program(gpusim_replies replies.cu)
test_cases(replies JUDGED_BY_PASS copies_that_leave_their_memory PROPERTIES RUN_SERIAL ${on_gpu})
add_compared_program(gpusim_graph_calls graph_calls.cu)
test_cases(graph_calls JUDGED_BY_PASS calls_that_break_a_capture)
foreach(program by_address memory_calls)
  add_compared_program(gpusim_${program} ${program}.cu)
  test_cases(${program} PROPERTIES RUN_SERIAL ${on_gpu})
endforeach()

# On the simulator, whichever back end the lessons use.
foreach(program waits ignored values graph_mistakes memory_mistakes managed prices)
  gpusim_add_executable(gpusim_${program} ${program}.cu)
  test_cases(${program})
endforeach()
