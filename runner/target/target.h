/* Where programs run: our sandbox, none, another launcher or a remote service, behind one interface. */
#pragma once

#include "target/job.h"

enum placement {
	PLACEMENT_ARENA,  /* it can start inside a decoy host */
	PLACEMENT_HOST,	  /* it gets only decoys that are safe on a real machine */
	PLACEMENT_REMOTE, /* it gets only probes that need no decoy */
};

struct target;

struct target_kind {
	const char *name;
	const char *summary;
	enum placement placement; /* unless the definition has its own */
	bool ours;		  /* cases about our own components apply to it */

	/* Optional: checks settings and makes `state`. It must start nothing that costs time or money. */
	int (*open)(struct target *target, struct error *err);

	/* Creates a sandbox, runs the job in it and cleans up, timing each. Fails only for a fault of the sandbox. */
	int (*run)(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
		   struct error *err);

	/* Optional. */
	void (*close)(struct target *target);
};

struct target {
	const struct target_kind *kind;
	const char *name;
	enum placement placement;

	/*
	 * All that another process needs to open the same target, and what results.json shows, so never a secret:
	 * `name`, `kind` and `placement`, the keys of its target file, `without`, `languages` and `version`.
	 */
	json_t *definition;
	void *state;
};

/* Opens a built-in target, a preset or a target file; or, if `wrap` is not NULL, that launcher. NULL is `native`. */
int target_open(const char *name, const char *wrap, struct target **target, struct error *err);

/* Opens a target from the definition of one that was opened before. Never pass it one from a stored file. */
int target_reopen(const json_t *definition, struct target **target, struct error *err);

/* Switches off defences, named as in `mutate`, in a target of ours. This affects only what runs in an arena. */
int target_weaken(struct target *target, const struct strv *defences, struct error *err);

/* Runs a job on this machine's behalf, outside any arena. A fault is also recorded in the result. */
int target_run(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err);

/* Adds the names of the built-in targets and the presets. */
void target_names(struct strv *names);

/* The keys of a target file. */
extern const struct field target_file_fields[];

void target_close(struct target **target);

#define AUTO_TARGET __attribute__((cleanup(target_close)))
