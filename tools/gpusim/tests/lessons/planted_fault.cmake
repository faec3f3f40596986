# Plants a fault in one of LESSON's programs, by a substitution in its real source, and sees the program fail.

cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../script.cmake")

function(plant file right wrong symptom)
  if(NOT file MATCHES "^${LESSON}")
    return()
  endif()
  file(READ "${ROOT}/${file}" text)
  string(REPLACE "${right}" "${wrong}" faulty "${text}")
  if(faulty STREQUAL text)
    message(FATAL_ERROR "${file} no longer has '${right}'. Choose another fault in ${CMAKE_CURRENT_LIST_FILE}.")
  endif()
  file(WRITE "${WORK}/${file}" "${faulty}")
  cmake_path(GET file PARENT_PATH folder)
  run("${CC}" -I "${ROOT}/${folder}" "${WORK}/${file}" -o "${WORK}/${folder}/program")
  expect(0)
  run("${WORK}/${folder}/program" 20011)
  expect(1 "${symptom}")
endfunction()

plant(01_sync_copy/minimal.cu "(n + threads - 1) / threads" "n / threads" "FAIL")
plant(02_pinned/minimal.cu "CUDA_CHECK(cudaEventSynchronize(stop));" "" "FAIL")
plant(03_streams_breadth/minimal.cu "host_in + first," "host_in," "FAIL")
plant(04_streams_depth/minimal.cu "CUDA_CHECK(cudaDeviceSynchronize());" "" "gpusim: race: the host at ")
plant(05_memcpy2d/minimal.cu "y * pitch" "y * width * sizeof(float)" "FAIL")
plant(06_zero_copy/minimal.cu "CUDA_CHECK(cudaDeviceSynchronize());" "" "gpusim: race: the host at ")
plant(07_multi_gpu/minimal.cu "CUDA_CHECK(cudaSetDevice(gpu));\n" "\n" "gpusim: wrong-device: ")

plant(01_sync_copy/cosine.cu "host_in.data(), bytes," "host_in.data(), bytes - sizeof(float)," "1 of 20011 elements are wrong")
plant(02_pinned/async_copy.cu "CUDA_CHECK(cudaEventSynchronize(stop));" "" "cudaErrorNotReady")
plant(03_streams_breadth/breadth_first.cu "CUDA_CHECK(cudaStreamSynchronize(stream));" "(void)stream;"
      "gpusim: race: the host at ")
plant(04_streams_depth/event_pipeline.cu "CUDA_CHECK(cudaStreamWaitEvent(engines.upload, slot.downloaded));" ""
      "gpusim: race: cudaMemcpyAsync .at event_pipeline.cu:")
plant(05_memcpy2d/pitched_image.cu "area.width * sizeof(float)," "area.width," "elements are wrong")
plant(06_zero_copy/buffer_handoff.cu "CUDA_CHECK(cudaEventSynchronize(buffer.done));" ""
      "gpusim: race: a host copy at buffer_handoff.cu:")
plant(07_multi_gpu/split_work.cu "CUDA_CHECK(cudaSetDevice(worker.device));" "" "gpusim: wrong-device: ")
