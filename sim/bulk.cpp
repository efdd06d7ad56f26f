// Moves whole buffers through a Verilated core, so that Python is not called for each cycle.
// The build defines PINS as PIN(name) for each port. Verilator keeps ports little-endian, as our bytes are.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "Vtop.h"

static const int HANG_CYCLES = 100000;

// A stream's pins. It may lack the last three.
struct Port {
    size_t bytes;
    uint8_t *valid, *ready, *data, *keep, *last, *error;
};

struct Simulator {
    VerilatedContext context;
    Vtop core{&context};
    std::vector<uint8_t> output;
    bool ended = false;
    int error = 0;
};

static void clock(Simulator *sim)
{
    sim->core.clk = 1;
    sim->core.eval();
    sim->core.clk = 0;
}

// Takes the beat on offer, if there is one.
static bool collect(Simulator *sim, const Port *out)
{
    if (!*out->valid)
        return false;
    size_t count = out->keep ? 0 : out->bytes;
    while (count < out->bytes && out->keep[count / 8] >> count % 8 & 1)
        count++;
    sim->output.insert(sim->output.end(), out->data, out->data + count);
    sim->ended = out->last && *out->last;
    sim->error |= out->error ? *out->error : 0;
    return true;
}

extern "C" Simulator *sim_open() { return new Simulator; }

extern "C" void sim_close(Simulator *sim) { delete sim; }

extern "C" void *sim_pin(Simulator *sim, const char *name)
{
#define PIN(pin)                  \
    if (!std::strcmp(name, #pin)) \
        return &sim->core.pin;
    PINS
    return nullptr;
}

extern "C" void sim_reset(Simulator *sim)
{
    sim->core.rst = sim->core.o_ready = 1;
    sim->core.eval();
    clock(sim);
    sim->core.rst = 0;
    sim->output.clear();
    sim->ended = false;
    sim->error = 0;
}

// Sends `size` bytes, the last beat filled with zeros. Returns 0, or -1 if the core hangs.
extern "C" int sim_send(Simulator *sim, const Port *in, const Port *out, const uint8_t *data, size_t size,
                        bool ends)
{
    do {
        size_t count = std::min(size, in->bytes);
        std::memset(in->data, 0, in->bytes);
        std::memcpy(in->data, data, count);
        data += count, size -= count;
        for (size_t byte = 0; in->keep && byte < in->bytes; byte += 8)
            in->keep[byte / 8] = (1 << std::min<size_t>(count - std::min(count, byte), 8)) - 1;
        if (in->last)
            *in->last = ends && size == 0;
        *in->valid = 1;
        for (int waited = 0; *in->valid; waited++) {
            sim->core.eval();
            bool taken = *in->ready;
            collect(sim, out);
            clock(sim);
            *in->valid = !taken && waited < HANG_CYCLES;
            if (waited == HANG_CYCLES)
                return -1;
        }
    } while (size > 0);
    return 0;
}

// Waits for the end of a message or, if the core marks none, for `size` bytes. Returns 0, or -1 on a hang.
extern "C" int sim_wait(Simulator *sim, const Port *out, size_t size)
{
    for (int waited = 0; out->last ? !sim->ended : sim->output.size() < size; waited++) {
        if (waited == HANG_CYCLES)
            return -1;
        sim->core.eval();
        if (collect(sim, out))
            waited = 0;
        clock(sim);
    }
    sim->ended = false;
    return 0;
}

extern "C" size_t sim_output_size(Simulator *sim) { return sim->output.size(); }

// Moves the output so far to `out`, and returns the error flags that came with it.
extern "C" int sim_take(Simulator *sim, uint8_t *out)
{
    std::copy(sim->output.begin(), sim->output.end(), out);
    sim->output.clear();
    int error = sim->error;
    sim->error = 0;
    return error;
}
