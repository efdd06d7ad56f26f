/* Tests the cores, and then answers requests. */
#include "frames.h"
#include "message.h"
#include "soc.h"

static frame request, reply;
static uint8_t key_bytes[KEY_LIMIT];
static span key;

static bool gives(sink *out, span input, span expected)
{
    bool same = !message_begin() && !message_update(out, input) && !message_final(out, (span){0});
    same &= out->size >= expected.size;
    for (size_t i = 0; i < expected.size; i++)
        same &= out->bytes[i] == expected.bytes[i];
    return same;
}

/* A block cipher that has its inverse is tested both ways. */
static bool passes(const unit *it)
{
    uint8_t *scratch = reply.payload;
    if (message_prepare(it->start, it->key) || !gives(&(sink){scratch, 0}, it->input, it->output))
        return false;
    if (it->kind != CS_KIND_BLOCK || !unit_cipher(it).decrypt)
        return true;
    cs_copy(request.payload, it->start.bytes, it->start.size);
    request.payload[offsetof(start_request, decrypt)] = 1;
    return !message_prepare((span){request.payload, it->start.size}, it->key)
        && gives(&(sink){scratch, 0}, it->output, it->input);
}

static bool zeroize(void)
{
    message_abandon();
    cs_wipe(key_bytes, sizeof key_bytes);
    cs_wipe(reply.payload, sizeof reply.payload);
    key = (span){0};
    bool answered = units_zeroize();
    clear_stack();
    return answered;
}

/* Times a whole message of counting bytes, from RAM to RAM, once the key is loaded. */
static uint32_t benchmark(sink *out, span in)
{
    uint32_t size = in.size < 4 ? UINT32_MAX : in.bytes[0] | in.bytes[1] << 8 | in.bytes[2] << 16 | (uint32_t)in.bytes[3] << 24;
    uint32_t status = size > PAYLOAD_LIMIT ? STATUS_BAD_REQUEST : message_prepare((span){in.bytes + 4, in.size - 4}, key);
    if (status)
        return status;
    for (size_t i = 0; i < size; i++)
        request.payload[i] = (uint8_t)(i + (i >> 8));
    clear_stack();
    uint32_t start = SOC->cycles;
    status = message_begin();
    status = status ? status : message_update(out, (span){request.payload, size});
    status = status ? status : message_final(out, (span){0});
    uint32_t cycles = SOC->cycles - start, stack = clear_stack();
    uint32_t figures[] = {cycles, checksum(0, out->bytes, out->size), (uint32_t)(form_end - form_start), unit_context_size + stack};
    cs_copy(out->bytes, (const uint8_t *)figures, out->size = sizeof figures);
    return status;
}

static uint32_t serve(uint32_t operation, sink *out, span in)
{
    uint32_t status;
    switch (operation) {
    case OP_ABOUT:
        cs_copy(out->bytes, (const uint8_t *)ABOUT, out->size = sizeof ABOUT - 1);
        return CS_OK;
    case OP_KEY:
        /* A key that is refused must not leave the old one in use. */
        cs_wipe(key_bytes, key.size);
        key = in.size <= KEY_LIMIT ? (span){key_bytes, in.size} : (span){0};
        cs_copy(key_bytes, in.bytes, key.size);
        return key.bytes ? CS_OK : STATUS_BAD_REQUEST;
    case OP_START:
        status = message_prepare(in, key);
        return status ? status : message_begin();
    case OP_AAD:
        return message_aad(in);
    case OP_UPDATE:
        return message_update(out, in);
    case OP_FINAL:
        return message_final(out, in);
    case OP_SECOND_PASS:
        return message_second_pass();
    case OP_BENCHMARK:
        return benchmark(out, in);
    case OP_ZEROIZE:
        return zeroize() ? CS_OK : CS_CIPHER_FAILED;
    default:
        return STATUS_BAD_REQUEST;
    }
}

/* These have no sequence number, and leave the last reply as it is for a retry. */
static void complain(uint32_t status)
{
    send_frame(0, status, NULL, 0);
}

int main(void)
{
    SOC->leds = 0;
    bool healthy = units_zeroize();
    for (size_t i = 0; i < UNIT_COUNT; i++)
        healthy = healthy && passes(&units[i]);
    healthy &= zeroize();
    SOC->leds = healthy ? LED_PASSED : LED_FAILED;
    complain(healthy ? STATUS_STARTED : STATUS_SELF_TEST_FAILED);
    for (;;) {
        uint32_t fault = receive_frame(&request);
        fault = fault ? fault : !healthy ? STATUS_SELF_TEST_FAILED : !request.sequence ? STATUS_BAD_REQUEST : 0;
        /* A request with the last one's number is a retry: it gets the same reply, and nothing runs again. */
        if (!fault && request.sequence != reply.sequence) {
            sink out = {reply.payload, 0};
            reply.sequence = request.sequence;
            reply.code = serve(request.code, &out, (span){request.payload, request.size});
            reply.size = reply.code ? 0 : out.size;
        }
        cs_wipe(request.payload, (request.size + 4 + 15) & ~(size_t)15);
        if (fault)
            complain(fault);
        else
            send_frame(reply.sequence, reply.code, reply.payload, reply.size);
    }
}
