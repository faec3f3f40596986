# cmake -DSCRATCH=<folder> -P planted_faults.cmake
#
# Shows that each check of the docs can fail: a tiny course passes them all, and each fault planted in its
# chapter is named.
cmake_minimum_required(VERSION 3.22)

set(chapter [=[
# A `tiny` lesson: one kernel

See [the source](twice.cu) and [the title](#a-tiny-lesson-one-kernel). `table[i](x)` is no link.

```cuda
const int i = threadIdx.x;
// ...
out[i] = 2 * (in[i] + 1);
```

```sh
build/01_tiny/twice
build/01_tiny/twice --refuse  # exits with 2
compute-sanitizer build/01_tiny/twice
```

```console
$ GPUSIM_DEVICES=old build/01_tiny/twice
streams on old  1.05x  ok
```

```console
$ build/01_tiny/twice 8M --work 2
streams on a real card  3.00x  ok
```
]=])

file(REMOVE_RECURSE "${SCRATCH}")
file(WRITE "${SCRATCH}/root/01_tiny/twice.cu" [=[
__global__ void twice(const float* in, float* out, int n) {
  const int i = threadIdx.x;
  if (i >= n) return;
  out[i] = 2 *
           (in[i] + 1);
}
]=])
file(WRITE "${SCRATCH}/build/01_tiny/twice" [=[#!/bin/sh
case "$*" in "" | "4K --work 2") echo "streams on $GPUSIM_DEVICES  0.98x  ok" ;; *) exit 2 ;; esac
]=])
file(CHMOD "${SCRATCH}/build/01_tiny/twice" PERMISSIONS OWNER_READ OWNER_EXECUTE)

function(run_check check text)
  file(WRITE "${SCRATCH}/root/01_tiny/README.md" "${text}")
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DROOT=${SCRATCH}/root" "-DBUILD=${SCRATCH}/build"
                          -DPAGE=01_tiny/README.md "-DSCRATCH=${SCRATCH}/copy"
                          -P "${CMAKE_CURRENT_LIST_DIR}/${check}.cmake"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
  set(status "${status}" PARENT_SCOPE)
  set(errors "${errors}" PARENT_SCOPE)
endfunction()

foreach(check quotes links commands)
  run_check(${check} "${chapter}")
  if(NOT status EQUAL 0)
    message(SEND_ERROR "${check} refuses a right chapter:\n${errors}")
  endif()
endforeach()

function(plant check right wrong complaint)
  string(REPLACE "${right}" "${wrong}" faulty "${chapter}")
  run_check(${check} "${faulty}")
  if(status EQUAL 0 OR NOT errors MATCHES "${complaint}")
    message(SEND_ERROR "${check} misses '${wrong}' in place of '${right}':\n${errors}")
  endif()
endfunction()

plant(quotes "2 * (in" "3 * (in" "README.md:5: no source has this code")
plant(quotes "const int i" "int i" "no source has this code")
plant(quotes "// ...\n" "" "no source has this code")
plant(quotes "```cuda" "```text" "no quoted code")
plant(links "(twice.cu)" "(thrice.cu)" "thrice.cu leads to no file")
plant(links "one kernel" "two kernels" "leads to no heading")
plant(links "3.00x  ok\n```" "3.00x  ok" "never closed")
plant(commands "  # exits with 2" "" "ended with 2, not 0")
plant(commands " --refuse" "" "ended with 0, not 2")
plant(commands "--work 2" "--toil 2" "ended with 2, not 0")
plant(commands "sanitizer build/01_tiny/twice" "sanitizer build/01_tiny/thrice" "there is no program")
plant(commands "1.05x" "1.40x" "out of date")
plant(commands "streams on old" "serial on old" "out of date")
file(REMOVE_RECURSE "${SCRATCH}")
