#include "soc.h"
#include "units.h"

static cs_device devices[DEVICE_COUNT];

const size_t unit_context_size = sizeof(cs_device);

bool units_zeroize(void)
{
    bool answered = true;
    for (size_t i = 0; i < DEVICE_COUNT; i++)
        answered &= !cs_device_open(&devices[i], CORE_REGISTERS(i));
    return answered;
}

cs_status unit_prepare(const unit *it, span key, span iv)
{
    (void)iv;
    cs_status status = cs_device_zeroize(&devices[it->device]);
    return status || it->kind == CS_KIND_HASH ? status : cs_device_key(&devices[it->device], key.bytes, key.size);
}

cs_cipher unit_cipher(const unit *it)
{
    return cs_device_cipher(&devices[it->device]);
}

cs_status unit_mode_update(cs_mode *mode, uint8_t *out, size_t *written, const uint8_t *in, size_t size)
{
    return cs_device_mode_update(mode, out, written, in, size);
}

cs_status unit_start(const unit *it, span iv, bool more)
{
    uint32_t config = CS_PUT(CONFIG_VARIANT, it->variant) | CS_PUT(CONFIG_MORE, more);
    return cs_device_start(&devices[it->device], config, iv.bytes, iv.size);
}

cs_status unit_update(const unit *it, uint8_t *out, size_t *written, const uint8_t *in, size_t size)
{
    return cs_device_update(&devices[it->device], out, written, in, size);
}

cs_status unit_final(const unit *it, uint8_t *out, size_t *written)
{
    cs_status status = cs_device_final(&devices[it->device], out, written, out, it->digest_size);
    *written += status ? 0 : it->digest_size;
    return status;
}
