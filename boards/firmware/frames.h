/* Checksummed frames on the UART. docs/boards.md has the format. */
#ifndef FRAMES_H
#define FRAMES_H

#include "mode.h"
#include "protocol.h"

/* The checksum follows the payload. A reply can be longer than its request by what a mode held, and a tag. */
typedef struct {
    uint32_t sequence, code;
    uint8_t payload[PAYLOAD_LIMIT + 512];
    size_t size;
} frame;

uint32_t checksum(uint32_t so_far, const uint8_t *data, size_t size);

/* Waits for a frame. Returns CS_OK, or what was wrong with it; `size` then covers all that came. */
uint32_t receive_frame(frame *request);
void send_frame(uint32_t sequence, uint32_t code, const uint8_t *payload, size_t size);

#endif
