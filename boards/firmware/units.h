/* The algorithms that a board has. hardware.c runs them on the cores, and software.c on the processor. */
#ifndef UNITS_H
#define UNITS_H

#include "board.h"
#include "device.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} span;

typedef struct {
    uint32_t device, variant, kind;
    size_t block_size, digest_size;
    /* The self-test. */
    span key, start, input, output;
} unit;

/* The bytes of state that the algorithm has in RAM. */
extern const size_t unit_context_size;

/* Also the first call. Returns whether every core answered. */
bool units_zeroize(void);

/* Abandons any message, and takes a key, which a hash does not have. */
cs_status unit_prepare(const unit *it, span key, span iv);

/* A block cipher. */
cs_cipher unit_cipher(const unit *it);
cs_status unit_mode_update(cs_mode *mode, uint8_t *out, size_t *written, const uint8_t *in, size_t size);

/* A stream cipher or a hash. After a message with `more`, an empty one gets SHAKE's next block. */
cs_status unit_start(const unit *it, span iv, bool more);
cs_status unit_update(const unit *it, uint8_t *out, size_t *written, const uint8_t *in, size_t size);
/* Writes the rest of the text, or the digest. */
cs_status unit_final(const unit *it, uint8_t *out, size_t *written);

#endif
