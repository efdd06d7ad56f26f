/* The modes of DSTU 7624:2014 and GOST R 34.13-2015, CTR-ACPKM and MGM, over any block cipher.
 *
 * A message is init, any number of aad calls, any number of update calls, then final. How the input is
 * split never changes the result. No branch or address here depends on a key or on data. */
#ifndef CS_MODE_H
#define CS_MODE_H

#include <stdbool.h>

#include "bytes.h"

/* What goes to the cipher at once: a multiple of CS_MAX_BLOCK. A context holds twice this. */
#ifndef CS_BATCH
#define CS_BATCH 8192
#endif

enum {
    CS_MAX_BLOCK = 64,
    CS_MAX_IV = 256,
    CS_MAX_HELD = 2 * CS_MAX_BLOCK, /* Output lags input by at most this. */
    CS_ACPKM_KEY = 32
};

typedef enum {
    CS_OK,
    CS_BAD_CIPHER,    /* The mode is not defined for this block or key size, or needs a missing function. */
    CS_BAD_IV_SIZE,
    CS_BAD_NONCE,     /* MGM's nonce has its first bit set. */
    CS_BAD_TAG_SIZE,
    CS_BAD_SEGMENT,
    CS_BAD_SECTION,
    CS_BAD_NB,
    CS_BAD_ORDER,     /* A call that this mode does not have, or not now. */
    CS_PARTIAL_BLOCK,
    CS_TOO_SHORT,
    CS_TOO_LONG,
    CS_WRONG_LENGTH,  /* CCM got other lengths than it was promised. */
    CS_BAD_TAG,
    CS_BAD_WRAP,
    CS_BAD_PADDING,
    CS_UNVERIFIED,    /* A second pass without a first one that passed. */
    CS_CIPHER_FAILED  /* Hardware did not answer, or lost its key. */
} cs_status;

/* A keyed cipher. Both directions take each block on its own, and allow `out` to be `in`. */
typedef struct {
    void *context;
    size_t block_size;
    void (*encrypt)(const void *context, uint8_t *out, const uint8_t *in, size_t blocks);
    /* For ECB, CBC, XTS and key wrap; otherwise it may be null. */
    void (*decrypt)(const void *context, uint8_t *out, const uint8_t *in, size_t blocks);
    /* For CTR-ACPKM, which leaves the cipher under a later key; otherwise it may be null. */
    int (*init)(void *context, size_t block_size, const uint8_t *key, size_t key_size);
    /* Null if the cipher cannot fail. Once this is true, nothing more is written out. */
    const bool *failed;
} cs_cipher;

/* Defines `name##_cipher(context, block_size)` for a cipher with the interface of the reference's. */
#define CS_DEFINE_CIPHER(name)                                                                    \
    static void name##_e(const void *ctx, uint8_t *out, const uint8_t *in, size_t blocks)         \
    {                                                                                             \
        name##_encrypt(ctx, out, in, blocks);                                                     \
    }                                                                                             \
    static void name##_d(const void *ctx, uint8_t *out, const uint8_t *in, size_t blocks)         \
    {                                                                                             \
        name##_decrypt(ctx, out, in, blocks);                                                     \
    }                                                                                             \
    static int name##_i(void *ctx, size_t block_size, const uint8_t *key, size_t key_size)        \
    {                                                                                             \
        return name##_init(ctx, block_size, key, key_size);                                       \
    }                                                                                             \
    static cs_cipher name##_cipher(name *ctx, size_t block_size)                                  \
    {                                                                                             \
        return (cs_cipher){ctx, block_size, name##_e, name##_d, name##_i, NULL};                  \
    }

/* Sizes are in bytes. A mode ignores the fields that it does not have. */
typedef struct {
    bool decrypt;
    const uint8_t *iv;
    size_t iv_size;
    size_t tag_size;       /* Zero is a block. */
    size_t segment_size;   /* CFB, and GOST's CTR and OFB. Zero is a block. */
    size_t nb;             /* CCM: the width of its length fields. */
    size_t spare_bits;     /* Kalyna's CMAC and GMAC: low bits of the last byte that are not message. */
    uint64_t section_size; /* CTR-ACPKM. */
    uint64_t first_block;  /* GOST's CTR and CTR-ACPKM: start at this block of the message. */
    uint64_t aad_size, text_size; /* CCM must know these first. */
} cs_params;

typedef struct cs_mode_type cs_mode_type;

/* CBC and OFB serve both standards: Kalyna's take an IV of one block. */
extern const cs_mode_type cs_ecb, cs_cbc, cs_ofb;
extern const cs_mode_type cs_dstu_ctr, cs_dstu_cfb, cs_dstu_cmac, cs_gcm, cs_gmac, cs_ccm, cs_xts;
extern const cs_mode_type cs_gost_ctr, cs_gost_cfb, cs_gost_cmac, cs_ctr_acpkm, cs_mgm;

/* Private; it is declared here so that callers can own it. */
typedef struct {
    const cs_mode_type *type;
    cs_cipher cipher;
    cs_params params;
    enum { CS_CLOSED, CS_IN_AAD, CS_IN_TEXT, CS_VERIFIED } phase;
    bool withholding, releasing;
    uint8_t iv[CS_MAX_IV], tag[CS_MAX_BLOCK];
    struct {
        size_t held;
        uint64_t aad_size, text_size, section_left;
        uint8_t chain[CS_MAX_IV], counter[CS_MAX_BLOCK], factor[CS_MAX_BLOCK], sum[CS_MAX_BLOCK];
        uint8_t work[CS_BATCH + CS_MAX_HELD], stream[CS_BATCH + CS_MAX_HELD];
    } pass;
} cs_mode;

extern const size_t cs_mode_context_size;

/* Any error in these calls wipes the context and ends the message. So does a successful final. */
cs_status cs_mode_init(cs_mode *ctx, const cs_mode_type *type, const cs_cipher *cipher, const cs_params *params);
cs_status cs_mode_aad(cs_mode *ctx, const uint8_t *aad, size_t size);

/* `out` needs room for `size` + CS_MAX_HELD bytes, and may be `in`. A MAC writes nothing. */
cs_status cs_mode_update(cs_mode *ctx, uint8_t *out, size_t *written, const uint8_t *in, size_t size);

/* `out` needs room for CS_MAX_HELD bytes. `tag` is written, or checked when decrypting. */
cs_status cs_mode_final(cs_mode *ctx, uint8_t *out, size_t *written, uint8_t *tag);

/* GCM, CCM and MGM decrypt in two passes. The first writes nothing, and its final gives the verdict. If
 * that passed, this call starts the second, which takes the same input and checks the same tag again.
 * With CS_ONE_PASS defined, the first pass writes plaintext, and the caller must hold it back. */
cs_status cs_mode_second_pass(cs_mode *ctx);

/* Writes what pads a message of `length` bytes by procedure 1, 2 or 3 of GOST R 34.13, and returns its
 * size, at most a block. Procedure 2 is also the padding of DSTU 7624. */
size_t cs_padding(uint8_t *out, uint64_t length, size_t block_size, int procedure);

/* Finds how many bytes of a last block come before the padding of procedure 2. */
cs_status cs_unpad(size_t *size, const uint8_t *block, size_t block_size);

/* Kalyna's key wrap, in place. `data` needs room for `bits` / 8 + 3 blocks; `size` is the result's.
 * A message that is not whole blocks gets the padded form, and the receiver must be told so. */
cs_status cs_wrap(const cs_cipher *cipher, uint8_t *data, size_t *size, size_t bits);

/* In place; `data` is wiped unless the check passes. */
cs_status cs_unwrap(const cs_cipher *cipher, uint8_t *data, size_t *bits, size_t size, bool padded);

#endif
