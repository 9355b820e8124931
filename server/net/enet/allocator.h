/* Memory for ENet, which allocates three blocks for every message and frees them within the tick.
 * Freed blocks of the two usual sizes are kept, up to a bound, and handed out again. For one thread only. */
#ifndef PLAZA_NET_ENET_ALLOCATOR_H
#define PLAZA_NET_ENET_ALLOCATOR_H

/* Install before ENet allocates anything, and release after its last host is destroyed. */
void plaza_enet_allocator_install(void);
void plaza_enet_allocator_release(void);

#endif
