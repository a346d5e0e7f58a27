#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void values(int i, float x, long wide) {
    printf("%d|%5i|%-5u|%#x|%03o|%c|%hhd|%hu|100%%\n", i, i, -i, -i, -i, 'a' - i, (char)(i * 40), (short)i);
    printf("%ld %lx\n", wide, wide * i);
    printf("%f %+.2e %g %a %8.3f %f\n", x, x, x * 1e10f, x, (half)x, x / 0.0f);
    printf("%s|%-6s|%.2s\n", "one", "two", "three");
    printf("%v4hhu %v3hd %v2hlx ", (uchar4)(1, 2, i, 4), (short3)(i, 0, 300), (int2)(255, -i));
#ifdef IGC
    // IGC stores such a vector by qwords wherever it falls, which the simulator takes for a misaligned access.
    printf("%ld,%d\n", wide, i);
#else
    printf("%v2ld\n", (long2)(wide, i));
#endif
    printf("%.1v3hlf %.2v2hf %v16hhd\n", (float3)(x, 2, -x), (half2)(x, 1), (char16)((char8)(i), (char8)(1)));
    printf("done\n");
}

#ifndef VALUES_ONLY
__attribute__((noinline)) int say(constant char *word, int number) { return printf("%s %d\n", word, number); }

__attribute__((noinline)) int relay(int id) { return say(id & 1 ? "odd" : "even", id); }

kernel void called(global int *results) {
    int id = get_global_id(0);
    if (id != 2) results[id] = relay(id) + 1;
}

kernel void unusual(constant char *text, int first) {
    printf("%d\n", 1, 2, 3);
    printf("%d [%s]\n");
    printf("[%s]\n", text);
    printf(first ? "first %s %d\n" : "second %s %d\n", "word", 4);
    printf("%d\n", printf(text));
}

// A record takes 552 bytes, so 7,598 fit.
kernel void fills(global int *failures) {
    long16 v = 1;
    if (printf("%v16ld%v16ld%v16ld%v16ld\n", v, v, v, v) == -1) atomic_inc(failures);
}
#endif
