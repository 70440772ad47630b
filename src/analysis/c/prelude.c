/* Written by symplecto. The header describes it. */
#include "@name.h"

#include <math.h>
#include <stdint.h>

#ifdef __FAST_MATH__
#error "the elementary functions depend on exact rounding: compile this file without -ffast-math"
#endif

typedef union { double number; uint64_t bits; } word;
#define BITS(x) (((word){.number = (x)}).bits)
#define NUMBER(x) (((word){.bits = (x)}).number)

/* A layer is an array of vectors. Other compilers get vectors of one number, and so does -DSYMPLECTO_PLAIN. */
#if (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 8)) && !defined(SYMPLECTO_PLAIN)
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
#else
#pragma GCC optimize("fp-contract=fast")
#endif
#if defined(__AVX512F__)
#define LANES 8
#define SPLAT(x) ((vec){x, x, x, x, x, x, x, x})
#define SUM(v) (((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7])))
#elif defined(__x86_64__)
#define LANES 4
#define SPLAT(x) ((vec){x, x, x, x})
#define SUM(v) ((v[0] + v[2]) + (v[1] + v[3]))
#else
#define LANES 2
#define SPLAT(x) ((vec){x, x})
#define SUM(v) (v[0] + v[1])
#endif
typedef double vec __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef uint64_t vec_word __attribute__((vector_size(8 * LANES)));
#define VEC_BITS(v) ((vec_word)(v))
#define VEC_NUMBER(v) ((vec)(v))
#define VEC_IF_BELOW(a, b, c, d) ((vec)(((vec_word)(a < b) & (vec_word)c) | (~(vec_word)(a < b) & (vec_word)d)))
#define AT(v, i) v[(i) / LANES][(i) % LANES]
#define UNROLLED _Pragma("GCC unroll 8")
#define INLINE static inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#if defined(__x86_64__) && !defined(__FMA__)
#define DISPATCH
#endif
#else
#define LANES 1
#define SPLAT(x) (x)
#define SUM(v) (v)
typedef double vec;
#define VEC_BITS BITS
#define VEC_NUMBER NUMBER
#define VEC_IF_BELOW(a, b, c, d) (a < b ? c : d)
#define AT(v, i) v[i]
#define UNROLLED
#define INLINE static inline
#define ALIGNED
#endif

#define VECTORS(neurons) (((neurons) + LANES - 1) / LANES)
#define LOAD(row, k) (((const vec *)(row))[k])

/* Unless the compiler may assume AVX2, each call is compiled with and without it, and asks the processor. */
#ifdef DISPATCH
#define ENTRY(name, parameters, arguments, body) \
    __attribute__((target("avx2,fma"))) static void name##_avx2 parameters body \
    __attribute__((noinline)) static void name##_sse2 parameters body \
    void name parameters { \
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) name##_avx2 arguments; \
        else name##_sse2 arguments; \
    }
#else
#define ENTRY(name, parameters, arguments, body) void name parameters body
#endif

/* A batch takes this many states through each block, so that one's work fills the others' waits. */
#define GROUP 16
#define SIZE @NAME_SIZE

/* One application of a block: its code, and where its weights start. */
typedef struct { uint32_t code, weights; } application;
