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

void plaza_decoder_start(plaza_decoder *decoder, const plaza_allocator *allocator, void *space, size_t size) {
    decoder->allocator = allocator;
    decoder->next = space;
    decoder->left = size;
    decoder->spilled = NULL;
}

void *plaza_decoder_unpack(plaza_decoder *decoder, const ProtobufCMessageDescriptor *descriptor, const uint8_t *data,
                           size_t size) {
    ProtobufCAllocator arena = {.alloc = take, .free = keep, .allocator_data = decoder};
    return protobuf_c_message_unpack(descriptor, &arena, size, data);
}

void *plaza_decode(plaza_decoder *decoder, const plaza_allocator *allocator,
                   const ProtobufCMessageDescriptor *descriptor, const uint8_t *data, size_t size) {
    plaza_decoder_start(decoder, allocator, decoder->space, sizeof decoder->space);
    return plaza_decoder_unpack(decoder, descriptor, data, size);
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

plaza_status plaza_check_hello(const Plaza__Hello *hello, plaza_error *error) {
    if (hello->protocol_version != PLAZA_PROTOCOL_VERSION) {
        return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "the server speaks protocol version %d, and the client %u",
                          PLAZA_PROTOCOL_VERSION, hello->protocol_version);
    }
    size_t size = hello->credential ? hello->credential->secret.len : 0;
    if (size != 0 && size != PLAZA_CREDENTIAL_SIZE) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a guest's credential has %d bytes, not %zu",
                          PLAZA_CREDENTIAL_SIZE, size);
    }
    return plaza_check_profile(hello->name, (const char *const *)hello->outfit, hello->n_outfit, PLAZA_ERR_PROTOCOL,
                               error);
}

static const plaza_status goodbyes[] = {
    [PLAZA__GOODBYE__REASON__OTHER] = PLAZA_ERR_REFUSED,
    [PLAZA__GOODBYE__REASON__ASKED] = PLAZA_OK,
    [PLAZA__GOODBYE__REASON__SERVER_FULL] = PLAZA_ERR_SERVER_FULL,
    [PLAZA__GOODBYE__REASON__SERVER_STOPPED] = PLAZA_ERR_SERVER_STOPPED,
    [PLAZA__GOODBYE__REASON__WRONG_VERSION] = PLAZA_ERR_VERSION,
    [PLAZA__GOODBYE__REASON__BAD_MESSAGE] = PLAZA_ERR_PROTOCOL,
    [PLAZA__GOODBYE__REASON__TIMEOUT] = PLAZA_ERR_TIMEOUT,
    [PLAZA__GOODBYE__REASON__BAD_TICKET] = PLAZA_ERR_TICKET,
    [PLAZA__GOODBYE__REASON__REPLACED] = PLAZA_ERR_REPLACED,
    [PLAZA__GOODBYE__REASON__KICKED] = PLAZA_ERR_KICKED,
    [PLAZA__GOODBYE__REASON__BANNED] = PLAZA_ERR_BANNED,
    [PLAZA__GOODBYE__REASON__SERVER_BUSY] = PLAZA_ERR_SERVER_BUSY,
};

Plaza__Goodbye__Reason plaza_goodbye_reason(plaza_status status) {
    size_t reason = PLAZA_COUNT(goodbyes) - 1;
    while (reason > 0 && goodbyes[reason] != status) reason--;
    return (Plaza__Goodbye__Reason)reason;
}

plaza_status plaza_goodbye_status(Plaza__Goodbye__Reason reason) {
    return (size_t)reason < PLAZA_COUNT(goodbyes) ? goodbyes[reason] : PLAZA_ERR_REFUSED;
}
