/* The build's one setting, CS_WORD_BITS: how many bits the kernels work on at once. */
#ifndef CS_BS_LANE_H
#define CS_BS_LANE_H

#include <stddef.h>
#include <stdint.h>

/* A word is made of lanes. Contexts hold lanes, so a caller must use the same setting as the kernel. */
#if CS_WORD_BITS == 32
typedef uint32_t cs_lane;
#elif CS_WORD_BITS == 64 || CS_WORD_BITS == 128 || CS_WORD_BITS == 256 || CS_WORD_BITS == 512
typedef uint64_t cs_lane;
#else
#error "define CS_WORD_BITS as 32, 64, 128, 256 or 512"
#endif

#endif
