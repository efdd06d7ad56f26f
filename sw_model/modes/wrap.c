/* Kalyna's key wrap. The first half-block is the standard's `a`, and the others are its queue, kept as a
 * ring: six turns bring every entry back to its place. */
#include "parts.h"

enum { TURNS = 6 };

/* ORs the bytes of `value` in from any bit. Bits are numbered from the top of each byte. */
static void put_bits(uint8_t *data, size_t bit, const uint8_t *value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        data[bit / 8 + i] |= value[i] >> bit % 8;
        data[bit / 8 + i + 1] |= (uint8_t)(value[i] << (8 - bit % 8));
    }
}

static void xor_step(uint8_t *half_block, size_t step)
{
    uint8_t number[8];
    cs_store64_le(number, step);
    cs_xor_into(half_block, number, sizeof number);
}

cs_status cs_wrap(const cs_cipher *cipher, uint8_t *data, size_t *size, size_t bits)
{
    size_t block = cipher->block_size, half = block / 2, used = (bits + 7) / 8;
    uint8_t pair[CS_MAX_BLOCK];
    if (block != 16 && block != 32 && block != 64)
        return CS_BAD_CIPHER;
    if (bits < 8 * block)
        return CS_TOO_SHORT;
    bool padded = bits % (8 * block);
    *size = (padded ? (bits / 8 + half) / block * block + block : used) + block;
    cs_wipe(data + used, *size - used);
    if (padded) {
        data[used - 1] &= (uint8_t)(0xff << (8 * used - bits));
        cs_store(pair, half, bits, CS_LITTLE);
        pair[half] = 0x80;
        put_bits(data, bits, pair, half + 1);
    }

    size_t entries = *size / half - 1;
    for (size_t step = 0; step < TURNS * entries; step++) {
        uint8_t *entry = data + half * (1 + step % entries);
        cs_copy(pair, data, half);
        cs_copy(pair + half, entry, half);
        cipher->encrypt(cipher->context, pair, pair, 1);
        cs_copy(entry, pair, half);
        cs_copy(data, pair + half, half);
        xor_step(data, step + 1);
    }
    cs_wipe(pair, sizeof pair);
    if (cs_failed(cipher))
        cs_wipe(data, *size);
    return cs_failed(cipher) ? CS_CIPHER_FAILED : CS_OK;
}

/* Tries every place in the last block for the padding's 1 bit, so that the time does not show which fits.
 * Returns 1 if one does, and sets `bits` to the message's length. */
static uint32_t find_length(size_t *bits, const uint8_t *data, size_t size, size_t block)
{
    size_t half = block / 2;
    uint32_t found = 0;
    *bits = 0;
    for (size_t marker = 8 * (size - block); marker < 8 * size; marker++) {
        size_t length = marker - 8 * half, start = length / 8;
        if (marker < 8 * (block + half) || length % (8 * block) == 0)
            continue;
        uint8_t field[CS_MAX_BLOCK / 2 + 1], tail[2 * CS_MAX_BLOCK] = {0};
        cs_store(field, half, length, CS_LITTLE);
        field[half] = 0x80;
        put_bits(tail, length % 8, field, half + 1);
        uint32_t differences = (data[start] ^ tail[0]) & 0xff >> length % 8;
        for (size_t i = 1; i < size - start; i++)
            differences |= data[start + i] ^ tail[i];
        found |= cs_is_zero(differences);
        *bits |= length & -(size_t)cs_is_zero(differences);
    }
    return found;
}

cs_status cs_unwrap(const cs_cipher *cipher, uint8_t *data, size_t *bits, size_t size, bool padded)
{
    size_t block = cipher->block_size, half = block / 2;
    uint8_t pair[CS_MAX_BLOCK];
    if ((block != 16 && block != 32 && block != 64) || !cipher->decrypt)
        return CS_BAD_CIPHER;
    if (size % block || size < 2 * block)
        return size % block ? CS_PARTIAL_BLOCK : CS_TOO_SHORT;
    if (size > SIZE_MAX / 8)
        return CS_TOO_LONG;

    size_t entries = size / half - 1;
    for (size_t step = TURNS * entries; step-- > 0;) {
        uint8_t *entry = data + half * (1 + step % entries);
        xor_step(data, step + 1);
        cs_copy(pair, entry, half);
        cs_copy(pair + half, data, half);
        cipher->decrypt(cipher->context, pair, pair, 1);
        cs_copy(data, pair, half);
        cs_copy(entry, pair + half, half);
    }
    cs_wipe(pair, sizeof pair);

    uint32_t check = 0;
    for (size_t i = size - block; i < size; i++)
        check |= data[i];
    size_t length = 8 * (size - block);
    uint32_t passed = cs_is_zero(check) & (padded ? find_length(&length, data, size - block, block) : 1);
    passed &= !cs_failed(cipher);
    length &= -(size_t)passed;
    CS_DECLASSIFY(passed);
    CS_DECLASSIFY(length);
    *bits = length;
    data[length / 8] &= (uint8_t)(0xff00 >> length % 8);
    cs_wipe(data + (length + 7) / 8, size - (length + 7) / 8);
    return passed ? CS_OK : cs_failed(cipher) ? CS_CIPHER_FAILED : CS_BAD_WRAP;
}
