// Lets one source be both OpenCL C and the host's C.
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_bitfields : enable
#else
#define global
#define local
#define kernel
unsigned long get_global_id(unsigned axis);
#endif

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t ALIGNMENT;
typedef unsigned short uint16_t ALIGNMENT;
typedef int int32_t ALIGNMENT;
typedef unsigned uint32_t ALIGNMENT;
typedef long int64_t ALIGNMENT;
typedef unsigned long uint64_t ALIGNMENT;

// What csmith's checked arithmetic expects.
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#ifndef INT_MAX
#define INT_MAX INT32_MAX
#endif
#define STATIC static
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC

#define VARYING(index) state->own_inputs[index]
#define UNIFORM(index) state->first_inputs[index]
#define transparent_crc(value, name, flag) checksum = (checksum << 7 | checksum >> 57) + (uint64_t)(value)
