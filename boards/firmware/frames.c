#include "frames.h"

#include "soc.h"

enum { HEADER = offsetof(frame, payload), CHECKSUM = 4, LONGEST = HEADER + PAYLOAD_LIMIT + CHECKSUM };
/* SLIP, of RFC 1055. */
enum { END = 0xc0, ESCAPE = 0xdb, ESCAPED_END = 0xdc, ESCAPED_ESCAPE = 0xdd };
enum { PATIENCE_BITS = 1 << 15 };
/* What CRC-32 gives for any message followed by its own CRC. */
#define RESIDUE 0x2144df1cu

/* CRC-32, as in Ethernet. It has no table, whose cache misses would depend on a key. */
uint32_t checksum(uint32_t so_far, const uint8_t *data, size_t size)
{
    uint32_t crc = ~so_far;
    for (size_t i = 0; i < size; i++) {
        /* The eight steps of a byte at once. Its bits feed back into the byte itself through bit 5 alone. */
        uint32_t x = (crc ^ data[i]) << 24;
        x ^= x << 6;
        uint32_t pair = x ^ x >> 1, three = pair ^ x >> 2;
        crc = crc >> 8 ^ three ^ pair >> 4 ^ pair >> 7 ^ three >> 10 ^ x >> 16 ^ pair >> 22 ^ x >> 26;
    }
    return ~crc;
}

uint32_t receive_frame(frame *request)
{
    uint8_t *start = (uint8_t *)request, *next = start;
    uint32_t before = 0;
    uint32_t patience = PATIENCE_BITS * SOC->bit_cycles;
    for (;;) {
        uint32_t received = SOC->received;
        for (uint32_t since = received ? 0 : SOC->cycles; !received; received = SOC->received)
            if (next != start && SOC->cycles - since > patience)
                return request->size = (size_t)(next - start), STATUS_CUT;
        if (received == (RECEIVED_NEW | END)) {
            if (next != start)
                break;
        } else if (before == (RECEIVED_NEW | ESCAPE)) {
            next[-1] = received == (RECEIVED_NEW | ESCAPED_END) ? END : ESCAPE;
        } else if (next <= start + LONGEST) {
            *next++ = (uint8_t)received;
        }
        before = received;
    }
    size_t size = request->size = (size_t)(next - start);
    if (size > LONGEST)
        return STATUS_OVERSIZED;
    if (size < HEADER + CHECKSUM || checksum(0, start, size) != RESIDUE)
        return STATUS_CORRUPT;
    request->size = size - HEADER - CHECKSUM;
    return CS_OK;
}

static void send_byte(uint8_t byte)
{
    while (SOC->sent) {
    }
    SOC->sent = byte;
}

static void send_escaped(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == END || bytes[i] == ESCAPE)
            send_byte(ESCAPE);
        send_byte(bytes[i] == END ? ESCAPED_END : bytes[i] == ESCAPE ? ESCAPED_ESCAPE : bytes[i]);
    }
}

void send_frame(uint32_t sequence, uint32_t code, const uint8_t *payload, size_t size)
{
    const uint32_t header[] = {sequence, code};
    uint32_t crc = checksum(checksum(0, (const uint8_t *)header, HEADER), payload, size);
    send_byte(END);
    send_escaped((const uint8_t *)header, HEADER);
    send_escaped(payload, size);
    send_escaped((const uint8_t *)&crc, CHECKSUM);
    send_byte(END);
}
