/* Secondary motion: the hair and cloth of a crowd of characters. docs/secondary.md is the guide.
 *
 * Each frame: place and animate the characters, update, and read the results. Use a simulation from one thread at a
 * time, apart from its jobs and the functions that take it as const. Only dressing and setting a cue allocate.
 * A function with a `capacity` returns how many results there are, 0 for an unknown character, and writes at most that
 * many. Structs that come with a size only grow at their ends. */
#ifndef PLAZA_SECONDARY_H
#define PLAZA_SECONDARY_H

#include <plaza/rig.h>
#include <plaza/world.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_secondary plaza_secondary;

/* The host chooses it: an avatar's id, or PLAZA_CHARACTER_LOCAL plus any number for a character that is no avatar. */
typedef uint64_t plaza_character_id;
#define PLAZA_CHARACTER_LOCAL (UINT64_C(1) << 63)

typedef struct plaza_secondary_config {
    uint32_t size;       /* Bytes of this struct as the caller knows it. */
    uint32_t capacity;   /* Characters. Default 1024. */
    uint32_t substep_hz; /* The step rate of rods and sheets, from 200 to 300. Default 240. Springs step at 60 Hz. */
    float gravity;       /* On rods and sheets, in m/s each second. Default 9.81. */
    float full_distance; /* The distance from the view within which a character gets PLAZA_DETAIL_FULL. Default 15. */
    /* The distance from the view within which a character gets PLAZA_DETAIL_SPRINGS. Default 40. */
    float spring_distance;
    uint32_t budget; /* The work allowed in a frame, in steps of one spring joint. Default 300000. */
} plaza_secondary_config;

/* Sets config->size and the defaults. Writes at most `size` bytes. */
PLAZA_API void plaza_secondary_config_defaults(plaza_secondary_config *config, uint32_t size);

/* `config` and `allocator` may be NULL. */
PLAZA_API plaza_status plaza_secondary_create(const plaza_secondary_config *config, const plaza_allocator *allocator,
                                              plaza_secondary **out, plaza_error *error);

/* Changes anything but the capacity. */
PLAZA_API plaza_status plaza_secondary_configure(plaza_secondary *secondary, const plaza_secondary_config *config,
                                                 plaza_error *error);

/* Accepts NULL. */
PLAZA_API void plaza_secondary_destroy(plaza_secondary *secondary);

/* ---- Characters */

/* Adds a character at the origin in its rest pose, or gives an existing character another rig, in which it settles. */
PLAZA_API plaza_status plaza_secondary_dress(plaza_secondary *secondary, plaza_character_id id, plaza_rig *rig,
                                             plaza_error *error);

/* Also removes the cues that are for this character alone. An unknown id is ignored. */
PLAZA_API void plaza_secondary_remove(plaza_secondary *secondary, plaza_character_id id);

/* Where the rig's origin is in the world at the next update. If `platform` is not NULL, it is the pose at that time of
 * what the character rides, and hair and cloth feel only the motion relative to the platform. */
PLAZA_API plaza_status plaza_secondary_place(plaza_secondary *secondary, plaza_character_id id,
                                             const plaza_bone_pose *pose, const plaza_bone_pose *platform,
                                             plaza_error *error);

/* Gives bones their animated poses, each within its parent; the others stay as they were. With `bones` NULL they are
 * the first `count`. Pass the animation, and never a result: a joint's pose here is what its physics bends
 * away from. */
PLAZA_API plaza_status plaza_secondary_animate(plaza_secondary *secondary, plaza_character_id id, const uint32_t *bones,
                                               const plaza_bone_pose *poses, uint32_t count, plaza_error *error);

/* Replaces the positions that a mesh is skinned from, as blend shapes do. `count` is all of its vertices. */
PLAZA_API plaza_status plaza_secondary_deform(plaza_secondary *secondary, plaza_character_id id, uint32_t mesh,
                                              const plaza_vec3 *positions, uint32_t count, plaza_error *error);

enum {
    /* The character did not travel to its next place, or that place is on another platform. */
    PLAZA_CHARACTER_TELEPORTED = 1,
    PLAZA_CHARACTER_CUT = 2,   /* The character's next pose does not follow from the last, so it is to settle there. */
    PLAZA_CHARACTER_MENDED = 4 /* The character's broken links are whole again. */
};

/* Applies to the next update. Large jumps of place or pose are noticed without this call. */
PLAZA_API plaza_status plaza_secondary_notify(plaza_secondary *secondary, plaza_character_id id, uint32_t flags,
                                              plaza_error *error);

/* ---- Detail and surroundings */

enum {
    PLAZA_DETAIL_REST = 0,    /* As animated. */
    PLAZA_DETAIL_SPRINGS = 1, /* Every chain is a spring, and meets only its own volumes and cues. Sheets rest. */
    PLAZA_DETAIL_FULL = 2
};

/* Characters rest unless they are within `half_angle` of `forward`. Until this is called, all count as near. */
PLAZA_API plaza_status plaza_secondary_set_view(plaza_secondary *secondary, plaza_vec3 eye, plaza_vec3 forward,
                                                float half_angle, plaza_error *error);

/* The highest detail that a character gets, such as PLAZA_DETAIL_REST while a wall hides it. */
PLAZA_API plaza_status plaza_secondary_limit_detail(plaza_secondary *secondary, plaza_character_id id, uint32_t detail,
                                                    plaza_error *error);

/* The solids that hair and cloth meet in the next update alone: those of a world, which may be NULL, as they are at
 * `time_us`; and level ground at a height, which may be minus infinity. */
PLAZA_API void plaza_secondary_set_world(plaza_secondary *secondary, const plaza_world *world, int64_t time_us,
                                         float ground);

/* ---- A frame */

/* Advances the simulation. 0 seconds changes nothing, and over a quarter of a second settles every character. */
PLAZA_API plaza_status plaza_secondary_update(plaza_secondary *secondary, float seconds, plaza_error *error);

/* plaza_secondary_update in parts. Run each job from 0 to *job_count - 1 once, on any threads, before any other call.
 * The results are the same to the bit. */
PLAZA_API plaza_status plaza_secondary_begin(plaza_secondary *secondary, float seconds, uint32_t *job_count,
                                             plaza_error *error);
PLAZA_API void plaza_secondary_run_job(plaza_secondary *secondary, uint32_t job);

/* ---- Results */

/* This struct's size never changes. */
typedef struct plaza_joint {
    uint32_t bone;
    plaza_vec3 position; /* Within its parent, as is the rotation. */
    plaza_quat rotation;
} plaza_joint;

/* The bones that the simulation moves: every chain's joints in order, and then the attached bones. */
PLAZA_API uint32_t plaza_secondary_get_joints(const plaza_secondary *secondary, plaza_character_id id,
                                              plaza_joint *joints, uint32_t capacity);

/* Every bone, in the space that the character's place takes to the world. It writes nothing unless all fit. */
PLAZA_API uint32_t plaza_secondary_get_bones(const plaza_secondary *secondary, plaza_character_id id,
                                             plaza_bone_pose *poses, uint32_t capacity);

/* A strand's points, in the space that the character's place takes to the world. */
PLAZA_API uint32_t plaza_secondary_get_points(const plaza_secondary *secondary, plaza_character_id id, uint32_t strand,
                                              plaza_vec3 *points, uint32_t capacity);

PLAZA_API uint32_t plaza_secondary_get_broken_links(const plaza_secondary *secondary, plaza_character_id id,
                                                    plaza_rig_link *links, uint32_t capacity);

typedef struct plaza_character_info {
    plaza_bone_pose place;
    uint32_t detail; /* PLAZA_DETAIL_*. This and the next two fields are as of the last update. */
    uint32_t asleep;
    uint32_t work; /* Its share of the budget. */
} plaza_character_info;

/* Returns 1, or 0 without writing for an unknown character. */
PLAZA_API int32_t plaza_secondary_get_info(const plaza_secondary *secondary, plaza_character_id id,
                                           plaza_character_info *info, uint32_t size);

/* ---- Cues: what a director adds at run time */

enum {
    /* These multiply something by the key's `value`. Several that apply multiply each other. */
    PLAZA_CUE_WEIGHT = 0, /* From 0 for the animation to 1 for physics. The blend still collides. */
    PLAZA_CUE_STIFFNESS = 1,
    PLAZA_CUE_GRAVITY = 2,
    PLAZA_CUE_DRAG = 3,
    PLAZA_CUE_RADIUS = 4,
    PLAZA_CUE_MAX_DISTANCE = 5,
    PLAZA_CUE_TOUCH = 6,         /* At 0, other characters' colliders pass through. */
    PLAZA_CUE_WORLD = 7,         /* At 0, the world and the ground pass through. */
    PLAZA_CUE_COLLIDER_SIZE = 8, /* Scales the rig's own volumes whose part is in `parts`. At 0 they are gone. */

    PLAZA_CUE_WIND = 64,    /* The key's `velocity` within its `volume`, or everywhere if that has no shape. */
    PLAZA_CUE_COLLIDER = 65 /* The key's `volume`. */
};

/* Zero is the default of every field. */
typedef struct plaza_cue {
    plaza_character_id character; /* 0 for all. */
    uint32_t parts, layers;       /* Bit n takes in the strands of part or layer n. 0 takes in all. */
    uint32_t kind;                /* PLAZA_CUE_*. */
    uint32_t bone;   /* 0 for a volume in the world, or 1 + the bone of each character that it is within. */
    uint32_t loops;  /* 1 to start again at the last key's time, instead of staying as that key is. */
    float gust_size; /* Of wind, in metres. 0 means 2. */
} plaza_cue;

/* A cue goes in a straight line from each key to the next. This struct's size never changes. */
typedef struct plaza_cue_key {
    float time;          /* In seconds of updates since the cue was set. */
    float value;         /* For wind, the speed of its turbulence in m/s. */
    plaza_vec3 velocity; /* In the world. */
    plaza_volume volume; /* Every key has the same shape. */
} plaza_cue_key;

enum { PLAZA_MAX_CUES = 1024 };

/* Sets the cue with a number of the host's choice, in place of any cue with that number. Passing no keys removes the
 * cue. */
PLAZA_API plaza_status plaza_secondary_set_cue(plaza_secondary *secondary, uint64_t number, const plaza_cue *cue,
                                               uint32_t size, const plaza_cue_key *keys, uint32_t key_count,
                                               plaza_error *error);

/* ---- Rewinding */

/* Returns the size of the state: the clock that cues run on, and all about each character. Writes it if it fits. The
 * cues themselves and the view are not part of it. The state is for the same build of the library to restore, and not
 * for storage. */
PLAZA_API uint64_t plaza_secondary_save(const plaza_secondary *secondary, void *buffer, uint64_t capacity);

/* Needs every saved character to be there in an equal rig. The same calls then give the same results to the bit. */
PLAZA_API plaza_status plaza_secondary_restore(plaza_secondary *secondary, const void *buffer, uint64_t size,
                                               plaza_error *error);

#ifdef __cplusplus
}
#endif

#endif
