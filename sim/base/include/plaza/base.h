/* Types that every part of Plaza shares. Units are metres, seconds and radians; +Y is up; axes are right-handed. */
#ifndef PLAZA_BASE_H
#define PLAZA_BASE_H

#include <stdint.h>

#if defined(_WIN32) && defined(PLAZA_BUILDING)
#define PLAZA_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define PLAZA_API __attribute__((visibility("default")))
#else
#define PLAZA_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A value keeps its meaning for good. Later versions may add values. */
typedef int32_t plaza_status;
enum {
    PLAZA_OK = 0,
    PLAZA_ERR_ARGUMENT = 1,        /* The caller passed a value that cannot be used. */
    PLAZA_ERR_STATE = 2,           /* The call makes no sense yet, or any more. */
    PLAZA_ERR_MEMORY = 3,          /* An allocation failed. */
    PLAZA_ERR_CONFIG = 4,          /* A park, a setting or a config struct is wrong. */
    PLAZA_ERR_STALE_ID = 5,        /* The id names something that is gone. */
    PLAZA_ERR_LIMIT = 6,           /* A table with a fixed capacity is full. */
    PLAZA_ERR_FILE = 7,            /* A file cannot be read. */
    PLAZA_ERR_NETWORK = 8,         /* A socket or a name look-up failed, or the other end hung up. */
    PLAZA_ERR_ADDRESS_IN_USE = 9,  /* Another program has the port. */
    PLAZA_ERR_TIMEOUT = 10,        /* The other end was silent for too long. */
    PLAZA_ERR_PROTOCOL = 11,       /* The other end sent a malformed message. */
    PLAZA_ERR_VERSION = 12,        /* The other end speaks another protocol version. */
    PLAZA_ERR_SERVER_FULL = 13,    /* The server has no free place. */
    PLAZA_ERR_SERVER_STOPPED = 14, /* The server is shutting down. */
    PLAZA_ERR_REFUSED = 15,        /* The server refused for a reason that only its message gives. */
    PLAZA_ERR_SERVER_BUSY = 16,    /* The server is overloaded, and admits nobody for now. */
    PLAZA_ERR_SERVER_KEY = 17,     /* The server did not prove a key that the client trusts. */
    PLAZA_ERR_TICKET = 18,         /* The ticket is missing, wrong, expired or spent. */
    PLAZA_ERR_REPLACED = 19,       /* The same account has joined from elsewhere. */
    PLAZA_ERR_KICKED = 20,         /* The operator has ended this session. */
    PLAZA_ERR_BANNED = 21,         /* The operator keeps this account or address out. */
    PLAZA_ERR_STORE = 22,          /* The server's store is down, slow or full, and nothing was changed. */
    PLAZA_ERR_CONFLICT = 23,       /* Someone else got there first. */
    PLAZA_ERR_LACKING = 24,        /* An account does not have what it would have to give. */
    PLAZA_ERR_OUT_OF_REACH = 25,   /* The target is too far away, or behind a solid. */
    PLAZA_ERR_DECLINED = 26        /* The other person said no. */
};

/* Owned by the caller, who may pass NULL instead. Written only when a call fails. */
typedef struct plaza_error {
    plaza_status status; /* What a program branches on. */
    int32_t cause;       /* The lower layer's code, such as an errno, or 0. */
    char message[504];   /* UTF-8, for people: the place and the cause. */
} plaza_error;

/* Wherever an allocator is asked for, NULL means malloc and free. Blocks must be aligned as malloc's are. */
typedef struct plaza_allocator {
    void *(*allocate)(void *context, uint64_t size); /* Returns NULL on failure. */
    void (*release)(void *context, void *block);
    void *context;
} plaza_allocator;

typedef struct plaza_vec3 {
    float x, y, z;
} plaza_vec3;

typedef struct plaza_quat {
    float x, y, z, w;
} plaza_quat;

/* Scales, then rotates, then translates. The rotation need not be of unit length, and zero stands for none. A negative
 * scale mirrors: a scale of -1 with half a turn about X mirrors X alone. */
typedef struct plaza_bone_pose {
    plaza_vec3 position;
    plaza_quat rotation;
    float scale;
} plaza_bone_pose;

/* Takes a point p to position + p.x * x + p.y * y + p.z * z. It may scale, mirror and shear, but not flatten. */
typedef struct plaza_transform {
    plaza_vec3 x, y, z, position;
} plaza_transform;

/* Scales, then rotates, then translates. The rotation need not be of unit length. */
PLAZA_API plaza_transform plaza_transform_make(plaza_vec3 position, plaza_quat rotation, plaza_vec3 scale);

/* Turns about +Y, then translates. */
PLAZA_API plaza_transform plaza_transform_at(plaza_vec3 position, float yaw);

enum {
    PLAZA_STATE_GROUNDED = 0,
    PLAZA_STATE_AIRBORNE = 1,
    PLAZA_STATE_CLIMBING = 253, /* These three are for an avatar that is off the ground in that mode. */
    PLAZA_STATE_SWIMMING = 254,
    PLAZA_STATE_FLYING = 255,
    PLAZA_STATE_MAX = 255
};

typedef struct plaza_pose {
    plaza_vec3 position; /* Of the feet, in the park's coordinates even on a platform. */
    float yaw;           /* About +Y; 0 faces +Z. */
    uint32_t state;      /* PLAZA_STATE_*. Values from 128 to 255 are the studio's own. */
    uint32_t user;       /* Four bytes for the studio, which cost no bandwidth while they are 0. */
    uint32_t platform;   /* The number of the platform that the avatar rides, from 1, or 0. */
} plaza_pose;

/* The library's version, such as "1.2.3". */
PLAZA_API const char *plaza_version(void);

/* The status as it is spelt in this header, such as "PLAZA_ERR_SERVER_FULL". Never NULL. */
PLAZA_API const char *plaza_status_name(plaza_status status);

#ifdef __cplusplus
}
#endif

#endif
