"""An application that knows nothing of Xebec. Its argument names the function to run.

Most of it calls the loader directly, to see the raw handles and error codes.
"""

import ctypes as c
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM_REFERENCES, PROGRAM_CONTEXT, PROGRAM_DEVICES, PROGRAM_SOURCE = 0x1160, 0x1161, 0x1163, 0x1164
BINARY_SIZES, BINARIES, KERNEL_COUNT, KERNEL_NAMES, PROGRAM_IL = range(0x1165, 0x116A)
BUILD_STATUS, BUILD_OPTIONS, BUILD_LOG, BINARY_TYPE = range(0x1181, 0x1185)
KERNEL_NAME, ARGUMENT_COUNT, KERNEL_REFERENCES, KERNEL_CONTEXT, KERNEL_PROGRAM, ATTRIBUTES = range(0x1190, 0x1196)
ARGUMENT_QUERIES = range(0x1196, 0x119B)
CONTEXT_REFERENCES, EXTENSIONS, REQUIRED_GROUP = 0x1080, 0x1030, 0x11B1

ONE_KERNEL = "kernel void k(global int *p) { *p = 1; }"
TWO_KERNELS = """
    kernel __attribute__((reqd_work_group_size(8, 2, 1)))
    void first(global const float4 *restrict in, local int *shared, uint unused, read_only image2d_t image) {}
    kernel void NAME(global int *p) { p[get_global_id(0)] = 1; }"""
REFUSED = """
    kernel void k(global int *p) {
    #if CASE == 1
        __asm__ volatile("fence_sw");
    #elif CASE == 2
        *p = missing;
    #endif
    }"""

library = c.CDLL("libOpenCL.so.1")
Handle, Size, Notify = c.c_void_p, c.c_size_t, c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)


def call(name, *arguments):
    return getattr(library, "cl" + name)(*arguments)


def make(name, *arguments):
    """The new object, or the error code."""
    function, code = getattr(library, "cl" + name) if isinstance(name, str) else name, c.c_int(1)
    function.restype = Handle
    handle = function(*arguments, c.byref(code))
    return code.value or Handle(handle)


def ask(kind, *arguments):
    """The answer's bytes, or the error code."""
    size = Size()
    code = call(f"Get{kind}Info", *arguments, Size(0), None, c.byref(size))
    answer = c.create_string_buffer(size.value)
    return code or call(f"Get{kind}Info", *arguments, size, answer, None) or answer.raw


def text(answer):
    return answer.rstrip(b"\0").decode()


def array(kind, *items):
    return (kind * len(items))(*items)


class Session:
    def __init__(self):
        self.platform, self.device = Handle(), Handle()
        assert call("GetPlatformIDs", 1, c.byref(self.platform), None) == 0
        assert call("GetDeviceIDs", self.platform, c.c_uint64(0xFFFFFFFF), 1, c.byref(self.device), None) == 0
        self.context = make("CreateContext", None, 1, c.byref(self.device), None, None)
        self.queue = make("CreateCommandQueue", self.context, self.device, c.c_uint64(0))

    def extension(self, name, *signature):
        library.clGetExtensionFunctionAddressForPlatform.restype = Handle
        return c.CFUNCTYPE(*signature)(call("GetExtensionFunctionAddressForPlatform", self.platform, name))

    def source(self, source):
        """In two pieces: one with a length and no end, and one the other way round."""
        pieces, lengths = array(c.c_char_p, source[:9].encode() + b"junk", source[9:].encode()), array(Size, 9, 0)
        return make("CreateProgramWithSource", self.context, 2, pieces, lengths)

    def constants(self, function="CreateProgramWithIL"):
        module = Path("constants.spv").read_bytes()
        return make(function, self.context, module, Size(len(module)))

    def built(self, source, options=""):
        program = self.source(source)
        assert build(program, options) == 0, ask("ProgramBuild", program, self.device, BUILD_LOG)
        return program

    def reloaded(self, program):
        size = Size.from_buffer_copy(ask("Program", program, BINARY_SIZES))
        binary = c.create_string_buffer(size.value)
        place = array(Handle, c.addressof(binary))
        assert call("GetProgramInfo", program, BINARIES, Size(8), place, None) == 0
        return make("CreateProgramWithBinary", self.context, 1, c.byref(self.device), c.byref(size), place, None)

    def link(self, options, *inputs, notify=None):
        inputs = array(Handle, *inputs)
        return make("LinkProgram", self.context, 0, None, options.encode(), len(inputs), inputs, notify, None)

    def objects(self, options=""):
        """A kernel that stores 107, and a library that it needs."""
        header, user = self.source("int add(int x); // A header."), self.source(
            '#include "in/add.h"\nkernel void k(global int *p) { *p = add(7); }'
        )
        names = array(c.c_char_p, b"in/add.h")
        assert call("CompileProgram", user, 0, None, options.encode(), 1, c.byref(header), names, None, None) == 0
        helper = self.source("int add(int x) { return x + STEP; }")
        assert compile_alone(helper, "-DSTEP=100 " + options) == 0
        made = self.link("-create-library", helper)
        call("ReleaseProgram", helper)
        return user, made

    def launch(self, program, name=b"k", items=1, group=1):
        """The error code, and the buffer."""
        kernel = make("CreateKernel", program, name)
        buffer = make("CreateBuffer", self.context, c.c_uint64(1), Size(256), None)
        assert call("SetKernelArg", kernel, 0, Size(8), c.byref(buffer)) == 0
        sizes = array(Size, items), array(Size, group)
        code = call("EnqueueNDRangeKernel", self.queue, kernel, 1, None, *sizes, 0, None, None)
        call("Finish", self.queue)
        call("ReleaseKernel", kernel)
        return code, buffer

    def result(self, program):
        (code, buffer), value = self.launch(program), c.c_int()
        read = call("EnqueueReadBuffer", self.queue, buffer, 1, Size(0), Size(4), c.byref(value), 0, None, None)
        assert code == read == 0
        return value.value

    def show(self, label, program):
        assert ask("Program", program, PROGRAM_CONTEXT) == bytes(self.context)
        assert ask("Program", program, PROGRAM_DEVICES) == bytes(self.device)
        for name in PROGRAM_REFERENCES, PROGRAM_SOURCE, PROGRAM_IL, KERNEL_COUNT, KERNEL_NAMES:
            print(label, hex(name), ask("Program", program, name))
        for name in BUILD_STATUS, BUILD_OPTIONS, BINARY_TYPE:
            print(label, hex(name), ask("ProgramBuild", program, self.device, name))


def build(program, options="", notify=None, data=None):
    return call("BuildProgram", program, 0, None, options.encode(), notify, data)


def compile_alone(program, options=""):
    return call("CompileProgram", program, 0, None, options.encode(), 0, None, None, None, None)


def specialize(program, number, value):
    return call("SetProgramSpecializationConstant", program, number, Size(c.sizeof(value)), c.byref(value))


def saxpy():
    import numpy
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    program = cl.Program(context, (Path(__file__).parents[5] / "examples/saxpy.cl").read_text()).build()
    buffers = [cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096) for _ in range(2)]
    event = program.saxpy(queue, (192,), (64,), *buffers, numpy.float32(2))
    queue.flush()
    # Nothing executes in a capture, and as Xe-HPC the driver would wait for ever to release these.
    c.CDLL(None).exit(0)


def one_kernel():
    print(text(ask("Program", Session().built(ONE_KERNEL), KERNEL_NAMES)))


def interface():
    session = Session()
    device, program = session.device, session.source(TWO_KERNELS)
    session.show("new", program)
    print("no kernel yet", make("CreateKernel", program, b"first"))

    @Notify
    def notify(handle, data):
        print("callback", handle == program.value, data)
        session.show("in the callback", program)

    print("built", build(program, "-DNAME=second -cl-kernel-arg-info", notify, Handle(5)))
    print("log", ask("ProgramBuild", program, device, BUILD_LOG), ask("Context", session.context, CONTEXT_REFERENCES))
    print("data alone", build(program, data=Handle(5)))
    print("no list", call("BuildProgram", program, 1, None, None, None, None))
    print("no device", call("BuildProgram", program, 1, c.byref(session.context), None, None, None))
    print("no device", ask("ProgramBuild", program, session.context, BUILD_LOG))
    print("no such kernel", make("CreateKernel", program, b"third"))
    print("no room", call("GetProgramBuildInfo", program, device, BUILD_OPTIONS, Size(2), c.byref(Size()), None))
    print("uneven", session.launch(program, b"second", 10, 4)[0], session.launch(program, b"second", 12, 4)[0])

    kernels, count = array(Handle, None, None), c.c_uint()
    print("too few", call("CreateKernelsInProgram", program, 1, kernels, None))
    print("all", call("CreateKernelsInProgram", program, 2, kernels, c.byref(count)), count.value)
    kernels = [Handle(kernel) for kernel in kernels]
    kernels.append(make("CloneKernel", kernels[0]))
    call("RetainKernel", kernels[0])
    for kernel in kernels:
        assert ask("Kernel", kernel, KERNEL_PROGRAM) == bytes(program)
        assert ask("Kernel", kernel, KERNEL_CONTEXT) == bytes(session.context)
        print([ask("Kernel", kernel, name) for name in (KERNEL_NAME, ARGUMENT_COUNT, KERNEL_REFERENCES, ATTRIBUTES)])
        print(ask("KernelWorkGroup", kernel, device, REQUIRED_GROUP))
    for index in range(5):
        print([ask("KernelArg", kernels[0], index, name) for name in ARGUMENT_QUERIES])
    print("with kernels", build(program, "-DNAME=third"), compile_alone(program))

    # Its kernels keep the program alive, and the application can take it back from them.
    call("ReleaseProgram", program)
    session.show("released", program)
    call("RetainProgram", program)
    for kernel in kernels + kernels[:1]:
        call("ReleaseKernel", kernel)
        print("references", ask("Program", program, PROGRAM_REFERENCES))
    print("rebuilt", build(program, "-DNAME=third -cl-std=CL3.0"), session.launch(program, b"third", 10, 4)[0])
    session.show("rebuilt", program)
    copy = session.reloaded(program)
    print("reloaded", build(copy), ask("Program", copy, KERNEL_NAMES), session.launch(copy, b"third", 10, 4)[0])
    print([ask("KernelArg", make("CreateKernel", copy, b"first"), 0, name) for name in ARGUMENT_QUERIES])
    call("ReleaseProgram", program)

    extension = session.extension(b"clCreateProgramWithILKHR", Handle, Handle, Handle, Size, Handle)
    for program in session.constants(), session.constants(extension):
        for number, value in (1, c.c_int(4)), (1, c.c_char(4)), (9, c.c_int(4)):
            print("constant", specialize(program, number, value))
        print("from IL", build(program))
        session.show("from IL", program)

    seen = []
    note = Notify(lambda handle, _: seen.append(handle))
    for options in "", "-cl-std=CL3.0":
        user, helpers = session.objects(options)
        session.show("object", user)
        program = session.link("-cl-fast-relaxed-math", user, helpers, notify=note)
        assert seen.pop() == program.value and not seen
        session.show("linked", program)
        print("uneven", session.launch(program, b"k", 10, 4)[0])

    program = session.built("#warning mind the gap\n" + ONE_KERNEL)
    print("warned", ":1:2: warning: mind the gap" in text(ask("ProgramBuild", program, device, BUILD_LOG)))


def macros():
    """Each macro that is defined makes a kernel, and so does a `double`."""
    session = Session()
    others = """cl_khr_fp64 cl_khr_subgroups cl_intel_subgroup_2d_block_io cl_intel_bfloat16_conversions __opencl_c_fp64
        __opencl_c_images __opencl_c_pipes __opencl_c_subgroups __opencl_c_generic_address_space FP_FAST_FMAF
        FP_FAST_FMA __IMAGE_SUPPORT__ __ENDIAN_LITTLE__ __FAST_RELAXED_MATH__"""
    names = sorted({*text(ask("Device", session.device, EXTENSIONS)).split(), *others.split()})
    source = "".join(f"#ifdef {name}\nkernel void has_{name}() {{}}\n#endif\n" for name in names)
    source += "kernel __attribute__((reqd_work_group_size(sizeof 0.5, __OPENCL_VERSION__, 1))) void k() {}"
    for options in "", "-cl-std=CL3.0":
        program = session.built(source, options)
        print(*sorted(text(ask("Program", program, KERNEL_NAMES)).split(";")), sep="\n")
        print(ask("KernelWorkGroup", make("CreateKernel", program, b"k"), session.device, REQUIRED_GROUP))


def refusals():
    session = Session()
    program = session.source(REFUSED)
    # Each build replaces the one before it, whoever made that.
    for options in "", "-DCASE=1", "-cl-no-such-option", "", "-DCASE=2", "":
        notify = Notify(lambda *_: session.show("in the callback", program))
        code = build(program, options, notify)
        # The driver names a source by the number of its own builds so far.
        log = re.sub(r"(?m)^\d+:", "", text(ask("ProgramBuild", program, session.device, BUILD_LOG)))
        print(options, code, code and log)
    program = session.source(ONE_KERNEL)
    compile_alone(program)
    session.show("linked", session.link("", session.reloaded(program)))


def function_pointer():
    session, address = Session(), c.c_uint64()
    program = session.built("""#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
        int f(int x) { return x + 1; }
        kernel void k(global long *p) { *p = (long)f; }""")
    find = session.extension(b"clGetDeviceFunctionPointerINTEL", c.c_int, Handle, Handle, c.c_char_p, Handle)
    print(*[find(session.device, program, name, c.byref(address)) for name in (b"f", b"g")], address.value > 0)


def two_devices():
    session, devices = Session(), array(Handle, None, None)
    assert call("GetDeviceIDs", session.platform, c.c_uint64(0xFFFFFFFF), 2, devices, None) == 0 and all(devices)
    session.context = make("CreateContext", None, 2, devices, None, None)
    program = session.source(ONE_KERNEL)
    for count in 2, 1:
        print(call("BuildProgram", program, count, devices, None, None, None))
        print([ask("ProgramBuild", program, Handle(device), BUILD_STATUS) for device in devices])
        print([size > 0 for size in (Size * 2).from_buffer_copy(ask("Program", program, BINARY_SIZES))])


def results():
    session = Session()
    program = session.constants()
    for constants in [], [(1, c.c_int(42)), (2, c.c_char(1))], [(1, c.c_int(7))]:
        assert all(specialize(program, *each) == 0 for each in constants) and build(program) == 0
        print(session.result(program))
    print(session.result(session.link("", *session.objects())))
    with ThreadPoolExecutor(4) as threads:
        store = lambda number: session.result(session.built(ONE_KERNEL.replace("1", str(number))))
        print(*threads.map(store, range(4)))


globals()[sys.argv[1]]()
