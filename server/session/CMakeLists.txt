plaza_module(plaza_session SOURCES ban_store.c bans.c logins.c USES plaza_trust plaza_store)
