/* The values that many things in a JSON park have: points, angles, names, turns and shapes. */
#ifndef PLAZA_LEVEL_VALUES_JSON_H
#define PLAZA_LEVEL_VALUES_JSON_H

#include "sim/json/reader.h"
#include "sim/park/park.h"

#define PLAZA_TURN_KEYS "yaw_degrees", "pitch_degrees", "roll_degrees"
#define PLAZA_LARGEST_LENGTH (2 * PLAZA_PARK_REACH)

plaza_vec3 plaza_read_point(const plaza_json *node);
float plaza_read_degrees(const plaza_json *object, const char *key);
bool plaza_read_switch(const plaza_json *object, const char *key);
void plaza_read_name(const plaza_json *node, const char *fallback, char name[PLAZA_PARK_NAME_MAX + 1]);

/* Scales, rolls about Z, pitches about X, turns about Y and moves. */
plaza_transform plaza_read_placing(const plaza_json *node, const plaza_json *position, plaza_vec3 scale);

/* Returns the scale that makes the shape its size. `other_keys` has up to 20 keys that the node may have besides
 * `center` and those of its shape, and ends with NULL. */
plaza_vec3 plaza_read_unit_shape(plaza_park *park, const plaza_json *node, const char *const *other_keys,
                                 uint32_t *shape);

/* The number of the key that the node names, or 0 if it is absent. */
uint32_t plaza_read_key(plaza_park *park, const plaza_json *node);

#define PLAZA_PATCH_KEYS "max_speed", "jump_height", "gravity", "scale", "mode"

extern const char *const plaza_mode_names[PLAZA_MODE_STILL + 1];

/* Reads PLAZA_PATCH_KEYS and "launch". The caller checks that the object has no other keys. */
plaza_patch plaza_read_patch(const plaza_json *object);

/* Reads a solid's "key" or a zone's "movement". */
void plaza_read_grants(plaza_park *park, const plaza_json *node, plaza_fixture_spec *spec);

/* Fails the node, which names a `what` that does not exist. `closest` is what it may have meant, or NULL. */
void plaza_fail_unknown_name(const plaza_json *node, const char *what, const char *closest);

#endif
