#include "protocol/messages.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum { ALIGNMENT = alignof(max_align_t), SPILL_SIZE = 256 * 1024 };

static void *take(void *context, size_t size) {
    plaza_decoder *decoder = context;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > decoder->left) {
        size_t spill = size > SPILL_SIZE ? size : SPILL_SIZE;
        void **block = plaza_alloc(decoder->allocator, 1, ALIGNMENT + spill);
        if (!block) return NULL;
        *block = decoder->spilled;
        decoder->spilled = block;
        decoder->next = (char *)block + ALIGNMENT;
        decoder->left = spill;
    }
    void *taken = decoder->next;
    decoder->next += size;
    decoder->left -= size;
    return taken;
}

static void keep(void *context, void *block) {
    (void)context;
    (void)block;
}

void *plaza_decode(plaza_decoder *decoder, const plaza_allocator *allocator,
                   const ProtobufCMessageDescriptor *descriptor, const uint8_t *data, size_t size) {
    decoder->allocator = allocator;
    decoder->next = decoder->space;
    decoder->left = sizeof decoder->space;
    decoder->spilled = NULL;
    ProtobufCAllocator arena = {.alloc = take, .free = keep, .allocator_data = decoder};
    return protobuf_c_message_unpack(descriptor, &arena, size, data);
}

void plaza_decoder_release(plaza_decoder *decoder) {
    while (decoder->spilled) {
        void **block = decoder->spilled;
        decoder->spilled = *block;
        plaza_free(decoder->allocator, block);
    }
}

plaza_status plaza_check_profile(const char *name, const char *const *outfit, size_t slots, plaza_status status,
                                 plaza_error *error) {
    if (!name || !*name || !plaza_text_is_plain(name, PLAZA_MAX_NAME)) {
        return PLAZA_FAIL(error, status, "a name must be 1 to %d bytes of UTF-8 without control characters",
                          PLAZA_MAX_NAME);
    }
    if (slots > PLAZA_MAX_OUTFIT_SLOTS) {
        return PLAZA_FAIL(error, status, "an outfit has at most %d slots, not %zu", PLAZA_MAX_OUTFIT_SLOTS, slots);
    }
    for (size_t i = 0; i < slots; i++) {
        if (outfit && outfit[i] && plaza_text_is_plain(outfit[i], PLAZA_MAX_STRING)) continue;
        return PLAZA_FAIL(error, status, "outfit slot %zu must be at most %d bytes of UTF-8 without control characters",
                          i, PLAZA_MAX_STRING);
    }
    return PLAZA_OK;
}
