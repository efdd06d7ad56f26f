/* Strumok, the stream cipher of DSTU 8845:2019. The reference: table look-ups, so not constant-time.
 * In the key, the IV and the keystream, word 0 comes first and each word is little-endian. */
#ifndef CS_STRUMOK_H
#define CS_STRUMOK_H

#include "bytes.h"

typedef struct {
    uint64_t s[16], r1, r2;
} cs_strumok_state;

typedef struct {
    cs_strumok_state state;
    uint8_t keystream[8];
    size_t used;
} cs_strumok;

extern const size_t cs_strumok_context_size;

/* Returns 0, or -1 unless the key has 32 or 64 bytes. Use a key and IV pair for one message only. */
int cs_strumok_init(cs_strumok *ctx, const uint8_t *key, size_t key_size, const uint8_t iv[32]);

/* Encrypts or decrypts the next `size` bytes, however the message is split. `out` may be `in`. */
void cs_strumok_xor(cs_strumok *ctx, uint8_t *out, const uint8_t *in, size_t size);

#endif
