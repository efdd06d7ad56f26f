#include "access.h"

/* Where a call's output goes: first the text that is owed, then the tag. */
typedef struct {
    uint8_t *text, *tag;
    size_t written, tag_left;
} output;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static uint32_t load(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void store(uint8_t *bytes, uint32_t word, size_t size)
{
    for (size_t i = 0; i < size; i++, word >>= 8)
        bytes[i] = (uint8_t)word;
}

static bool is_block_cipher(const cs_device *device)
{
    return CS_GET(device->caps, CAPS_KIND) == CS_KIND_BLOCK;
}

static bool has_parts(const cs_device *device)
{
    return device->caps & CS_CAPS_MODES;
}

static bool is_mode(const cs_device *device, uint32_t one, uint32_t other)
{
    uint32_t mode = CS_GET(device->config, CONFIG_MODE);
    return mode == one || mode == other;
}

static bool gives_text(const cs_device *device)
{
    return CS_GET(device->caps, CAPS_KIND) != CS_KIND_HASH && !is_mode(device, CS_MODE_CMAC, CS_MODE_GMAC)
        && !(device->config & CS_CONFIG_VERIFY);
}

static cs_status fail(cs_device *device)
{
    device->failed = true;
    return CS_CIPHER_FAILED;
}

/* These two move a multiple of four words. */
static void read_words(const cs_device *restrict device, memory_word *restrict to, size_t words)
{
    (void)device;
    for (const memory_word *end = to + words; to < end; to += 4) {
        EACH_WORD(i)
            to[i] = CS_DEVICE_READ(device, CS_DATA_OUT);
    }
}

static void write_words(const cs_device *restrict device, uint32_t offset, const memory_word *from, size_t words)
{
    (void)device;
    for (const memory_word *end = from + words; from < end; from += 4) {
        EACH_WORD(i)
            CS_DEVICE_WRITE(device, offset, from[i]);
    }
}

/* Reads what output there is, and returns STATUS as it was before. `patience` runs down while nothing moves. */
static uint32_t poll(cs_device *device, output *out, uint32_t *patience)
{
    uint32_t status = CS_DEVICE_READ(device, CS_STATUS);
    size_t space = CS_GET(status, STATUS_SPACE), level = CS_GET(status, STATUS_LEVEL);
    *patience = level || space != device->space ? CS_DEVICE_PATIENCE : *patience - 1;
    /* A message that is neither running nor done was wiped from outside. */
    if (*patience == 0 || !(status & (CS_STATUS_BUSY | CS_STATUS_DONE)))
        fail(device);
    device->space = space;
    if (level >= 4 && device->owed >= 16 && is_word_aligned(out->text + out->written)) {
        size_t words = smaller(level, device->owed / 4) & ~(size_t)3;
        read_words(device, (memory_word *)(out->text + out->written), words);
        out->written += 4 * words, device->owed -= 4 * words;
        /* The odd words can wait for the next poll. */
        level = device->owed >= 16 ? 0 : level - words;
    }
    for (; level > 0; level--) {
        uint32_t word = CS_DEVICE_READ(device, CS_DATA_OUT);
        size_t size = smaller(device->owed ? device->owed : out->tag_left, 4);
        if (device->owed) {
            store(out->text + out->written, word, size);
            out->written += size, device->owed -= size;
        } else if (size > 0) {
            store(out->tag, word, size);
            out->tag += size, out->tag_left -= size;
        }
    }
    return status;
}

static void push(cs_device *device, output *out, uint32_t offset, uint32_t word)
{
    for (uint32_t patience = CS_DEVICE_PATIENCE; device->space == 0; poll(device, out, &patience))
        if (device->failed)
            return;
    CS_DEVICE_WRITE(device, offset, word);
    device->space--;
}

static void end_part(cs_device *device, output *out, uint32_t more)
{
    uint32_t fields = CS_PUT(TAIL_BYTES, device->odd_size) | CS_PUT(TAIL_PART, device->part) | more;
    push(device, out, CS_TAIL, device->odd_bytes | fields);
    device->odd_bytes = 0, device->odd_size = 0;
}

static void send(cs_device *device, output *out, uint32_t part, const uint8_t *in, size_t size)
{
    uint32_t offset = part == CS_PART_AAD ? CS_AAD_IN : part == CS_PART_TEXT ? CS_DATA_IN : CS_TAG_IN;
    if (size > 0 && part != device->part) {
        if (device->odd_size)
            end_part(device, out, CS_TAIL_MORE);
        device->part = part;
    }
    while (size > 0 && !device->failed) {
        size_t words = smaller(device->space, size / 4) & ~(size_t)3;
        if (words > 0 && device->odd_size == 0 && is_word_aligned(in)) {
            write_words(device, offset, (const memory_word *)in, words);
            in += 4 * words, size -= 4 * words, device->space -= words;
            continue;
        }
        if (size >= 4 && device->odd_size == 0) {
            push(device, out, offset, load(in));
            in += 4, size -= 4;
            continue;
        }
        device->odd_bytes |= (uint32_t)*in++ << 8 * device->odd_size++, size--;
        if (device->odd_size == 4) {
            push(device, out, offset, device->odd_bytes);
            device->odd_bytes = 0, device->odd_size = 0;
        }
    }
}

/* Reads and clears the hardware's flags. Any that the driver could not have caused is a failure. */
static cs_status verdict(cs_device *device)
{
    uint32_t errors = CS_DEVICE_READ(device, CS_ERRORS);
    if (errors == 0)
        return device->failed ? CS_CIPHER_FAILED : CS_OK;
    CS_DEVICE_WRITE(device, CS_ERRORS, device->errors = errors);
    switch (device->failed ? 0 : errors) {
    case CS_ERRORS_BAD_TAG:
        return CS_BAD_TAG;
    case CS_ERRORS_MISUSE:
    case CS_ERRORS_NO_KEY:
        return CS_BAD_ORDER;
    default:
        return fail(device);
    }
}

cs_status cs_device_open(cs_device *device, volatile uint32_t *registers)
{
    cs_wipe(device, sizeof *device);
    device->registers = registers;
    if (CS_DEVICE_READ(device, CS_ID) != CS_ID_VALUE || CS_DEVICE_READ(device, CS_VERSION) != CS_VERSION_VALUE)
        return fail(device);
    uint32_t sizes = CS_DEVICE_READ(device, CS_SIZES);
    device->caps = CS_DEVICE_READ(device, CS_CAPS);
    device->block_size = 4 * CS_GET(sizes, SIZES_BLOCK);
    device->key_size = 4 * CS_GET(sizes, SIZES_KEY);
    device->unit_size = 4 * CS_GET(sizes, SIZES_UNIT);
    /* With modes, a beat waits for the next word, and XTS holds one more block. */
    device->held = has_parts(device) ? 2 * device->unit_size + 3 : device->unit_size - 1;
    return cs_device_zeroize(device);
}

cs_status cs_device_zeroize(cs_device *device)
{
    if (device->block_size == 0)
        return CS_CIPHER_FAILED;
    device->failed = device->open = false;
    device->odd_bytes = 0, device->odd_size = 0;
    CS_DEVICE_WRITE(device, CS_COMMAND, CS_COMMAND_ZEROIZE);
    for (uint32_t patience = CS_DEVICE_PATIENCE; patience > 0; patience--)
        if (!(CS_DEVICE_READ(device, CS_STATUS) & CS_STATUS_WIPING))
            return CS_OK;
    return fail(device);
}

cs_status cs_device_key(cs_device *device, const uint8_t *key, size_t size)
{
    if (device->failed || device->open)
        return device->failed ? CS_CIPHER_FAILED : CS_BAD_ORDER;
    if (device->caps & CS_CAPS_HMAC ? size > device->key_size : size != device->key_size || size == 0)
        return CS_BAD_CIPHER;
    for (size_t start = 0; start < device->key_size; start += 4) {
        uint32_t word = 0;
        for (size_t i = start; i < start + 4 && i < size; i++)
            word |= (uint32_t)key[i] << 8 * (i - start);
        CS_DEVICE_WRITE(device, CS_KEY + start, word);
    }
    return verdict(device);
}

static bool has_mode(const cs_device *device)
{
    uint32_t mode = CS_GET(device->config, CONFIG_MODE);
    bool inverts = is_mode(device, CS_MODE_ECB, CS_MODE_CBC) || mode == CS_MODE_XTS;
    if (is_block_cipher(device) && inverts && device->config & CS_CONFIG_DECRYPT && !(device->caps & CS_CAPS_DECRYPTS))
        return false;
    return has_parts(device) ? CS_GET(device->caps, CAPS_MODES) >> mode & 1 : mode == 0;
}

cs_status cs_device_start(cs_device *device, uint32_t config, const uint8_t *iv, size_t iv_size)
{
    if (device->failed || device->open)
        return device->failed ? CS_CIPHER_FAILED : CS_BAD_ORDER;
    device->config = config;
    if (!has_mode(device))
        return CS_BAD_CIPHER;
    size_t longest = 4 * CS_GET(CS_DEVICE_READ(device, CS_SIZES), SIZES_IV);
    if (iv_size != longest && !(has_parts(device) && (iv_size == 0 || iv_size == longest / 2)))
        return CS_BAD_IV_SIZE;
    CS_DEVICE_WRITE(device, CS_CONFIG, config);
    for (size_t start = 0; start < iv_size; start += 4)
        CS_DEVICE_WRITE(device, CS_IV + start, load(iv + start));
    CS_DEVICE_WRITE(device, CS_COMMAND, CS_COMMAND_START);
    device->part = CS_PART_TEXT;
    device->space = device->unit_filled = device->owed = 0;
    cs_status status = verdict(device);
    device->open = status == CS_OK;
    /* The refused message's IV is still in the hardware, and must not pass for the next one's. */
    return status && iv_size && cs_device_zeroize(device) ? CS_CIPHER_FAILED : status;
}

cs_status cs_device_aad(cs_device *device, const uint8_t *aad, size_t size)
{
    if (!device->failed && (!device->open || !is_mode(device, CS_MODE_GCM, CS_MODE_MGM) || device->unit_filled))
        return CS_BAD_ORDER;
    send(device, &(output){0}, CS_PART_AAD, aad, size);
    return device->failed ? CS_CIPHER_FAILED : CS_OK;
}

cs_status cs_device_update(cs_device *device, uint8_t *text, size_t *written, const uint8_t *in, size_t size)
{
    output out = {text, NULL, 0, 0};
    *written = 0;
    if (!device->failed && !device->open)
        return CS_BAD_ORDER;
    /* From 1 to a unit, once there is any text. */
    if (size > 0)
        device->unit_filled = (device->unit_filled + size - 1) % device->unit_size + 1;
    device->owed += gives_text(device) ? size : 0;
    send(device, &out, CS_PART_TEXT, in, size);
    for (uint32_t patience = CS_DEVICE_PATIENCE; device->owed > device->held && !device->failed;) {
        poll(device, &out, &patience);
        if (patience == 1) {
            /* A refused message gives no text, and the hardware says so only at its end. */
            device->owed = 0;
            return cs_device_final(device, text, written, NULL, 0) == CS_BAD_ORDER ? CS_BAD_ORDER : fail(device);
        }
    }
    *written = device->failed ? 0 : out.written;
    return device->failed ? CS_CIPHER_FAILED : CS_OK;
}

cs_status cs_device_final(cs_device *device, uint8_t *text, size_t *written, uint8_t *tag, size_t tag_size)
{
    bool checks = is_mode(device, CS_MODE_GCM, CS_MODE_MGM) && device->config & (CS_CONFIG_DECRYPT | CS_CONFIG_VERIFY);
    output out = {text, tag, 0, checks ? 0 : tag_size};
    *written = 0;
    if (!device->failed && !device->open)
        return CS_BAD_ORDER;
    bool bare = is_block_cipher(device) && !has_parts(device), partial = bare && device->unit_filled % device->block_size;
    /* Zeros fill a bare core's spare lanes, or a partial block, and their results are dropped. */
    for (size_t filled = device->unit_filled; bare && filled % device->unit_size; filled++)
        send(device, &out, CS_PART_TEXT, (const uint8_t[]){0}, 1);
    if (checks)
        send(device, &out, CS_PART_TAG, tag, tag_size);
    end_part(device, &out, 0);
    /* The last word can be read only a cycle after DONE is set, so DONE must have been seen before. */
    uint32_t patience = CS_DEVICE_PATIENCE, status = 0, before;
    do
        before = status, status = poll(device, &out, &patience);
    while (!device->failed && (!(before & CS_STATUS_DONE) || status & CS_STATUS_READABLE));
    device->open = false;

    cs_status result = verdict(device);
    if (!result)
        result = partial ? CS_PARTIAL_BLOCK : out.tag_left ? CS_BAD_TAG_SIZE : device->owed ? fail(device) : CS_OK;
    if (result)
        cs_wipe(text, out.written);
    else
        *written = out.written;
    return result;
}

static void blocks(cs_device *device, uint32_t config, uint8_t *out, const uint8_t *in, size_t count)
{
    size_t written = 0, rest;
    if (cs_device_start(device, config, NULL, 0)
        || cs_device_update(device, out, &written, in, count * device->block_size)
        || cs_device_final(device, out + written, &rest, NULL, 0))
        fail(device);
}

static void encrypt(const void *device, uint8_t *out, const uint8_t *in, size_t count)
{
    blocks((cs_device *)device, 0, out, in, count);
}

static void decrypt(const void *device, uint8_t *out, const uint8_t *in, size_t count)
{
    blocks((cs_device *)device, CS_CONFIG_DECRYPT, out, in, count);
}

static int rekey(void *device, size_t block_size, const uint8_t *key, size_t key_size)
{
    (void)block_size;
    return cs_device_key(device, key, key_size) ? (int)fail(device) : 0;
}

cs_cipher cs_device_cipher(cs_device *device)
{
    bool usable = is_block_cipher(device) && (!has_parts(device) || CS_GET(device->caps, CAPS_MODES) >> CS_MODE_ECB & 1);
    /* The mode layer refuses a block size of zero. */
    return (cs_cipher){
        device, usable ? device->block_size : 0, encrypt, device->caps & CS_CAPS_DECRYPTS ? decrypt : NULL,
        rekey,  &device->failed,
    };
}
