/* Drives a libocloc.so as a host program does: `caller LIBRARY calls|threads|floats`. */

#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static int (*invoke)(unsigned, const char **, uint32_t, const uint8_t **, const uint64_t *, const char **, uint32_t,
                     const uint8_t **, const uint64_t *, const char **, uint32_t *, uint8_t ***, uint64_t **, char ***);
static int (*free_output)(uint32_t *, uint8_t ***, uint64_t **, char ***);

typedef struct {
    const char *name;
    const uint8_t *data;
    uint64_t size;
} File;

typedef struct {
    int status;
    uint32_t count;
    uint8_t **data;
    uint64_t *sizes;
    char **names;
} Result;

/* Its size counts the final zero, as SYCL's does. */
static File text(const char *name, const char *contents) {
    return (File){name, (const uint8_t *)contents, strlen(contents) + 1};
}

static Result call(const char *line, File source) {
    File header = text("inner/factor.h", "#define FACTOR 3\n");
    char *copy = strdup(line), *rest = copy;
    const char *words[32] = {"ocloc"};
    unsigned count = 1;
    while (rest) words[count++] = strsep(&rest, " ");
    Result result = {0};
    result.status = invoke(count, words, 1, &source.data, &source.size, &source.name, 1, &header.data, &header.size,
                           &header.name, &result.count, &result.data, &result.sizes, &result.names);
    free(copy);
    return result;
}

static void release(Result *result) {
    assert(free_output(&result->count, &result->data, &result->sizes, &result->names) == 0);
}

static File output(Result result, const char *part_of_name) {
    for (uint32_t index = 0; index < result.count; index++)
        if (strstr(result.names[index], part_of_name))
            return (File){result.names[index], result.data[index], result.sizes[index]};
    fprintf(stderr, "no %s: %s", part_of_name, (char *)result.data[result.count - 1]);
    abort();
}

static int by_name(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Prints what two libraries must agree on. */
static Result report(const char *line, File source, const char *word) {
    Result result = call(line, source);
    File log = output(result, "stdout.log");
    int has_word = memmem(log.data, log.size, word, strlen(word)) != 0;
    printf("%s: status %d, `%s` in the log: %d,", line, result.status, word, has_word);
    char *names[result.count];
    qsort(memcpy(names, result.names, sizeof names), result.count, sizeof *names, by_name);
    for (uint32_t index = 0; index < result.count; index++) printf(" %s", names[index]);
    printf("\n");
    return result;
}

static const char SOURCE[] = "#include \"inner/factor.h\"\nkernel void k(global int *p) { *p *= FACTOR; }\n";

static void calls(void) {
    File source = text("main.cl", SOURCE);
    Result ir = report("-q -spv_only -options -w -file main.cl -internal_options -cl-ext=-all,+cl_khr_fp16", source, "ucceeded");
    File spirv = output(ir, ".spv");
    spirv.name = "main.spv";
    Result results[] = {
        report("-file main.cl -device dg2 -out_dir out", source, "Build succeeded"),
        report("-file main.spv -spirv_input -device acm-g10,tgllp", spirv, "Build succeeded"),
        report("-file main.cl -device dg2", text("main.cl", "kernel void k() { undeclared; }"), "undeclared"),
        report("-file absent.cl -device dg2", source, "absent.cl"),
        report("-file main.cl -device foo", source, "foo"),
        report("-foo", source, "-foo"),
        report("query OCL_DRIVER_VERSION", source, "rror"),
        report("ids pvc", source, "12.60.7"),
        ir,
    };
    for (size_t index = 0; index < COUNT(results); index++) release(&results[index]);

    /* With no place for them, the outputs are files. */
    const char *words[] = {"ocloc", "-q", "-file", "main.cl", "-device", "dg2", "-output_no_suffix"};
    source = text("main.cl", "kernel void k() {}");
    int status = invoke(COUNT(words), words, 1, &source.data, &source.size, &source.name, 0, 0, 0, 0, 0, 0, 0, 0);
    printf("to files: status %d, %d %d\n", status, access("main", F_OK), access("main.spv", F_OK));
}

/* LLVM's text, full of constants that the compiler folds, and that are inexact, denormal, infinite or NaN. */
static File sensitive_program(int kernels, int additions) {
    static const char *const constants[] = {
        "fdiv float 1.0, 3.0", "fmul float 0x3810000000000000, 0x3FD5555560000000", "fadd float 0x36A0000000000000, 0.0",
        "fdiv float 1.0, 0.0", "fdiv float 0.0, 0.0", "fmul float 0x47EFFFFFE0000000, 2.0", "fptrunc double 0.1 to float",
        "sitofp i32 16777219 to float", "call float @llvm.sqrt.f32(float 2.0)", "fsub float 1.0, 1.0",
    };
    char *contents;
    size_t size;
    FILE *stream = open_memstream(&contents, &size);
    fprintf(stream, "declare float @llvm.sqrt.f32(float)\n");
    for (int kernel = 0; kernel < kernels; kernel++) {
        fprintf(stream, "define spir_kernel void @k%d(ptr addrspace(1) %%p) {\n%%n0 = add i32 %d, 0\n", kernel, kernel);
        for (size_t index = 0; index < COUNT(constants); index++)
            fprintf(stream, "%%c%zu = %s\nstore volatile float %%c%zu, ptr addrspace(1) %%p\n", index, constants[index], index);
        for (int index = 0; index < additions; index++)
            fprintf(stream, "%%n%d = add i32 %%n%d, 1\n", index + 1, index);
        fprintf(stream, "store volatile i32 %%n%d, ptr addrspace(1) %%p\nret void\n}\n", additions);
    }
    fclose(stream);
    return text("main.ll", contents);
}

typedef struct {
    const char *line;
    File source, expected;
} Job;

static Job prepare(const char *line, File source) {
    return (Job){line, source, output(call(line, source), ".bin")};
}

static void *repeat(void *argument) {
    Job *job = argument;
    Result result = call(job->line, job->source);
    File binary = output(result, ".bin");
    assert(binary.size == job->expected.size && memcmp(binary.data, job->expected.data, binary.size) == 0);
    release(&result);
    return 0;
}

/* Large enough for the library to compile its kernels in parallel. */
static Job large_job(void) {
    return prepare("-file main.ll -device dg2", sensitive_program(4, 700));
}

static void threads(void) {
    struct sigaction before[32] = {0}, after[32] = {0};
    for (int signal = 1; signal < 32; signal++) sigaction(signal, 0, &before[signal]);
    Job jobs[] = {
        large_job(),
        prepare("-file main.ll -device pvc", sensitive_program(1, 1)),
        prepare("-file main.ll -device tgllp", sensitive_program(2, 5)),
        prepare("-file main.cl -device dg2", text("main.cl", SOURCE)),
    };
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 128 << 10);
    pthread_t started[16];
    for (size_t index = 0; index < COUNT(started); index++)
        assert(pthread_create(&started[index], &small_stack, repeat, &jobs[index % COUNT(jobs)]) == 0);
    for (size_t index = 0; index < COUNT(started); index++) pthread_join(started[index], 0);
    for (int signal = 1; signal < 32; signal++)
        assert(sigaction(signal, 0, &after[signal]) || after[signal].sa_handler == before[signal].sa_handler);

    /* A child has none of its parent's threads, and would wait for a pool of them forever. */
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit(repeat(&jobs[0]) != 0);
    }
    assert(waitpid(child, &status, 0) == child && status == 0);

    Result result = {0};
    assert(invoke(2, 0, 0, 0, 0, 0, 0, 0, 0, 0, &result.count, &result.data, &result.sizes, &result.names) == -5150);
    File log = output(result, "stdout.log");
    assert(log.data[log.size - 1] == 0 && strstr((const char *)log.data, "null pointer"));
    release(&result);
}

/* The job must give the usual binary, and leave the environment and its flags as they were. */
static void repeat_in_this_mode(Job *job) {
    fenv_t before, after;
    fegetenv(&before);
    repeat(job);
    fegetenv(&after);
    assert(memcmp(&before, &after, sizeof before) == 0);
    fesetenv(FE_DFL_ENV);
}

static void floats(void) {
    Job job = large_job();
    int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t index = 0; index < COUNT(roundings); index++) {
        assert(fesetround(roundings[index]) == 0);
        repeat_in_this_mode(&job);
    }
#ifdef __x86_64__
    /* Flush-to-zero, and denormals-are-zero. */
    _mm_setcsr(_mm_getcsr() | 0x8040);
    repeat_in_this_mode(&job);
#endif
    feenableexcept(FE_ALL_EXCEPT);
    repeat_in_this_mode(&job);
}

int main(int count, char **words) {
    assert(count == 3);
    void *library = dlopen(words[1], RTLD_NOW);
    assert(library);
    invoke = dlsym(library, "oclocInvoke");
    free_output = dlsym(library, "oclocFreeOutput");
    int (*version)(void) = dlsym(library, "oclocVersion");
    assert(invoke && free_output && version);
    printf("version %#x\n", version());
    if (strcmp(words[2], "calls") == 0) calls();
    if (strcmp(words[2], "threads") == 0) threads();
    if (strcmp(words[2], "floats") == 0) floats();
    return dlclose(library);
}
