// Crypto++'s Kalyna in ECB mode, behind the reference's interface.
#include <cryptopp/kalyna.h>
#include <cryptopp/modes.h>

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

extern "C" {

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
