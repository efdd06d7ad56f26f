// The driver's register accesses, as Wishbone cycles on a Verilated peripheral.
#include "Vtop.h"

static Vtop *top;
static long accesses_until_wipe = -1;

static void tick()
{
    top->clk = 0;
    top->eval();
    top->clk = 1;
    top->eval();
}

extern "C" uint32_t bus_access(uint32_t offset, bool writes, uint32_t word)
{
    top->zeroize = accesses_until_wipe-- == 0;
    top->wb_cyc = top->wb_stb = 1;
    top->wb_we = writes, top->wb_adr = offset / 4, top->wb_sel = 15, top->wb_dat_w = word;
    tick();
    uint32_t value = top->wb_dat_r;
    top->zeroize = 0;
    tick();
    top->wb_cyc = top->wb_stb = 0;
    return value;
}

extern "C" void bus_reset()
{
    top = top ? top : new Vtop;
    top->rst = 1;
    tick();
    top->rst = 0;
    accesses_until_wipe = -1;
}

extern "C" void wipe_after(long accesses) { accesses_until_wipe = accesses; }
