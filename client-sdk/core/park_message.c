#include "client-sdk/core/park_message.h"

#include "sim/base/bit_ops.h"
#include "sim/base/text.h"

static void copy_name(char name[PLAZA_PARK_NAME_MAX + 1], const char *text) {
    plaza_text_copy(name, PLAZA_PARK_NAME_MAX + 1, text);
    plaza_text_clean(name);
}

static plaza_box box_of(const Plaza__Park__Box *wire) {
    return (plaza_box){plaza_vec3_from_wire(wire->center), plaza_vec3_from_wire(wire->size), wire->yaw};
}

static uint32_t venue_of(const Plaza__Park__Box *wire) {
    return wire->venue ? wire->venue - 1 : PLAZA_NO_VENUE;
}

static plaza_status build(const plaza_allocator *allocator, const Plaza__Park *wire, plaza_park **out,
                          plaza_error *error) {
    plaza_park_info info = {.min = plaza_vec3_from_wire(wire->min),
                            .max = plaza_vec3_from_wire(wire->max),
                            .max_speed = wire->max_speed,
                            .jump_height = wire->jump_height,
                            .avatar_radius = wire->avatar_radius,
                            .avatar_height = wire->avatar_height,
                            .enter_anywhere = wire->enter_anywhere != 0,
                            .venue_count = (uint32_t)wire->n_venues,
                            .solid_count = (uint32_t)wire->n_solids,
                            .zone_count = (uint32_t)wire->n_zones};
    copy_name(info.name, wire->name);
    plaza_park *park = NULL;
    plaza_status status = plaza_park_allocate(allocator, &info, 0, &park, error);
    if (status != PLAZA_OK) return status;

    for (size_t i = 0; i < wire->n_venues; i++) {
        copy_name(park->venues[i].name, wire->venues[i]->name);
        park->venues[i].position = plaza_vec3_from_wire(wire->venues[i]->position);
        park->venues[i].yaw = wire->venues[i]->yaw;
    }
    for (size_t i = 0; i < wire->n_solids; i++) {
        park->solids[i] = (plaza_solid){box_of(wire->solids[i]), venue_of(wire->solids[i])};
    }
    for (size_t i = 0; i < wire->n_zones; i++) {
        copy_name(park->zones[i].name, wire->zones[i]->name);
        park->zones[i].box = box_of(wire->zones[i]);
        park->zones[i].venue = venue_of(wire->zones[i]);
    }
    status = plaza_park_finish(park, error);
    if (status == PLAZA_OK) {
        *out = park;
    } else {
        plaza_park_destroy(park);
    }
    return status;
}

plaza_status plaza_decode_park(const plaza_allocator *allocator, ProtobufCBinaryData content, uint64_t hash,
                               plaza_park **out, plaza_error *error) {
    if (plaza_hash(content.data, content.len) != hash) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server's park does not match its hash");
    }
    plaza_decoder decoder;
    const Plaza__Park *wire = plaza_decode(&decoder, allocator, &plaza__park__descriptor, content.data, content.len);
    plaza_status status =
        wire ? build(allocator, wire, out, error) : PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "malformed");
    plaza_decoder_release(&decoder);
    if (status != PLAZA_OK) plaza_error_prefix(error, "the server's park");
    return status;
}
