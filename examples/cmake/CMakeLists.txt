# Builds kernels for three GPUs, and again only when a source or one of its headers changes.
#
#   cmake -S examples/cmake -B build -G Ninja && cmake --build build

cmake_minimum_required(VERSION 3.20)
project(kernels NONE)

find_program(XEBEC xebec REQUIRED)

# Makes NAME.GPU.zebin from sources that are linked together.
function(add_gpu_binary name gpu)
    set(binary ${CMAKE_CURRENT_BINARY_DIR}/${name}.${gpu}.zebin)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
    add_custom_command(
        OUTPUT ${binary}
        COMMAND ${XEBEC} build ${sources} --target ${gpu} -o ${binary} --depfile ${binary}.d
        DEPENDS ${sources} ${XEBEC}
        DEPFILE ${binary}.d
        COMMENT "Building ${name} for ${gpu}"
        VERBATIM)
    add_custom_target(${name}_${gpu} ALL DEPENDS ${binary})
endfunction()

foreach(gpu dg2 tgl pvc)
    add_gpu_binary(scale ${gpu} scale.cl)
endforeach()
