/*
 * Folders that belong to one live process: cgroups and temporary folders. The owner holds a lock on its folder, which
 * the kernel drops however the owner ends, so a later run can sweep up after a killed one and never after a live one.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

#define LEASE_NAME_SIZE 40

/* A fresh name that lease_sweep will know. */
int lease_name(char name[LEASE_NAME_SIZE], struct error *err);

/* Whether this process made the name. */
bool lease_is_own(const char *name);

/* Makes and locks the folder. Returns its descriptor, or -1 and sets errno. */
int lease_take(int parent_fd, const char *name, mode_t mode);

/* Calls `remove` for each leased folder of ours in `parent_fd` whose owner is gone. */
void lease_sweep(int parent_fd, void (*remove)(int parent_fd, const char *name));

/* A leased folder in $TMPDIR or another place. A zeroed struct is none. */
struct scratch {
	char *path;
	int fd;
};

/* `parent` may be NULL. Others can enter the folder but not list it. */
int scratch_make(struct scratch *scratch, const char *parent, struct error *err);
void scratch_remove(struct scratch *scratch);

/* Removes those that killed runs left in $TMPDIR, as making one there does. */
void scratch_sweep(void);

#define AUTO_SCRATCH __attribute__((cleanup(scratch_remove)))
