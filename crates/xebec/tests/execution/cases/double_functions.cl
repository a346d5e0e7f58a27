// The functions that mix elements or work-items.
// ulps: 1
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
TEST() {
    START;
    double3 v = convert_double3(vload3(id, reals));
    NEAR(length(v.xy * 0x1p900) * 0x1p-900);
    NEAR(normalize(v.xy * 0x1p-900).y);
    NEAR(smoothstep(-2.0, 3.0, v.x));
    NEAR(degrees(v.z));
    PUT(isless(v, v.yzx).z);
}
