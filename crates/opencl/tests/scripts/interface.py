"""The platform as an application sees it, through the loader. The argument names the class of tests to run."""

import ctypes
import platform
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyopencl as cl
from pyopencl import mem_flags, status_code

device = cl.get_platforms()[0].get_devices()[0]
context = cl.Context([device])
ADD = "kernel void add(global int *p, int n) {\n  p[get_global_id(0)] += n;\n}"


def buffer(values):
    return cl.Buffer(context, mem_flags.COPY_HOST_PTR, hostbuf=np.array(values, np.int32))


def build(source, options=""):
    return cl.Program(context, source).build(options)


class Case(unittest.TestCase):
    def setUp(self):
        self.queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)

    def read(self, memory):
        values = np.empty(memory.size // 4, np.int32)
        cl.enqueue_copy(self.queue, values, memory)
        return values.tolist()

    @contextmanager
    def refused(self, code):
        with self.assertRaises(cl.Error) as caught:
            yield
        self.assertEqual(caught.exception.code, code)


class Events(Case):
    def test_a_user_event_holds_a_command_back(self):
        gate, memory, called = cl.UserEvent(context), buffer([1, 2]), threading.Event()
        event = cl.enqueue_fill_buffer(self.queue, memory, np.int32(7), 4, 4, wait_for=[gate])
        event.set_callback(cl.command_execution_status.COMPLETE, lambda status: status == 0 and called.set())
        with self.refused(status_code.PROFILING_INFO_NOT_AVAILABLE):
            event.profile.end
        gate.set_status(0)
        self.assertEqual(self.read(memory), [1, 7])
        self.assertTrue(called.wait(60))
        times = [event.profile.queued, event.profile.submit, event.profile.start, event.profile.end]
        self.assertEqual(times, sorted(times))
        with self.refused(status_code.INVALID_OPERATION):
            gate.set_status(0)

    def test_a_failed_user_event_cancels_a_command(self):
        gate, memory = cl.UserEvent(context), buffer([1])
        event = cl.enqueue_fill_buffer(self.queue, memory, np.int32(7), 0, 4, wait_for=[gate])
        gate.set_status(-1)
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            event.wait()
        self.assertEqual(self.read(memory), [1])

    def test_threads_share_a_context(self):
        program = build(ADD)

        def work(step):
            queue, kernel = cl.CommandQueue(context), cl.Kernel(program, "add")
            for _ in range(20):
                memory = buffer([1] * 64)
                kernel(queue, (64,), None, memory, np.int32(step))
            queue.finish()
            return self.read(memory)

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(4))), [[1 + step] * 64 for step in range(4)])

    def test_a_stale_or_mistyped_handle_is_an_error(self):
        loader, memory = ctypes.CDLL("libOpenCL.so.1"), buffer([1])
        handle = ctypes.c_void_p(memory.int_ptr)
        self.assertEqual(loader.clRetainKernel(handle), status_code.INVALID_KERNEL)
        memory.release()
        self.assertEqual(loader.clRetainMemObject(handle), status_code.INVALID_MEM_OBJECT)


class Faults(Case):
    def test_a_fault_fails_its_event(self):
        memory = buffer([0] * 5)
        event = build(ADD).add(self.queue, (6,), None, memory, np.int32(1))
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            event.wait()
        self.assertEqual(event.command_execution_status, status_code.OUT_OF_RESOURCES)
        self.queue.finish()

    def test_an_unseen_fault_fails_the_next_wait_once(self):
        memory = buffer([0] * 5)
        build(ADD).add(self.queue, (6,), None, memory, np.int32(1))
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            self.read(memory)
        self.queue.finish()


class Overreads(Case):
    def last_of(self, count, options=""):
        source = "kernel void last(global int *p, global int *q) {\n  *q = p[get_global_id(0)];\n}"
        kernel, memories = build(source, options).last, (buffer([0] * 5), buffer([0]))
        for _ in range(2):
            kernel(self.queue, (count,), (1,), *memories).wait()

    def test_a_load_goes_on_up_to_the_alignment(self):
        for options in "", "-cl-intel-greater-than-4GB-buffer-required":
            self.last_of(32, options)
            with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
                self.last_of(33, options)


class Strictness(Case):
    def test_a_load_stops_at_the_end(self):
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            Overreads.last_of(self, 6)


class Padding(Case):
    def test_local_memory_is_padded_too(self):
        kernel = build("kernel void k(volatile local int *p) { p[get_local_id(0)] = 1; }").k
        kernel(self.queue, (2,), (2,), cl.LocalMemory(4)).wait()
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            kernel(self.queue, (3,), (3,), cl.LocalMemory(4)).wait()

    def test_four_bytes_allow_one_more_item(self):
        kernel, memory = build(ADD).add, buffer([0] * 5)
        kernel(self.queue, (6,), None, memory, np.int32(1))
        self.assertEqual(self.read(memory), [1] * 5)
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            kernel(self.queue, (7,), None, memory, np.int32(1)).wait()


class Buffers(Case):
    def test_a_sub_buffer_shares_its_parent(self):
        whole = buffer(range(40))
        part = whole.get_sub_region(128, 8)
        build(ADD).add(self.queue, (2,), None, part, np.int32(100))
        self.assertEqual(self.read(whole)[31:35], [31, 132, 133, 34])
        with self.refused(status_code.MISALIGNED_SUB_BUFFER_OFFSET):
            whole.get_sub_region(4, 8)
        with self.refused(status_code.MEM_COPY_OVERLAP):
            cl.enqueue_copy(self.queue, part, whole, byte_count=8, src_offset=124)

    def test_interleaved_rectangles_do_not_overlap(self):
        memory = buffer(range(8))
        shape = dict(src_origin=(0, 0), region=(8, 2), src_pitches=(16,), dst_pitches=(16,))
        cl.enqueue_copy(self.queue, memory, memory, dst_origin=(8, 0), **shape)
        self.assertEqual(self.read(memory), [0, 1, 0, 1, 4, 5, 4, 5])
        with self.refused(status_code.MEM_COPY_OVERLAP):
            cl.enqueue_copy(self.queue, memory, memory, dst_origin=(4, 0), **shape)

    def test_a_mapping_is_written_back(self):
        host = np.arange(4, dtype=np.int32)
        for flags in mem_flags.COPY_HOST_PTR, mem_flags.USE_HOST_PTR:
            memory = cl.Buffer(context, flags, hostbuf=host)
            view, _ = cl.enqueue_map_buffer(self.queue, memory, cl.map_flags.READ | cl.map_flags.WRITE, 4, 2, np.int32)
            view *= 10
            view.base.release(self.queue)
            self.assertEqual(self.read(memory), [0, 10, 20, 3])


class Images(Case):
    FORMAT = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)

    def test_regions_are_filled_copied_and_read(self):
        texels = np.arange(12, dtype=np.float32).reshape(3, 4)
        image = cl.Image(context, mem_flags.COPY_HOST_PTR, self.FORMAT, (3, 3), (16,), texels)
        cl.enqueue_fill_image(self.queue, image, np.array([-1, 0, 0, 0], np.float32), (1, 1), (2, 1))
        cl.enqueue_copy(self.queue, image, image, src_origin=(0, 0), dest_origin=(1, 2), region=(2, 1))
        result = np.empty((3, 3), np.float32)
        cl.enqueue_copy(self.queue, result, image, origin=(0, 0), region=(3, 3))
        self.assertEqual(result.tolist(), [[0, 1, 2], [4, -1, -1], [8, 0, 1]])
        with self.refused(status_code.INVALID_VALUE):
            cl.enqueue_copy(self.queue, result, image, origin=(1, 0), region=(3, 1))

    def test_a_sampler_filters(self):
        source = """kernel void k(read_only image2d_t image, sampler_t sampler, global int *p) {
            *p = read_imagef(image, sampler, (float2)(1.0f, 0.5f)).x; }"""
        image = cl.Image(context, mem_flags.COPY_HOST_PTR, self.FORMAT, (2, 1), None, np.array([10, 30], np.float32))
        sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.LINEAR)
        memory = buffer([0])
        build(source).k(self.queue, (1,), None, image, sampler, memory)
        self.assertEqual(self.read(memory), [20])


class Printing(Case):
    def test_printf(self):
        build('kernel void k(int n) { printf("got %03d\\n", n); }').k(self.queue, (1,), None, np.int32(7)).wait()

    def test_printf_before_a_fault(self):
        kernel = build('kernel void k(global int *p) { printf("before the fault\\n"); p[99] = 1; }').k
        memory = buffer([0])
        with self.refused(status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
            kernel(self.queue, (1,), None, memory).wait()


class Environment(Case):
    def test_the_applications_rounding_mode_changes_no_result(self):
        source = "kernel void k(global float *p) { p[0] = p[1] + p[2]; }"
        one, tiny = 0x3F800000, 0x30000000
        upward = {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]
        self.assertEqual(ctypes.CDLL("libm.so.6").fesetround(upward), 0)
        self.queue, memory = cl.CommandQueue(context), buffer([0, one, tiny])
        build(source).k(self.queue, (1,), None, memory)
        self.assertEqual(self.read(memory), [one, one, tiny])


class Links(Case):
    def test_a_missing_variable_is_named_without_llvms_text(self):
        unit = cl.Program(context, "extern constant int table[2]; kernel void k(global int *p) { *p = table[1]; }")
        other = cl.Program(context, "int f() { return 1; }").compile()
        loader = ctypes.CDLL("libOpenCL.so.1")
        loader.clLinkProgram.restype = ctypes.c_void_p
        handles = (ctypes.c_void_p * 2)(unit.compile().int_ptr, other.int_ptr)
        for count in 1, 2:
            failed = loader.clLinkProgram(ctypes.c_void_p(context.int_ptr), 0, None, b"", count, handles, None, None, None)
            log = cl.Program.from_int_ptr(failed).get_build_info(device, cl.program_build_info.LOG)
            self.assertIn("table", log)
            self.assertNotIn("addrspace", log)

    def test_both_spellings_of_zeros_are_known(self):
        for option in "-cl-no-signed-zeros", "-cl-no-signed-zeroes":
            linked = cl.link_program(context, [cl.Program(context, ADD).compile(option)], option)
            self.assertEqual(linked.get_build_info(device, cl.program_build_info.LOG), "")


class Programs(Case):
    def test_a_link_keeps_the_demand_for_even_groups(self):
        def run(options):
            linked = cl.link_program(context, [cl.Program(context, ADD).compile(options)])
            linked.add(self.queue, (5,), (3,), memory, np.int32(1))

        memory = buffer([0] * 5)
        for options in "", "-cl-std=CL1.2", "-cl-std=CL3.0 -cl-uniform-work-group-size":
            with self.refused(status_code.INVALID_WORK_GROUP_SIZE):
                run(options)
        run("-cl-std=CL3.0")
        self.assertEqual(self.read(memory), [1] * 5)

    def test_a_kernel_without_parameters_takes_no_argument(self):
        kernel = build("kernel void k() {}").k
        for index in 0, 1:
            with self.refused(status_code.INVALID_ARG_INDEX):
                kernel.set_arg(index, np.int32(1))

    def test_building_a_binary_checks_options_and_resets_variables(self):
        source = "global int count = 5; kernel void k(global int *p) { *p = count++; }"
        program, memory = cl.Program(context, [device], build(source, "-cl-std=CL2.0").binaries), buffer([0])
        loader, handle = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p(program.int_ptr)
        self.assertEqual(loader.clBuildProgram(handle, 0, None, b"-bogus", None, None), status_code.INVALID_BUILD_OPTIONS)
        for _ in range(2):
            self.assertEqual(loader.clBuildProgram(handle, 0, None, b"", None, None), 0)
            kernel = cl.Kernel(program, "k")
            kernel.set_arg(0, memory)
            cl.enqueue_nd_range_kernel(self.queue, kernel, (1,), None)
            self.assertEqual(self.read(memory), [5])
            del kernel

    def test_objects_and_libraries_link_after_being_saved(self):
        def saved(program):
            return cl.Program(context, [device], program.binaries)

        header = cl.Program(context, "int triple(int x);")
        user = cl.Program(context, '#include "a/t.h"\nkernel void k(global int *p) { *p = triple(*p); }')
        user.compile(headers=[("a/t.h", header)])
        triple = cl.Program(context, "int triple(int x) { return N * x; }").compile("-DN=3")
        library = cl.link_program(context, [saved(triple)], "-create-library")
        memory = buffer([5])
        saved(cl.link_program(context, [saved(user), saved(library)])).build().k(self.queue, (1,), None, memory)
        self.assertEqual(self.read(memory), [15])
        with self.refused(status_code.INVALID_BINARY):
            cl.Program(context, [device], [library.binaries[0][:-1]])

    def test_an_error_names_its_line(self):
        with self.assertRaisesRegex(cl.Error, r":2:\d+: error: use of undeclared identifier 'y'"):
            build("\ufeffkernel void k(global int *p) {\r\n*p = y; }")

    def test_spirv_takes_specialisation_constants(self):
        program = cl.Program(context, Path("constants.spv").read_bytes())
        loader, handle = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p(program.int_ptr)

        def specialise(number, value):
            return loader.clSetProgramSpecializationConstant(handle, number, ctypes.c_size_t(len(value)), value)

        self.assertEqual(specialise(9, bytes(4)), status_code.INVALID_SPEC_ID)
        self.assertEqual(specialise(1, bytes(8)), status_code.INVALID_VALUE)
        self.assertEqual([specialise(1, np.int32(-6).tobytes()), specialise(2, b"\1")], [0, 0])
        memory = buffer([0])
        program.build().k(self.queue, (1,), None, memory)
        self.assertEqual(self.read(memory), [-6])

    def test_only_later_opencl_c_has_uneven_groups(self):
        source = "kernel void k(global int *p) { p[get_global_id(0)] = get_local_size(0); }"
        memory = buffer([0] * 5)
        with self.refused(status_code.INVALID_WORK_GROUP_SIZE):
            build(source).k(self.queue, (5,), (3,), memory)
        build(source, "-cl-std=CL3.0").k(self.queue, (5,), (3,), memory)
        self.assertEqual(self.read(memory), [3, 3, 3, 2, 2])

    def test_the_sub_group_size_is_the_one_that_runs(self):
        kernel = build("kernel void k(global int *p) { *p = get_max_sub_group_size(); }", "-cl-std=CL3.0").k
        memory = buffer([0])
        kernel(self.queue, (64,), (64,), memory)
        size = kernel.get_sub_group_info(device, cl.kernel_sub_group_info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE, (64,))
        self.assertEqual(self.read(memory), [size])


unittest.main()
