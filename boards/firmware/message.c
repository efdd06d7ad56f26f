#include "message.h"

#include "kmac.h"
#include "protocol.h"

const unit units[] = {UNITS};

static const cs_mode_type *const types[] = {BLOCK_MODES};

static struct {
    const unit *unit;
    start_request start;
    uint8_t iv[CS_MAX_IV];
    span key, iv_span;
    /* What a hash told a MAC, which could not pass it on. */
    cs_status hash_status;
    bool open, squeezing;
} now;

static union {
    cs_mode mode;
    cs_hmac hmac;
    cs_kmac kmac;
} context;

static bool has_mode_layer(void)
{
    return now.start.mode < sizeof types / sizeof *types;
}

static uint32_t checked(uint32_t status)
{
    status = status ? status : now.hash_status;
    if (status)
        message_abandon();
    return status;
}

void message_abandon(void)
{
    cs_wipe(&now, sizeof now);
    cs_wipe(&context, sizeof context);
}

static void note(cs_status status)
{
    now.hash_status = now.hash_status ? now.hash_status : status;
}

static int hash_init(void *unused, size_t digest_size)
{
    (void)unused, (void)digest_size;
    /* HMAC starts once just to check its sizes. */
    note(unit_prepare(now.unit, now.key, now.iv_span));
    note(unit_start(now.unit, now.iv_span, false));
    return 0;
}

static void hash_update(void *unused, const uint8_t *message, size_t size)
{
    (void)unused;
    note(unit_update(now.unit, NULL, &(size_t){0}, message, size));
}

static void hash_final(void *unused, uint8_t *digest)
{
    (void)unused;
    note(unit_final(now.unit, digest, &(size_t){0}));
}

uint32_t message_prepare(span start, span key)
{
    if (now.open)
        message_abandon();
    if (start.size < sizeof now.start || start.size > sizeof now.start + CS_MAX_IV)
        return STATUS_BAD_REQUEST;
    cs_copy((uint8_t *)&now.start, start.bytes, sizeof now.start);
    now.iv_span = (span){now.iv, start.size - sizeof now.start};
    cs_copy(now.iv, start.bytes + sizeof now.start, now.iv_span.size);
    uint32_t mode = now.start.mode;
    uint32_t kind = mode <= MODE_KW ? CS_KIND_BLOCK : mode == MODE_STREAM ? CS_KIND_STREAM : CS_KIND_HASH;
    if (now.start.unit >= UNIT_COUNT || mode > MODE_KMAC || units[now.start.unit].kind != kind)
        return checked(STATUS_BAD_REQUEST);
    if (mode != MODE_HASH && !key.bytes)
        return checked(STATUS_NO_KEY);
    now.unit = &units[now.start.unit], now.key = key;
    return checked(unit_prepare(now.unit, key, now.iv_span));
}

uint32_t message_begin(void)
{
    const start_request *start = &now.start;
    cs_hash hash = {NULL, now.unit->block_size, now.unit->digest_size, hash_init, hash_update, hash_final};
    now.open = true;
    if (has_mode_layer()) {
        cs_cipher cipher = unit_cipher(now.unit);
        cs_params params = {
            start->decrypt, now.iv, now.iv_span.size, start->tag_size, start->segment_size, start->nb,
            start->spare_bits, start->section_size, start->first_block, start->aad_size, start->text_size,
        };
        return checked(cs_mode_init(&context.mode, types[start->mode], &cipher, &params));
    }
    switch (start->mode) {
    case MODE_KW:
        return CS_OK;
    case MODE_HMAC:
        return checked(cs_hmac_init(&context.hmac, &hash, now.key.bytes, now.key.size) ? CS_BAD_CIPHER : CS_OK);
    case MODE_KMAC:
        return checked(cs_kmac_init(&context.kmac, &hash, now.key.bytes, now.key.size) ? CS_BAD_CIPHER : CS_OK);
    default:
        return checked(unit_start(now.unit, now.iv_span, start->more));
    }
}

uint32_t message_aad(span aad)
{
    return checked(now.open && has_mode_layer() ? cs_mode_aad(&context.mode, aad.bytes, aad.size) : CS_BAD_ORDER);
}

uint32_t message_update(sink *out, span in)
{
    size_t written = 0;
    cs_status status = CS_OK;
    if (!now.open || now.squeezing || now.start.mode == MODE_KW)
        status = CS_BAD_ORDER;
    else if (has_mode_layer())
        status = unit_mode_update(&context.mode, out->bytes + out->size, &written, in.bytes, in.size);
    else if (now.start.mode == MODE_HMAC)
        cs_hmac_update(&context.hmac, in.bytes, in.size);
    else if (now.start.mode == MODE_KMAC)
        cs_kmac_update(&context.kmac, in.bytes, in.size);
    else
        status = unit_update(now.unit, out->bytes + out->size, &written, in.bytes, in.size);
    out->size += written;
    return checked(status);
}

static cs_status end_mode(uint8_t *out, size_t *written, span in)
{
    uint8_t tag[CS_MAX_BLOCK];
    size_t size = now.start.tag_size;
    bool checks = now.start.decrypt && size;
    /* The mode layer takes a tag size of zero as a block. */
    if (size > sizeof tag || in.size != (checks ? size : 0) || (!size && now.start.mode >= MODE_FIRST_TAGGED))
        return CS_BAD_TAG_SIZE;
    cs_copy(tag, in.bytes, in.size);
    cs_status status = cs_mode_final(&context.mode, out, written, tag);
    now.open = context.mode.phase == CS_VERIFIED;
    if (!status && !checks && now.start.mode >= MODE_FIRST_TAGGED)
        cs_copy(out + *written, tag, size), *written += size;
    return status;
}

static cs_status wrap(uint8_t *out, size_t *written, span in)
{
    cs_cipher cipher = unit_cipher(now.unit);
    cs_copy(out, in.bytes, in.size);
    if (!now.start.decrypt)
        return cs_wrap(&cipher, out, written, 8 * in.size);
    size_t bits = 0;
    cs_status status = cs_unwrap(&cipher, out, &bits, in.size, now.start.padded);
    *written = bits / 8;
    return status ? status : bits % 8 ? CS_PARTIAL_BLOCK : CS_OK;
}

static cs_status end_direct(uint8_t *out, size_t *written, span in)
{
    if (in.size != now.squeezing)
        return CS_BAD_ORDER;
    now.open = now.squeezing ? in.bytes[0] : now.start.more;
    cs_status status = now.squeezing ? unit_start(now.unit, now.iv_span, now.open) : CS_OK;
    now.squeezing = now.open;
    return status ? status : unit_final(now.unit, out, written);
}

uint32_t message_final(sink *out, span in)
{
    if (!now.open)
        return CS_BAD_ORDER;
    uint8_t *end = out->bytes + out->size;
    size_t written = now.unit->digest_size;
    cs_status status = CS_OK;
    now.open = false;
    if (has_mode_layer())
        status = end_mode(end, &written, in);
    else if (now.start.mode == MODE_KW)
        status = wrap(end, &written, in);
    else if (now.start.mode == MODE_HMAC)
        cs_hmac_final(&context.hmac, end);
    else if (now.start.mode == MODE_KMAC)
        cs_kmac_final(&context.kmac, end);
    else
        status = end_direct(end, &written, in);
    out->size += written;
    return checked(status);
}

uint32_t message_second_pass(void)
{
    return checked(now.open && has_mode_layer() ? cs_mode_second_pass(&context.mode) : CS_UNVERIFIED);
}
