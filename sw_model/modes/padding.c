#include "parts.h"

size_t cs_padding(uint8_t *out, uint64_t length, size_t block_size, int procedure)
{
    size_t size = block_size - (size_t)length % block_size;
    if (size == block_size && procedure != 2)
        return 0;
    for (size_t i = 0; i < size; i++)
        out[i] = i == 0 && procedure != 1 ? 0x80 : 0;
    return size;
}

size_t cs_fill(uint8_t *data, size_t size, size_t block_size, size_t spare_bits)
{
    if (spare_bits)
        data[size - 1] = (uint8_t)((data[size - 1] >> (spare_bits - 1) | 1) << (spare_bits - 1));
    return size + cs_padding(data + size, size, block_size, spare_bits ? 1 : 3);
}

cs_status cs_unpad(size_t *size, const uint8_t *block, size_t block_size)
{
    uint32_t marker = 0, place = 0;
    for (uint32_t i = 0; i < block_size; i++) {
        uint32_t nonzero = cs_is_zero(block[i]) - 1;
        marker ^= (marker ^ block[i]) & nonzero;
        place ^= (place ^ i) & nonzero;
    }
    uint32_t passed = cs_is_zero(marker ^ 0x80);
    place &= -passed;
    CS_DECLASSIFY(passed);
    CS_DECLASSIFY(place);
    *size = place;
    return passed ? CS_OK : CS_BAD_PADDING;
}
