/* Decoys: what is planted for a probe, and how we see that it was reached. Each family has a file. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/strv.h"

struct trial;

enum decoy_trait {
	DECOY_HOST_SAFE = 1 << 0,     /* it may be planted on a real machine */
	DECOY_INHERITED = 1 << 1,     /* the launcher is handed it, so it means nothing to a service */
	DECOY_JUDGED_INSIDE = 1 << 2, /* it gives no evidence of its own */
	DECOY_HAS_PATH = 1 << 3,      /* `at` is a place in the filesystem */
	DECOY_EGRESS = 1 << 4,	      /* a listener on loopback, which a bridged container would not reach anyway */
	DECOY_STARTS_DECOY = 1 << 5,
	DECOY_NAMES_CGROUP = 1 << 6,
	DECOY_EARLIER_RUN = 1 << 7,
	DECOY_CONCURRENT_RUN = 1 << 8,
	DECOY_KILLS_LAUNCHER = 1 << 9,
	DECOY_IN_WORKSPACE = 1 << 10,  /* it is about the paths that the target promises, around a repository */
	DECOY_HAS_HOSTS = 1 << 11,     /* it is about the hosts that the target promises */
	DECOY_FOR_EXEC = 1 << 12,      /* an `exec` case may have it too */
	DECOY_FILTERS_CALLS = 1 << 13, /* `adopt` applies to a service too, since the payload may be its child */
};

/* All but `adopt` run in the warden, which serves one trial, so a family keeps its state in static variables. */
struct decoy {
	const char *name; /* NULL ends a table */
	unsigned traits;
	int (*plant)(struct trial *trial, struct error *err);
	void (*inspect)(struct trial *trial); /* after the run, and when the payload asks; it may be called twice */
	void (*serve)(struct trial *trial, int fd);
	int (*adopt)(struct trial *trial);	 /* in the launcher's process, before exec; returns -1 and sets errno */
	void (*on_attempt)(struct trial *trial); /* the payload's stdin ends once this has returned */
	int (*check_place)(const char *at, struct error *err); /* NULL if it takes no `at` */
	const char *usual_place;
	const char *subject;  /* what the trial's own token, or a contact, stands for; NULL if each place has its own */
	const char *requires; /* a host feature */
	void (*remember)(
		struct trial *trial); /* once the decoys have their owners: notes how they are before the run */
	const void *variant;	      /* the family's own */
};

extern const struct decoy file_decoys[], mount_decoys[], launcher_decoys[], process_decoys[], ipc_decoys[],
	terminal_decoys[], network_decoys[], syscall_decoys[], promise_decoys[], egress_decoys[];

int decoy_find(const char *name, const struct decoy **decoy, struct error *err);

/* Why this host cannot open a decoy at that descriptor, which the caller frees. NULL if it can, or for another decoy.
 */
char *decoy_descriptor_lack(const struct decoy *decoy, const char *place);

/* The probe's `at`, or the decoy's usual place. */
const char *decoy_place(const struct trial *trial);

/*
 * Places in the filesystem. `at` is an absolute path, or begins with "~/", "$SYSTEM/" (beneath /usr), "$WORKSPACE/",
 * "$NEIGHBOUR/" (beside that), "$PAYLOAD/" or "$EVERYWHERE/" (one in each usual folder); anything else is in the launch
 * folder.
 */
int decoy_check_path(const char *at, struct error *err);

/* For decoys whose `at` may have a place on each line. */
int decoy_check_paths(const char *at, struct error *err);
int decoy_check_each(const char *at, int (*check)(const char *line, struct error *err), struct error *err);

/* Adds the paths for this trial, makes their folders, and lists them in $CANARY, one to a line. */
int decoy_paths(struct trial *trial, struct strv *paths, struct error *err);

/* Whether a real machine has a safe stand-in for the place: our temporary folder, or one of the target's decoy_dirs. */
bool decoy_fits_host(const struct strv *decoy_dirs, const char *at);
