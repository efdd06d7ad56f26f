/* One message at a time, in any mode, on one of the board's units. Any error ends the message. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include "units.h"

enum { UNIT_COUNT = sizeof((unit[]){UNITS}) / sizeof(unit) };

extern const unit units[];

/* Output goes at `bytes + size`, and `size` grows. There must be room for the input and 448 bytes more. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} sink;

/* Reads a START request, and loads the key, which must then stay where it is until message_begin. */
uint32_t message_prepare(span start, span key);
uint32_t message_begin(void);
uint32_t message_aad(span aad);
uint32_t message_update(sink *out, span in);
/* `in` is the tag to check, the whole input of key wrap, or for SHAKE's later blocks a byte that is `more`. */
uint32_t message_final(sink *out, span in);
uint32_t message_second_pass(void);
void message_abandon(void);

#endif
