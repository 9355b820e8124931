#include "server/core/park_message.h"

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"

/* protobuf-c wants every sub-message behind a pointer. This is the memory for one venue or box. */
typedef struct item {
    Plaza__Park__Venue venue;
    Plaza__Park__Box box;
    Plaza__Vec3 position, size;
} item;

static Plaza__Park__Box *fill_box(item *memory, plaza_box box, uint32_t venue) {
    plaza__park__box__init(&memory->box);
    memory->position = plaza_vec3_to_wire(box.center);
    memory->size = plaza_vec3_to_wire(box.size);
    memory->box.center = &memory->position;
    memory->box.size = &memory->size;
    memory->box.yaw = box.yaw;
    memory->box.venue = venue == PLAZA_NO_VENUE ? 0 : venue + 1;
    return &memory->box;
}

static Plaza__Park__Venue *fill_venue(item *memory, plaza_venue *venue) {
    plaza__park__venue__init(&memory->venue);
    memory->position = plaza_vec3_to_wire(venue->position);
    memory->venue.name = venue->name;
    memory->venue.position = &memory->position;
    memory->venue.yaw = venue->yaw;
    return &memory->venue;
}

static ProtobufCBinaryData pack(const plaza_allocator *allocator, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *data = plaza_alloc(allocator, size, 1);
    if (data) protobuf_c_message_pack(message, data);
    return (ProtobufCBinaryData){size, data};
}

ProtobufCBinaryData plaza_encode_park(const plaza_allocator *allocator, const plaza_park *park, uint64_t *hash) {
    plaza_park_info info = park->info;
    Plaza__Vec3 min = plaza_vec3_to_wire(info.min), max = plaza_vec3_to_wire(info.max);
    Plaza__Park wire = PLAZA__PARK__INIT;
    wire.name = info.name;
    wire.min = &min;
    wire.max = &max;
    wire.max_speed = info.max_speed;
    wire.jump_height = info.jump_height;
    wire.avatar_radius = info.avatar_radius;
    wire.avatar_height = info.avatar_height;
    wire.enter_anywhere = info.enter_anywhere != 0;
    wire.venues = plaza_alloc(allocator, info.venue_count, sizeof(void *));
    wire.solids = plaza_alloc(allocator, info.solid_count, sizeof(void *));
    wire.zones = plaza_alloc(allocator, info.zone_count, sizeof(void *));
    item *items = plaza_alloc(allocator, (size_t)info.venue_count + info.solid_count + info.zone_count, sizeof *items);

    ProtobufCBinaryData content = {0}, message = {0};
    if (items && wire.venues && wire.solids && wire.zones) {
        item *next = items;
        for (plaza_venue *venue = park->venues; venue < park->venues + info.venue_count; venue++) {
            wire.venues[wire.n_venues++] = fill_venue(next++, venue);
        }
        for (plaza_solid *solid = park->solids; solid < park->solids + info.solid_count; solid++) {
            wire.solids[wire.n_solids++] = fill_box(next++, solid->box, solid->venue);
        }
        for (plaza_zone *zone = park->zones; zone < park->zones + info.zone_count; zone++) {
            wire.zones[wire.n_zones] = fill_box(next++, zone->box, zone->venue);
            wire.zones[wire.n_zones++]->name = zone->name;
        }
        content = pack(allocator, &wire.base);
    }
    if (content.data) {
        *hash = plaza_hash(content.data, content.len);
        message = pack(allocator, &PLAZA_TO_CLIENT(PARK, park, content).base);
    }
    plaza_free(allocator, content.data);
    plaza_free(allocator, items);
    plaza_free(allocator, wire.venues);
    plaza_free(allocator, wire.solids);
    plaza_free(allocator, wire.zones);
    return message;
}
