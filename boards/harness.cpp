// What surrounds a simulated system: its clock, an SPI flash, its LEDs, and a UART on standard input and output.
#include <poll.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <iterator>
#include <vector>

#include "Vtop.h"

// Reads, and the release from the sleep in which an iCE40 leaves its flash.
class Flash {
    std::vector<uint8_t> contents;
    bool awake = false, clock = false;
    uint32_t command = 0, bits = 0;

public:
    Flash()
    {
        std::ifstream file("flash.bin", std::ios::binary);
        contents.assign(std::istreambuf_iterator<char>(file), {});
    }

    void tick(Vtop &top)
    {
        if (!top.flash_selected) {
            awake |= bits >= 8 && (command >> (bits < 32 ? bits - 8 : 24) & 0xff) == 0xab;
            bits = 0;
        } else if (top.flash_clock && !clock) {
            command = bits++ < 32 ? command << 1 | top.flash_copi : command;
        } else if (!top.flash_clock && clock && bits >= 32 && awake && command >> 24 == 3) {
            size_t address = (command & 0xffffff) + (bits - 32) / 8;
            top.flash_cipo = address >= contents.size() || contents[address] >> (7 - bits % 8) & 1;
        }
        clock = top.flash_clock;
    }
};

class Uart {
    enum { END = 0xc0, POLL_BITS = 100, REST_BITS = 500 };
    const int bit_cycles;
    std::deque<uint8_t> waiting;
    std::vector<uint8_t> heard;
    unsigned sending = 0, hearing = 0;
    int send_timer = 0, hear_timer = 0, bits_to_hear = 0, quiet_bits = 0;
    // The board has answered, and nothing has been sent since. Time can stand still until something is.
    bool answered = false;

    void fetch(int milliseconds)
    {
        pollfd input = {STDIN_FILENO, POLLIN, 0};
        uint8_t bytes[4096];
        if (poll(&input, 1, milliseconds) <= 0)
            return;
        ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
        if (size <= 0)
            exit(0);
        waiting.insert(waiting.end(), bytes, bytes + size);
    }

    void send_bit(Vtop &top)
    {
        if (!sending && waiting.empty() && ++quiet_bits % POLL_BITS == 0)
            fetch(answered && quiet_bits >= REST_BITS ? -1 : 0);
        if (!sending && !waiting.empty()) {
            sending = (waiting.front() | 0x100) << 1;
            waiting.pop_front();
            answered = false;
        }
        top.rx = !sending || sending & 1;
        sending >>= 1;
    }

    void hear(uint8_t byte)
    {
        heard.push_back(byte);
        answered = byte == END && heard.size() > 1 && waiting.empty();
        quiet_bits = 0;
        if (byte != END || heard.size() == 1)
            return;
        if (write(STDOUT_FILENO, heard.data(), heard.size()) < 0)
            exit(0);
        heard.clear();
    }

public:
    explicit Uart(int cycles) : bit_cycles(cycles) {}

    void tick(Vtop &top)
    {
        if (--send_timer <= 0)
            send_timer = bit_cycles, send_bit(top);
        if (!bits_to_hear && !top.tx)
            bits_to_hear = 10, hear_timer = bit_cycles / 2;
        if (bits_to_hear && --hear_timer == 0) {
            hear_timer = bit_cycles;
            hearing = hearing >> 1 | top.tx << 8;
            if (--bits_to_hear == 0)
                hear(hearing & 0xff);
        }
    }
};

int main(int, char **arguments)
{
    Vtop top;
    Flash flash;
    Uart uart(atoi(arguments[1]));
    int leds = -1;
    top.rx = 1;
    for (uint64_t cycle = 0;; cycle++) {
        top.rst = cycle < 8;
        top.clk = 0;
        top.eval();
        top.clk = 1;
        top.eval();
        if (top.rst)
            continue;
        flash.tick(top);
        if (top.leds != leds)
            std::ofstream("leds") << (leds = top.leds);
        uart.tick(top);
    }
}
