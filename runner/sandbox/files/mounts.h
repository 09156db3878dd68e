/* A new root, as a list of operations: planned by the parent, applied by a child in its own mount namespace. */
#pragma once

#include <stdbool.h>
#include <sys/mount.h>
#include <sys/types.h>

#include "base/memory.h"

enum mount_kind {
	MOUNT_FOLDER,
	MOUNT_LINK,	  /* to `source` */
	MOUNT_FILE,	  /* holding `bytes` */
	MOUNT_FILESYSTEM, /* a fresh one of type `source`, with `options` */
	MOUNT_PROC,	  /* a fresh /proc, which a MOUNT_COVERS must follow */
	MOUNT_TEXT,	  /* a file that holds `source`, over the target if that exists */
	MOUNT_COVERS,	  /* over all else in a /proc but its processes; makes these and the texts read-only */
	MOUNT_PUBLIC, /* the host's file or folder at the same path, if anyone may reach it; cheaper than MOUNT_HOST */
	MOUNT_HOST,   /* `source` on the host, with all that is mounted beneath it */
	MOUNT_INSIDE, /* `source` in the new root */
	MOUNT_BLANK,  /* an empty file or folder, over one that is there */
	MOUNT_PIN,    /* the target on itself, so that it cannot be moved or removed; it may be a link */
	MOUNT_READ_ONLY, /* makes the mount that is there read-only, and not those beneath it */
};

/* Another sandbox may be writing to a granted folder, so paths in one must not be followed through links. */
enum mount_place {
	PLACE_ANY,
	PLACE_RESOLVED, /* the source has no link in it */
	PLACE_EXISTING, /* nor has the target, which is there already */
};

struct mount_op {
	enum mount_kind kind;
	const char *target; /* absolute, in the new root; missing parents are made */
	const char *source;
	const char *options;
	unsigned attributes; /* MOUNT_ATTR_* */
	mode_t mode;
	const char *bytes; /* borrowed */
	size_t length;
	bool optional; /* a missing source, or a refused filesystem, is no error */
	enum mount_place place;
	int tree_fd;
};

/* A zeroed struct is an empty plan. */
struct mount_plan {
	struct mount_op *ops;
	size_t count;
	unsigned root_attributes; /* set once the root is filled */
	size_t built;		  /* how many of the operations have been applied */
	size_t failed;		  /* after a failure, the index of the operation; `count` if it was none of them */
};

/* Copies the strings, but not the bytes. */
void mounts_add(struct mount_plan *plan, struct mount_op op);

/* Adds /usr, and /bin, /lib and the like as the host has them: links or folders. */
void mounts_add_system(struct mount_plan *plan, unsigned attributes);

/* Adds the harmless devices, the usual links and a private /dev/pts with these options. */
void mounts_add_devices(struct mount_plan *plan, const char *terminal_options);

/*
 * Adds a path that the user named. Root loses its right to pass through others' folders in a new user namespace, so
 * a privileged caller takes hold of the path here.
 */
void mounts_add_granted(struct mount_plan *plan, const char *path, unsigned attributes);

/* The same, for a MOUNT_HOST of any kind. */
void mounts_add_held(struct mount_plan *plan, struct mount_op op);

/* Whether mounts_add_system shows this path. */
bool mounts_is_system(const char *path);

void mounts_free(struct mount_plan *plan);

/* The three stages, in order. They are safe after clone, return -1 and set errno. */

/* Takes hold of the host's paths. Call it before changing id. */
int mounts_gather(struct mount_plan *plan);

/*
 * Builds the new root as far as operation `end`, and moves into it; absolute paths still lead to the host. Another call
 * goes on from there.
 */
int mounts_build(struct mount_plan *plan, size_t end);

/* Makes it the root, and lets go of the old one. */
int mounts_pivot(const struct mount_plan *plan);
