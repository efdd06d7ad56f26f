// Crypto++'s Kalyna in ECB mode, behind the reference's interface; and its better-known ciphers, for scale.
#include <cryptopp/aes.h>
#include <cryptopp/hc128.h>
#include <cryptopp/hc256.h>
#include <cryptopp/kalyna.h>
#include <cryptopp/modes.h>
#include <cryptopp/rabbit.h>
#include <cryptopp/salsa.h>
#include <cryptopp/sosemanuk.h>

#include <memory>

using namespace CryptoPP;

// One key at a time is all that a timing needs, so the context is empty and nothing has to be freed.
static std::unique_ptr<SymmetricCipher> forward, backward;
static size_t block;

template <class Cipher> static void set_key(const byte *key, size_t key_size)
{
    forward.reset(new typename ECB_Mode<Cipher>::Encryption(key, key_size));
    backward.reset(new typename ECB_Mode<Cipher>::Decryption(key, key_size));
}

static const byte zeros[32] = {};

template <class Cipher> static SymmetricCipher *stream_cipher(size_t key_size)
{
    static typename Cipher::Encryption cipher;
    cipher.SetKeyWithIV(zeros, key_size, zeros);
    return &cipher;
}

extern "C" {

SymmetricCipher *peer_other(int number)
{
    static ECB_Mode<AES>::Encryption aes(zeros, 16);
    SymmetricCipher *ciphers[] = {
        &aes, stream_cipher<HC128>(16), stream_cipher<HC256>(32),
        stream_cipher<RabbitWithIV>(16), stream_cipher<Salsa20>(32), stream_cipher<Sosemanuk>(16),
    };
    return ciphers[number];
}

void peer_other_encrypt(SymmetricCipher *cipher, byte *out, const byte *in, size_t size)
{
    cipher->ProcessData(out, in, size);
}

extern const size_t peer_kalyna_context_size = 1;

int peer_kalyna_init(void *, size_t block_size, const byte *key, size_t key_size)
{
    block = block_size;
    (block == 16 ? set_key<Kalyna128> : block == 32 ? set_key<Kalyna256> : set_key<Kalyna512>)(key, key_size);
    return 0;
}

void peer_kalyna_encrypt(const void *, byte *out, const byte *in, size_t blocks)
{
    forward->ProcessData(out, in, blocks * block);
}

void peer_kalyna_decrypt(const void *, byte *out, const byte *in, size_t blocks)
{
    backward->ProcessData(out, in, blocks * block);
}
}
