/* A driver for the memory-mapped peripheral. It is freestanding, polls, and allocates nothing.
 *
 * A message is start, any number of aad calls, any number of update calls, then final. One call at a time.
 * Once a call has failed with CS_CIPHER_FAILED, so does every other, until cs_device_zeroize. */
#ifndef CS_DEVICE_H
#define CS_DEVICE_H

#include "mode.h"
#include "registers.h"

/* Reads of STATUS without progress before a call gives up. */
#ifndef CS_DEVICE_PATIENCE
#define CS_DEVICE_PATIENCE 100000
#endif

/* A field of a register's value, and the reverse: CS_GET(caps, CAPS_KIND), CS_PUT(CONFIG_MODE, 1). */
#define CS_GET(value, field) (((value) & CS_##field) >> CS_##field##_SHIFT)
#define CS_PUT(field, value) ((uint32_t)(value) << CS_##field##_SHIFT & CS_##field)

typedef struct {
    volatile uint32_t *registers;
    uint32_t caps;
    size_t block_size, key_size, unit_size;
    /* Output lags input by at most this many bytes. */
    size_t held;
    /* ERRORS, as the last failure left it. */
    uint32_t errors;

    /* Private. */
    bool failed, open;
    uint32_t config, odd_bytes, part;
    size_t odd_size, space, unit_filled, owed;
} cs_device;

/* Checks that there is a peripheral of this version at `registers`, and wipes it. */
cs_status cs_device_open(cs_device *device, volatile uint32_t *registers);

/* Abandons any message, and returns when every secret in the hardware is overwritten. */
cs_status cs_device_zeroize(cs_device *device);

/* For the messages that follow. An HMAC key is at most a block; give the digest of a longer one. */
cs_status cs_device_key(cs_device *device, const uint8_t *key, size_t size);

/* `config` is the value of CONFIG. */
cs_status cs_device_start(cs_device *device, uint32_t config, const uint8_t *iv, size_t iv_size);
cs_status cs_device_aad(cs_device *device, const uint8_t *aad, size_t size);

/* `out` needs room for `size` + `held` bytes. It may be `in` in a message's first update only.
 * A hash, a MAC and a first pass write nothing. */
cs_status cs_device_update(cs_device *device, uint8_t *out, size_t *written, const uint8_t *in, size_t size);

/* `out` needs room for `held` bytes. The start of the tag or digest is written to `tag`; when GCM or MGM
 * decrypts, `tag` is checked. CS_BAD_ORDER is the hardware's flag for a message that its mode forbids. */
cs_status cs_device_final(cs_device *device, uint8_t *out, size_t *written, uint8_t *tag, size_t tag_size);

/* A keyed block cipher that is bare or has ECB, for cs_mode_init, cs_wrap and cs_unwrap. */
cs_cipher cs_device_cipher(cs_device *device);

/* cs_mode_update, for a mode over that cipher. In CTR with 16-byte blocks and buffers aligned to 4 bytes it
 * is many times faster, as each word is touched once. If it fails, it zeroes what it has written. */
cs_status cs_device_mode_update(cs_mode *mode, uint8_t *out, size_t *written, const uint8_t *in, size_t size);

#endif
