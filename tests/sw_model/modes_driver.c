/* Runs every mode from C: split, in place and misused. With SECRETS, Valgrind watches keys and data.
 * The build names the implementations in KALYNA, KUZNYECHIK and STREEBOG. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kmac.h"
#include "kupyna.h"
#include "magma.h"
#include "mode.h"
#include "sha3.h"
#include "strumok.h"

#ifdef SECRETS
#include <valgrind/memcheck.h>
#define HIDE(data, size) VALGRIND_MAKE_MEM_UNDEFINED(data, size)
#define SHOW(data, size) VALGRIND_MAKE_MEM_DEFINED(data, size)
#else
#define HIDE(data, size) (void)(data)
#define SHOW(data, size) (void)(data)
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define DEFINE_CIPHER(name) CS_DEFINE_CIPHER(name)
#define CHECK(claim) ((claim) ? (void)0 : (printf("%s, line %d: %s\n", subject, __LINE__, #claim), exit(1)))

DEFINE_CIPHER(KALYNA)
DEFINE_CIPHER(KUZNYECHIK)
DEFINE_CIPHER(cs_magma)

enum { LONGEST = 2 * CS_BATCH + 333, ROOM = LONGEST + 4 * CS_MAX_BLOCK };

static const char *subject;
static uint8_t key[64], iv[CS_MAX_IV], aad[100], plain[LONGEST];
static cs_mode mode;

static void fill(uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(rand() >> 8);
}

static bool same(const void *a, const void *b, size_t size)
{
    static uint8_t copies[2][sizeof(cs_mode) + ROOM];
    memcpy(copies[0], a, size);
    memcpy(copies[1], b, size);
    SHOW(copies, sizeof copies);
    return !memcmp(copies[0], copies[1], size);
}

static bool wiped(const void *data, size_t size)
{
    static const uint8_t zeros[sizeof(cs_mode) + ROOM];
    return same(data, zeros, size);
}

static cs_cipher keyed(bool gost, size_t block)
{
    static KALYNA kalyna;
    static KUZNYECHIK kuznyechik;
    static cs_magma magma;
    cs_cipher cipher = block == 8 ? cs_magma_cipher(&magma, block)
        : gost                    ? JOIN(KUZNYECHIK, _cipher)(&kuznyechik, block)
                                  : JOIN(KALYNA, _cipher)(&kalyna, block);
    CHECK(!cipher.init(cipher.context, block, key, gost ? 32 : block));
    return cipher;
}

/* One pass, whole or else in pieces that are each worked on in place, in a buffer of the least size. */
static cs_status pass(bool aead, bool pieces, uint8_t *out, size_t *total, const uint8_t *in, size_t size,
                      uint8_t *tag)
{
    size_t cut = pieces ? (size_t)rand() % sizeof aad : 0, written;
    if (aead)
        CHECK(!cs_mode_aad(&mode, aad, cut) && !cs_mode_aad(&mode, aad + cut, sizeof aad - cut));
    for (*total = 0; size > 0; *total += written) {
        size_t taken = pieces ? (size_t)rand() % (rand() % 4 ? 40 : size + 1) % (size + 1) : size;
        uint8_t *piece = malloc(taken + CS_MAX_HELD);
        memcpy(piece, in, taken);
        CHECK(!cs_mode_update(&mode, piece, &written, pieces ? piece : in, taken));
        memcpy(out + *total, piece, written);
        free(piece);
        in += taken, size -= taken;
    }
    cs_status status = cs_mode_final(&mode, out + *total, &written, tag);
    *total += written;
    return status;
}

static void start(const cs_mode_type *type, bool gost, size_t block, const cs_params *params)
{
    cs_cipher cipher = keyed(gost, block);
    CHECK(!cs_mode_init(&mode, type, &cipher, params));
}

static void try_mode(const cs_mode_type *type, bool gost, size_t block, size_t size, cs_params params)
{
    static uint8_t whole[ROOM], other[ROOM];
    uint8_t tag[CS_MAX_BLOCK] = {0}, other_tag[CS_MAX_BLOCK] = {0};
    bool aead = type == &cs_gcm || type == &cs_ccm || type == &cs_mgm;
    bool mac = type == &cs_gmac || type == &cs_dstu_cmac || type == &cs_gost_cmac;
    size_t got;
    size -= type == &cs_ecb || type == &cs_cbc ? size % block : 0;
    params.iv = iv, params.aad_size = sizeof aad, params.text_size = size;

    start(type, gost, block, &params);
    CHECK(!pass(aead, false, whole, &got, plain, size, tag) && got == (mac ? 0 : size));
    CHECK(wiped(&mode, sizeof mode));
    start(type, gost, block, &params);
    CHECK(!pass(aead, true, other, &got, plain, size, other_tag) && same(whole, other, got));
    CHECK(same(tag, other_tag, sizeof tag));
    if (mac)
        return;

    params.decrypt = true;
    start(type, gost, block, &params);
#ifndef CS_ONE_PASS
    if (aead) {
        CHECK(cs_mode_second_pass(&mode) == CS_UNVERIFIED);
        /* Damage is caught by the first pass, and by the second if it comes later. */
        for (int passes = 1; passes <= 2; passes++) {
            start(type, gost, block, &params);
            if (passes == 2)
                CHECK(!pass(aead, true, other, &got, whole, size, tag) && !cs_mode_second_pass(&mode));
            whole[size - 1] ^= 1;
            CHECK(pass(aead, true, other, &got, whole, size, tag) == CS_BAD_TAG && (passes == 2 || got == 0));
            CHECK(cs_mode_second_pass(&mode) == CS_UNVERIFIED);
            whole[size - 1] ^= 1;
        }
        start(type, gost, block, &params);
        CHECK(!pass(aead, true, other, &got, whole, size, tag) && got == 0 && !cs_mode_second_pass(&mode));
    }
#endif
    CHECK(!pass(aead, true, other, &got, whole, size, tag) && got == size && same(other, plain, size));
    CHECK(cs_mode_update(&mode, other, &got, whole, size) == CS_BAD_ORDER);
}

#define TRY(type, gost, ...) (subject = #type, try_mode(&type, gost, block, size, (cs_params){__VA_ARGS__}))

static void try_gost(size_t block, size_t size)
{
    TRY(cs_gost_ctr, true, .iv_size = block / 2);
    TRY(cs_gost_ctr, true, .iv_size = block / 2, .segment_size = 3);
    TRY(cs_cbc, true, .iv_size = 3 * block);
    TRY(cs_ofb, true, .iv_size = CS_MAX_IV, .segment_size = 5);
    TRY(cs_gost_cfb, true, .iv_size = block + 3);
    TRY(cs_gost_cfb, true, .iv_size = 2 * block, .segment_size = 7);
    TRY(cs_gost_cmac, true, .tag_size = 4);
    TRY(cs_mgm, true, .iv_size = block);
    if (block == 16)
        TRY(cs_ctr_acpkm, true, .iv_size = block / 2, .section_size = 3 * block);
}

static void try_dstu(size_t block, size_t size)
{
    TRY(cs_ecb, false, .iv_size = 0);
    TRY(cs_dstu_ctr, false, .iv_size = block);
    TRY(cs_dstu_cfb, false, .iv_size = block);
    TRY(cs_dstu_cfb, false, .iv_size = block, .segment_size = 8);
    TRY(cs_dstu_cmac, false, .spare_bits = 3);
    TRY(cs_cbc, false, .iv_size = block);
    TRY(cs_ofb, false, .iv_size = block);
    TRY(cs_gcm, false, .iv_size = block);
    TRY(cs_gmac, false, .tag_size = 8);
    TRY(cs_ccm, false, .iv_size = block, .nb = 4);
    TRY(cs_xts, false, .iv_size = block);
}

static void try_wrap(size_t block, size_t size)
{
    subject = "key wrap";
    cs_cipher cipher = keyed(false, block);
    uint8_t *data = malloc(size + 3 * block);
    size_t wrapped, bits;
    memcpy(data, plain, size);
    CHECK(!cs_wrap(&cipher, data, &wrapped, 8 * size) && !cs_unwrap(&cipher, data, &bits, wrapped, size % block));
    CHECK(bits == 8 * size && same(data, plain, size) && !cs_wrap(&cipher, data, &wrapped, bits));
    data[1] ^= 1;
    CHECK(cs_unwrap(&cipher, data, &bits, wrapped, size % block) == CS_BAD_WRAP && wiped(data, wrapped));

    subject = "padding";
    memcpy(data, plain, size % block);
    cs_padding(data + size % block, size, block, 2);
    HIDE(data, block);
    CHECK(!cs_unpad(&bits, data, block) && bits == size % block);
    free(data);
}

static int hash_init(void *ctx, size_t size) { return JOIN(STREEBOG, _init)(ctx, size); }
static void hash_update(void *ctx, const uint8_t *data, size_t size) { JOIN(STREEBOG, _update)(ctx, data, size); }
static void hash_final(void *ctx, uint8_t *digest) { JOIN(STREEBOG, _final)(ctx, digest); }

static void try_others(size_t bytes, size_t size)
{
    static uint8_t data[LONGEST];
    uint8_t tags[2][64];
    STREEBOG streebog;
    cs_hash hash = {&streebog, 64, bytes, hash_init, hash_update, hash_final};
    cs_hmac hmac;
    subject = "HMAC";
    for (size_t n = 0; n < 2; n++) {
        CHECK(!cs_hmac_init(&hmac, &hash, plain, size));
        cs_hmac_update(&hmac, plain, n * size / 3);
        cs_hmac_update(&hmac, plain + n * size / 3, size - n * size / 3);
        cs_hmac_final(&hmac, tags[n]);
    }
    CHECK(same(tags[0], tags[1], bytes) && wiped(&hmac, sizeof hmac) && wiped(&streebog, sizeof streebog));

    cs_strumok strumok;
    subject = "Strumok";
    CHECK(!cs_strumok_init(&strumok, key, bytes, iv));
    cs_strumok_xor(&strumok, data, plain, size);
    CHECK(!cs_strumok_init(&strumok, key, bytes, iv));
    cs_strumok_xor(&strumok, data, data, size / 3);
    cs_strumok_xor(&strumok, data + size / 3, data + size / 3, size - size / 3);
    CHECK(same(data, plain, size));
}

static int kupyna_init(void *ctx, size_t size) { return cs_kupyna_init(ctx, size); }
static void kupyna_update(void *ctx, const uint8_t *data, size_t size) { cs_kupyna_update(ctx, data, size); }
static void kupyna_final(void *ctx, uint8_t *digest) { cs_kupyna_final(ctx, digest); }

static void try_kmac_and_shake(size_t bytes, size_t size)
{
    uint8_t results[2][400];
    cs_kupyna kupyna;
    cs_hash hash = {&kupyna, 2 * bytes, bytes, kupyna_init, kupyna_update, kupyna_final};
    cs_kmac kmac;
    subject = "KMAC";
    CHECK(cs_kmac_init(&kmac, &hash, key, bytes - 1));
    for (size_t n = 0; n < 2; n++) {
        CHECK(!cs_kmac_init(&kmac, &hash, key, bytes));
        cs_kmac_update(&kmac, plain, n * size / 3);
        cs_kmac_update(&kmac, plain + n * size / 3, size - n * size / 3);
        cs_kmac_final(&kmac, results[n]);
    }
    CHECK(same(results[0], results[1], bytes) && wiped(&kmac, sizeof kmac) && wiped(&kupyna, sizeof kupyna));

    cs_sha3 sha3;
    subject = "SHAKE";
    for (size_t n = 0; n < 2; n++) {
        CHECK(!cs_sha3_init(&sha3, bytes == 32 ? CS_SHAKE128 : CS_SHAKE256));
        cs_sha3_update(&sha3, plain, n * size / 3);
        cs_sha3_update(&sha3, plain + n * size / 3, size - n * size / 3);
        cs_sha3_squeeze(&sha3, results[n], n * size);
        cs_sha3_squeeze(&sha3, results[n] + n * size, sizeof *results - n * size);
    }
    CHECK(same(results[0], results[1], sizeof *results));
}

int main(void)
{
    fill(key, sizeof key), fill(iv, sizeof iv), fill(aad, sizeof aad), fill(plain, sizeof plain);
    iv[0] &= 0x7f;
    HIDE(key, sizeof key), HIDE(aad, sizeof aad), HIDE(plain, sizeof plain);
    for (size_t block = 8; block <= 64; block *= 2) {
        const size_t sizes[] = {block, block + 1, 2 * block - 1, 3 * block, 3 * block + block / 2, LONGEST};
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            if (block <= 16)
                try_gost(block, sizes[i]);
            if (block >= 16)
                try_dstu(block, sizes[i]), try_wrap(block, sizes[i] < LONGEST ? sizes[i] : 333);
            if (block >= 32)
                try_others(block, sizes[i]), try_kmac_and_shake(block, sizes[i] < LONGEST ? sizes[i] : 333);
        }
    }
    puts("passed");
    return 0;
}
