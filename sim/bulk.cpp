// Moves whole buffers through a Verilated core, so that Python is not called for each cycle.
// The build defines KEY, IV, MESSAGES and OPTION (a port's name) for the ports that the core has.
#include <algorithm>
#include <cstdint>
#include <cstring>

#include "Vtop.h"

enum Port { KEY_PORT, IV_PORT, DATA_PORT };
static const int HANG_CYCLES = 100000;

static void tick(Vtop *core)
{
    core->clk = 1;
    core->eval();
    core->clk = 0;
}

// Sends `size` bytes to a port and waits for `wanted` bytes of output. Returns 0, or -1 if the core hangs.
template <typename Data>
static int exchange(Vtop *core, CData &valid, CData &ready, Data &data, const uint8_t *in, size_t size,
                    bool ends, uint8_t *out, size_t wanted)
{
    for (int waited = 0; size > 0 || ends || wanted > 0; waited++) {
        if (waited > HANG_CYCLES)
            return -1;
        size_t count = std::min(size, sizeof data);
        valid = size > 0 || ends;
        std::memcpy(&data, in, count);
#ifdef MESSAGES
        core->i_keep = (1 << count) - 1;
        core->i_last = ends && count == size;
#endif
        core->eval();
        if (valid && ready) {
            ends = ends && count < size;
            in += count, size -= count, waited = 0;
        }
        if (core->o_valid) {
            size_t got = std::min(wanted, sizeof core->o_data);
#ifdef MESSAGES
            got = std::min(got, (size_t)__builtin_popcount(core->o_keep));
#endif
            std::memcpy(out, &core->o_data, got);
            out += got, wanted -= got;
        }
        tick(core);
    }
    valid = 0;
    return 0;
}

extern "C" Vtop *core_open()
{
    Vtop *core = new Vtop(new VerilatedContext);
    core->o_ready = 1;
    return core;
}

extern "C" void core_reset(Vtop *core)
{
    core->rst = 1;
    core->eval();
    tick(core);
    core->rst = 0;
}

extern "C" void core_close(Vtop *core)
{
    VerilatedContext *context = core->contextp();
    delete core;
    delete context;
}

extern "C" int core_send(Vtop *core, Port port, const uint8_t *in, size_t size, bool ends, int option,
                         uint8_t *out, size_t wanted)
{
#ifdef OPTION
    core->OPTION = option;
#endif
#ifdef KEY
    if (port == KEY_PORT)
        return exchange(core, core->key_valid, core->key_ready, core->key_data, in, size, ends, out, wanted);
#endif
#ifdef IV
    if (port == IV_PORT)
        return exchange(core, core->iv_valid, core->iv_ready, core->iv_data, in, size, ends, out, wanted);
#endif
    return exchange(core, core->i_valid, core->i_ready, core->i_data, in, size, ends, out, wanted);
}
