/* SHA-3 and SHAKE, of FIPS 202. No branch or address depends on the message. */
#ifndef CS_SHA3_H
#define CS_SHA3_H

#include "bytes.h"

/* As a digest size, each asks for that SHAKE. It is also its block. */
enum { CS_SHAKE128 = 168, CS_SHAKE256 = 136 };

/* Lane x + 5y. */
typedef struct {
    uint64_t lanes[25];
} cs_sha3_state;

typedef struct {
    cs_sha3_state state;
    size_t used, rate, digest_size, squeezing;
} cs_sha3;

extern const size_t cs_sha3_context_size;

/* Returns 0, or -1 unless the digest has 28, 32, 48 or 64 bytes or is one of the two above. */
int cs_sha3_init(cs_sha3 *ctx, size_t digest_size);
void cs_sha3_update(cs_sha3 *ctx, const uint8_t *message, size_t size);
/* Writes the digest, which for SHAKE is the next block of output, and wipes the context. */
void cs_sha3_final(cs_sha3 *ctx, uint8_t *digest);
/* Ends SHAKE's message, and writes the next `size` bytes of output. Use cs_wipe after the last call. */
void cs_sha3_squeeze(cs_sha3 *ctx, uint8_t *out, size_t size);

#endif
