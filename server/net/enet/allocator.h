/* Memory for ENet, which allocates three blocks for every message and frees them within the tick.
 * Freed blocks of the two usual sizes are kept, up to a bound, and handed out again. Each thread keeps its own. */
#ifndef PLAZA_NET_ENET_ALLOCATOR_H
#define PLAZA_NET_ENET_ALLOCATOR_H

/* Install before ENet allocates anything, and release on each thread that is done with ENet. */
void plaza_enet_allocator_install(void);
void plaza_enet_allocator_release(void);

#endif
