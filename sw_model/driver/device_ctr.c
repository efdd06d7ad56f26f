/* CTR over a block cipher's peripheral, with no copies: counters go in as the keystream comes out. */
#include "access.h"
#include "parts.h"

enum { BLOCK = 16 };

static inline void send_counter(const cs_device *device, const uint32_t fixed[2], uint64_t count, cs_order order)
{
    uint64_t half = order == CS_BIG ? __builtin_bswap64(count) : count;
    uint32_t counting[2] = {(uint32_t)half, (uint32_t)(half >> 32)};
    (void)device;
    EACH_WORD(i)
        CS_DEVICE_WRITE(device, CS_DATA_IN, ((i >= 2) == (order == CS_BIG) ? counting : fixed)[i % 2]);
}

/* No more blocks are in flight than a FIFO holds, so there is always room. Returns whether all came back. */
static inline __attribute__((always_inline)) bool exchange(const cs_device *shared, uint8_t counter[BLOCK],
                                                           memory_word *out, const memory_word *in, size_t blocks,
                                                           cs_order order)
{
    /* The compiler can keep a copy's fields in registers. */
    const cs_device copy = {.registers = shared->registers}, *device = &copy;
    uint8_t *counting = counter + 8 * (order == CS_BIG);
    uint64_t other = cs_load64_le(counter + 8 * (order != CS_BIG)), count = cs_load64_le(counting);
    const uint32_t fixed[2] = {(uint32_t)other, (uint32_t)(other >> 32)};
    count = order == CS_BIG ? __builtin_bswap64(count) : count;

    size_t ahead = cs_min(blocks, (size_t)1 << (CS_GET(shared->caps, CAPS_FIFO_LOG2) - 2));
    const memory_word *end = in + 4 * blocks, *last_refill = end - 4 * ahead;
    for (; ahead > 0; ahead--)
        send_counter(device, fixed, count++, order);
    for (uint32_t patience = CS_DEVICE_PATIENCE; in < end && patience > 0; patience--) {
        size_t level = CS_GET(CS_DEVICE_READ(device, CS_STATUS), STATUS_LEVEL) & ~(size_t)3;
        for (const memory_word *stop = in + level; in < stop; in += 4, out += 4) {
            EACH_WORD(i)
                out[i] = in[i] ^ CS_DEVICE_READ(device, CS_DATA_OUT);
            if (in < last_refill)
                send_counter(device, fixed, count++, order);
            patience = CS_DEVICE_PATIENCE;
        }
    }
    cs_store(counting, 8, count, order);
    return in == end;
}

static bool suits(const cs_mode *mode, size_t size)
{
    const cs_device *device = mode->cipher.context;
    uint64_t total = mode->pass.text_size + size;
    return (mode->type == &cs_dstu_ctr || mode->type == &cs_gost_ctr) && mode->phase == CS_IN_TEXT
        && mode->pass.held == 0 && mode->params.segment_size == BLOCK && device->unit_size == BLOCK
        && !(device->caps & CS_CAPS_MODES) && total >= size && (!mode->type->fits || mode->type->fits(mode, 0, total));
}

cs_status cs_device_mode_update(cs_mode *mode, uint8_t *out, size_t *written, const uint8_t *in, size_t size)
{
    size_t whole = size - size % BLOCK, none;
    if (whole == 0 || !is_word_aligned(in) || !is_word_aligned(out) || !suits(mode, size))
        return cs_mode_update(mode, out, written, in, size);
    cs_device *device = mode->cipher.context;
    memory_word *to = (memory_word *)out;
    const memory_word *from = (const memory_word *)in;
    /* The end of the message is what shows that nothing wiped the peripheral meanwhile. */
    if (cs_device_start(device, 0, NULL, 0)
        || !(mode->type == &cs_gost_ctr ? exchange(device, mode->pass.counter, to, from, whole / BLOCK, CS_BIG)
                                        : exchange(device, mode->pass.counter, to, from, whole / BLOCK, CS_LITTLE))
        || cs_device_final(device, out, &none, NULL, 0)) {
        device->failed = true;
        cs_wipe(out, whole);
    }
    mode->pass.text_size += whole;
    cs_status status = cs_mode_update(mode, out + whole, written, in + whole, size - whole);
    *written = status ? 0 : *written + whole;
    return status;
}
