/* The two kinds of storage. docs/storage.md describes their formats. Opening one blocks, and checks that it can be
 * used: one with a newer format is refused with PLAZA_ERR_VERSION, untouched. */
#ifndef PLAZA_ACCOUNTS_STORE_DRIVERS_H
#define PLAZA_ACCOUNTS_STORE_DRIVERS_H

#include "server/accounts/store/driver.h"

plaza_status plaza_store_open_driver(const plaza_store_config *config, plaza_store_driver *driver,
                                     plaza_store_notes *notes, plaza_error *error);

#endif
