/* What a node's physics markup says, in whichever of the KHR and OMI extensions or their drafts it is written. */
#ifndef PLAZA_GLTF_PHYSICS_H
#define PLAZA_GLTF_PHYSICS_H

#include "sim/gltf/geometry.h"

/* Its JSON values belong to the document, and may be NULL. */
typedef struct plaza_physics {
    bool is_collider, is_trigger;
    bool is_compound; /* The node is a trigger that is made of others: its members, or else all the nodes below it. */
    bool has_trigger_shapes; /* The shapes below the node are triggers although they do not say so. */
    bool has_filter;
    uint32_t trigger_source; /* The node whose meshes are its trigger, or PLAZA_GLTF_NONE. */
    json_t *members, *motion, *material, *joint, *joint_settings;
} plaza_physics;

typedef struct plaza_shape_sink {
    void *context;
    void (*add)(void *context, uint32_t fixture_kind, plaza_shape_run run);
    bool wants_zones; /* Whether colliders also become zones. */
} plaza_shape_sink;

/* Gives the node's shapes to the sink. With a NULL sink, no shapes are made. */
plaza_physics plaza_read_physics(plaza_geometry *geometry, const plaza_json *node, bool has_trigger_shapes,
                                 const plaza_shape_sink *sink);

#endif
