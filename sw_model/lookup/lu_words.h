/* What the forms share. They are for little-endian processors. */
#include "lookup.h"
#include "lu_tables.h"

#define INLINE inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("GCC unroll 16") for (size_t i = 0; i < count; i++)
/* Only the large form unrolls this, and not for size: unrolled, it can outgrow an instruction cache. */
#if defined(CS_TABLES) && !defined(__OPTIMIZE_SIZE__)
#define EACH_IF_LARGE EACH
#else
#define EACH_IF_LARGE(i, count) _Pragma("GCC unroll 1") for (size_t i = 0; i < count; i++)
#endif

typedef uint32_t any_word __attribute__((may_alias));

/* `size` is a multiple of 4. Both may be the same place. */
static INLINE void move_words(void *to, const void *from, size_t size)
{
    if (((uintptr_t)to | (uintptr_t)from) % 4) {
        cs_copy(to, from, size);
        return;
    }
    EACH(i, size / 4)
        ((any_word *)to)[i] = ((const any_word *)from)[i];
}
