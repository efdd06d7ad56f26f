/* The exported driver against the reference, on a Verilated peripheral. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "kalyna.h"
#include "kmac.h"
#include "kupyna.h"
#include "kuznyechik.h"
#include "magma.h"
#include "sha3.h"
#include "streebog.h"
#include "strumok.h"

void bus_reset(void);
void wipe_after(long accesses);

#define CHECK(claim) ((claim) ? (void)0 : (void)(printf("line %d: %s\n", __LINE__, #claim), exit(1)))

#define NONE 15u

enum { MOST = 700, ROOM = MOST + 3 * CS_MAX_HELD };

CS_DEFINE_CIPHER(cs_kalyna)
CS_DEFINE_CIPHER(cs_kuznyechik)
CS_DEFINE_CIPHER(cs_magma)

static cs_device device;
static uint8_t key[64], iv[64], aad[50], theirs[ROOM], tag[168], their_tag[168];
static uint8_t plain[MOST] __attribute__((aligned(4))), ours[ROOM] __attribute__((aligned(4)));
static bool gost;

static void refill(void)
{
    uint8_t *arrays[] = {key, iv, aad, plain};
    size_t sizes[] = {sizeof key, sizeof iv, sizeof aad, sizeof plain};
    for (size_t n = 0; n < 4; n++)
        for (size_t i = 0; i < sizes[n]; i++)
            arrays[n][i] = (uint8_t)rand();
    iv[0] &= 0x7f;
}

static cs_cipher reference(void)
{
    static cs_kalyna kalyna;
    static cs_kuznyechik kuznyechik;
    static cs_magma magma;
    cs_cipher cipher = device.block_size == 8 ? cs_magma_cipher(&magma, 8)
        : gost                                ? cs_kuznyechik_cipher(&kuznyechik, 16)
                                              : cs_kalyna_cipher(&kalyna, device.block_size);
    CHECK(!cipher.init(cipher.context, device.block_size, key, device.key_size));
    return cipher;
}

static cs_status by_layer(const cs_mode_type *type, cs_cipher cipher, size_t iv_size, size_t aad_size, size_t size,
                          uint8_t *out, uint8_t *out_tag)
{
    static cs_mode mode;
    size_t written = 0, rest;
    cs_params params = {.iv = iv, .iv_size = iv_size, .nb = 4, .section_size = 48, .aad_size = aad_size, .text_size = size};
    memset(out, 0, ROOM), memset(out_tag, 0, 64);
    cs_status status = cs_mode_init(&mode, type, &cipher, &params);
    status = status ? status : aad_size ? cs_mode_aad(&mode, aad, aad_size) : CS_OK;
    /* On the device, an aligned start takes the fast path and the rest the ordinary one. */
    size_t cut = size % 3 ? size / 32 * 16 : size, more = 0;
    status = status ? status : (cipher.failed ? cs_device_mode_update : cs_mode_update)(&mode, out, &written, plain, cut);
    status = status ? status : cs_mode_update(&mode, out + written, &more, plain + cut, size - cut);
    written += more;
    return status ? status : cs_mode_final(&mode, out + written, &rest, out_tag);
}

/* In pieces of random sizes. */
static cs_status by_device(uint32_t config, size_t iv_size, size_t aad_size, const uint8_t *in, size_t size, size_t tag_size)
{
    size_t total = 0, written, cut = aad_size / 3;
    memset(ours, 0, ROOM);
    cs_status status = cs_device_start(&device, config, iv, iv_size);
    if (!status && aad_size)
        CHECK(!cs_device_aad(&device, aad, cut) && !cs_device_aad(&device, aad + cut, aad_size - cut));
    for (size_t done = 0, piece; !status && done < size; done += piece, total += written) {
        piece = (size_t)rand() % (rand() % 2 ? 7 : size - done + 1);
        piece = piece < size - done ? piece : size - done;
        status = cs_device_update(&device, ours + total, &written, in + done, piece);
        CHECK(written <= piece + device.held);
    }
    return status ? status : cs_device_final(&device, ours + total, &written, tag, tag_size);
}

static void check_block_cipher(void)
{
    size_t block = device.block_size;
    const struct {
        const cs_mode_type *type;
        uint32_t code;
        size_t iv_size, aad_size, tag_size, unit;
    } modes[] = {
        {&cs_ecb, CS_MODE_ECB, 0, 0, 0, block},
        {&cs_cbc, CS_MODE_CBC, block, 0, 0, block},
        {&cs_ofb, CS_MODE_OFB, block, 0, 0, 1},
        {gost ? &cs_gost_ctr : &cs_dstu_ctr, CS_MODE_CTR, block >> gost, 0, 0, 1},
        {gost ? &cs_gost_cfb : &cs_dstu_cfb, CS_MODE_CFB, block, 0, 0, 1},
        {gost ? &cs_gost_cmac : &cs_dstu_cmac, CS_MODE_CMAC, 0, 0, block, 1},
        {gost ? &cs_mgm : &cs_gcm, gost ? CS_MODE_MGM : CS_MODE_GCM, block, 37, block, 1},
        {gost ? &cs_ctr_acpkm : &cs_xts, gost ? CS_MODE_CTR_ACPKM : CS_MODE_XTS, block >> gost, 0, 0, 1},
        {gost ? &cs_mgm : &cs_ccm, NONE, block, 50, block, 1},
        {gost ? &cs_gost_cmac : &cs_gmac, gost ? NONE : CS_MODE_GMAC, 0, 0, block, 1},
    };
    for (size_t n = 0; n < 2 * sizeof modes / sizeof *modes; n++) {
        const size_t m = n / 2, size = (block + (size_t)rand() % (n % 2 ? MOST - block : block)) / modes[m].unit * modes[m].unit;
        refill();
        CHECK(!by_layer(modes[m].type, reference(), modes[m].iv_size, modes[m].aad_size, size, theirs, their_tag));
        CHECK(!cs_device_key(&device, key, device.key_size));
        CHECK(!by_layer(modes[m].type, cs_device_cipher(&device), modes[m].iv_size, modes[m].aad_size, size, ours, tag));
        CHECK(!memcmp(ours, theirs, ROOM) && !memcmp(tag, their_tag, 64));

        uint32_t built = CS_GET(device.caps, CAPS_MODES), config = CS_PUT(CONFIG_MODE, modes[m].code);
        if (!((built ? built : 1) >> modes[m].code & 1))
            continue;
        config |= modes[m].code == CS_MODE_CTR_ACPKM ? CS_PUT(CONFIG_SECTION, 48 / block) : 0;
        CHECK(!cs_device_key(&device, key, device.key_size));
        memset(tag, 0, sizeof tag);
        CHECK(!by_device(config, modes[m].iv_size, modes[m].aad_size, plain, size, modes[m].tag_size));
        CHECK(!memcmp(ours, theirs, ROOM) && !memcmp(tag, their_tag, 64));
        if (modes[m].aad_size) {
            tag[3] ^= 1;
            CHECK(by_device(config | CS_CONFIG_VERIFY, block, 37, theirs, size, block) == CS_BAD_TAG);
            CHECK(by_device(config | CS_CONFIG_DECRYPT, block, 37, theirs, size, block) == CS_BAD_ORDER && !ours[0] && !ours[1]);
            tag[3] ^= 1;
            CHECK(!by_device(config | CS_CONFIG_VERIFY, block, 37, theirs, size, block));
        } else if (modes[m].tag_size) {
            continue;
        }
        CHECK(!by_device(config | CS_CONFIG_DECRYPT, modes[m].iv_size, modes[m].aad_size, theirs, size, modes[m].tag_size));
        CHECK(!memcmp(ours, plain, size));
    }

    if (!gost) {
        size_t size, other;
        cs_cipher hardware = cs_device_cipher(&device), software = reference();
        memcpy(ours, plain, 2 * block), memcpy(theirs, plain, 2 * block);
        CHECK(!cs_wrap(&hardware, ours, &size, 16 * block) && !cs_wrap(&software, theirs, &other, 16 * block));
        CHECK(size == other && !memcmp(ours, theirs, size));
    }
    CHECK(by_device(0, 0, 0, plain, block + 5, 0) == (device.caps & CS_CAPS_MODES ? CS_BAD_ORDER : CS_PARTIAL_BLOCK));
    CHECK(cs_device_key(&device, key, device.key_size - 1) == CS_BAD_CIPHER);
    CHECK(cs_device_start(&device, CS_PUT(CONFIG_MODE, 15), NULL, 0) == CS_BAD_CIPHER);
    CHECK(cs_device_start(&device, 0, iv, block / 4) == CS_BAD_IV_SIZE);

    /* A wipe from outside, at any moment, gives an error and no wrong byte: a zero keystream would leak. */
    const cs_mode_type *counter = gost ? &cs_gost_ctr : &cs_dstu_ctr;
    CHECK(!by_layer(counter, reference(), block >> gost, 0, 3 * block, theirs, their_tag));
    for (long moment = 0;; moment += 1 + moment / 16) {
        CHECK(!cs_device_zeroize(&device) && !cs_device_key(&device, key, device.key_size));
        wipe_after(moment);
        cs_status status = by_layer(counter, cs_device_cipher(&device), block >> gost, 0, 3 * block, ours, tag);
        if (!status) {
            CHECK(moment > 20 && !memcmp(ours, theirs, ROOM));
            break;
        }
        CHECK(status == CS_CIPHER_FAILED);
        for (size_t i = 0; i < ROOM; i++)
            CHECK(ours[i] == 0 || ours[i] == theirs[i]);
    }
}

static void check_stream_cipher(void)
{
    CHECK(by_device(0, 32, 0, plain, 8, 0) == CS_BAD_ORDER);
    for (size_t size = 0; size < MOST; size += 1 + size / 2) {
        cs_strumok strumok;
        refill();
        CHECK(!cs_strumok_init(&strumok, key, device.key_size, iv) && !cs_device_key(&device, key, device.key_size));
        cs_strumok_xor(&strumok, theirs, plain, size);
        CHECK(!by_device(0, 32, 0, plain, size, 0) && !memcmp(ours, theirs, size) && !ours[size]);
    }
}

static void digest(uint8_t *out, size_t digest_size, uint8_t pad, size_t key_size, const uint8_t *in, size_t size)
{
    cs_streebog streebog;
    uint8_t block[64];
    CHECK(!cs_streebog_init(&streebog, digest_size));
    for (size_t i = 0; i < 64; i++)
        block[i] = pad ^ (i < key_size ? key[i] : 0);
    cs_streebog_update(&streebog, block, pad ? 64 : 0);
    cs_streebog_update(&streebog, in, size);
    cs_streebog_final(&streebog, out);
}

static void check_hash(void)
{
    for (size_t size = 0; size < MOST; size += 1 + size) {
        size_t variant = (size_t)rand() % 2, digest_size = 32 << variant, key_size = (size_t)rand() % 65;
        refill();
        digest(their_tag, digest_size, 0, 0, plain, size);
        CHECK(!by_device(CS_PUT(CONFIG_VARIANT, variant), 0, 0, plain, size, digest_size));
        CHECK(!memcmp(tag, their_tag, digest_size));
        digest(theirs, digest_size, 0x36, key_size, plain, size);
        digest(their_tag, digest_size, 0x5c, key_size, theirs, digest_size);
        CHECK(!cs_device_key(&device, key, key_size));
        CHECK(!by_device(CS_PUT(CONFIG_VARIANT, variant) | CS_CONFIG_HMAC, 0, 0, plain, size, digest_size));
        CHECK(!memcmp(tag, their_tag, digest_size));
    }
    CHECK(by_device(0, 0, 0, plain, 1, 33) == CS_BAD_TAG_SIZE);
}

static int kupyna_init(void *ctx, size_t size) { return cs_kupyna_init(ctx, size); }
static void kupyna_update(void *ctx, const uint8_t *data, size_t size) { cs_kupyna_update(ctx, data, size); }
static void kupyna_final(void *ctx, uint8_t *digest) { cs_kupyna_final(ctx, digest); }

static void check_kmac(void)
{
    cs_kupyna kupyna;
    cs_kmac kmac;
    cs_hash hash = {&kupyna, device.block_size, device.key_size, kupyna_init, kupyna_update, kupyna_final};
    for (size_t size = 0; size < MOST; size += 1 + 3 * size) {
        refill();
        CHECK(!cs_kmac_init(&kmac, &hash, key, device.key_size) && !cs_device_key(&device, key, device.key_size));
        cs_kmac_update(&kmac, plain, size);
        cs_kmac_final(&kmac, their_tag);
        CHECK(!by_device(CS_CONFIG_KMAC, 0, 0, plain, size, device.key_size) && !memcmp(tag, their_tag, device.key_size));
    }
}

static void check_shake(void)
{
    cs_sha3 sha3;
    for (size_t size = 0, block = device.block_size; size < MOST; size += 1 + 3 * size) {
        refill();
        CHECK(!cs_sha3_init(&sha3, block));
        cs_sha3_update(&sha3, plain, size);
        for (size_t n = 0; n <= size % 3; n++) {
            cs_sha3_squeeze(&sha3, their_tag, block);
            CHECK(!by_device(CS_PUT(CONFIG_MORE, n < size % 3), 0, 0, plain, n ? 0 : size, block));
            CHECK(!memcmp(tag, their_tag, block));
        }
    }
}

int main(void)
{
    bus_reset();
    CHECK(!cs_device_open(&device, NULL));
    uint32_t family = CS_GET(device.caps, CAPS_FAMILY);
    gost = family != CS_FAMILY_KALYNA;
    void (*checks[])(void) = {
        check_block_cipher, check_stream_cipher,
        family == CS_FAMILY_KUPYNA ? check_kmac : family == CS_FAMILY_SHA3 ? check_shake : check_hash,
    };
    checks[CS_GET(device.caps, CAPS_KIND)]();
    puts("PASS");
    return 0;
}
