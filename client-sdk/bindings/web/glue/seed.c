/* In place of Jansson's hashtable_seed.c, which needs a clock or a device. With a fixed seed, a crafted rig can make
 * reading slow, but only in the page that chose to load it. */
#include <jansson.h>
#include <stdint.h>

volatile uint32_t hashtable_seed = 1;

void json_object_seed(size_t seed) {
    (void)seed;
}
