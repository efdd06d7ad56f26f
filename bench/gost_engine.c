/* The OpenSSL GOST engine's Kuznyechik in ECB mode, behind the reference's interface. */
#define OPENSSL_SUPPRESS_DEPRECATED /* The engine interface is. */
#include <openssl/engine.h>
#include <openssl/evp.h>

/* One key at a time is all that a timing needs, so the context is empty and nothing has to be freed. */
static EVP_CIPHER_CTX *directions[2];
static ENGINE *engine;

const size_t peer_kuznyechik_context_size = 1;

/* Returns -1 if the engine is not installed. */
int peer_kuznyechik_init(void *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    (void)ctx, (void)block_size, (void)key_size;
    if (!engine && !(engine = ENGINE_by_id("gost")))
        return -1;
    const EVP_CIPHER *cipher = ENGINE_get_cipher(engine, NID_kuznyechik_ecb);
    for (int encrypt = 0; encrypt < 2; encrypt++) {
        EVP_CIPHER_CTX_free(directions[encrypt]);
        directions[encrypt] = EVP_CIPHER_CTX_new();
        if (!cipher || !EVP_CipherInit_ex(directions[encrypt], cipher, engine, key, NULL, encrypt))
            return -1;
    }
    return 0;
}

void peer_kuznyechik_encrypt(const void *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    (void)ctx;
    EVP_Cipher(directions[1], out, in, 16 * blocks);
}

void peer_kuznyechik_decrypt(const void *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    (void)ctx;
    EVP_Cipher(directions[0], out, in, 16 * blocks);
}
