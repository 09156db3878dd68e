/* Resolves a path as the kernel does, and records the way: to protect a path is to protect every name on that way. */
#pragma once

#include <sys/stat.h>

#include "base/strv.h"

/* Owns its strings. Each path in it is absolute, and has no link but perhaps its last name. */
struct trail {
	struct strv steps; /* each folder, link and file that was met */
	struct strv links; /* those of them that are links */
	char *end;	   /* where the path leads, or the last thing on the way that exists */
	char *missing;	   /* the rest of the path from there, or NULL if there is none */
	struct stat info;  /* of `end` */
};

/* `path` is absolute. That it is absent is no error; a loop of links or a folder that cannot be searched is. */
int trail_follow(const char *path, struct trail *trail, struct error *err);

void trail_free(struct trail *trail);

#define AUTO_TRAIL __attribute__((cleanup(trail_free)))
