/*
 * The one lifecycle of a sandbox, whatever its target: create, put files, run any number of times, collect, destroy.
 *
 * Every run starts from the files that were put, in a work directory of its own. A target makes its sandbox as late
 * as it can: ours and a launcher's come into being with each program, and a service's, which is billed, once the first
 * run's input is in hand.
 *
 * Its jobs must be ready to run: see program.h.
 *
 * An instance belongs to the thread that created it. A step that takes a result records its failure there too: as
 * EXEC_SANDBOX_ERROR, or as `cancelled` if it fails with ECANCELED. How the program itself ends is never a failure.
 */
#pragma once

#include "target/collect.h"
#include "target/target.h"

struct instance;

/* Records a step's return value in the result, as the steps below do, and returns it. */
int instance_record(int r, struct exec_result *result, const struct error *err);

/*
 * `job` must be the first that it runs, and is borrowed until then. It sets `*instance` even if it fails, so that
 * instance_destroy can remove what was made. `cancel_fd` is as in exec_io.
 */
int instance_create(struct target *target, const struct job *job, int cancel_fd, struct instance **instance,
		    struct exec_result *result, struct error *err);

/* Whether the job given to instance_create runs in a sandbox that was started ahead of it. */
bool instance_is_warm(const struct instance *instance);

/* Adds files for every later run. Their names and bytes are borrowed until instance_destroy. */
void instance_put(struct instance *instance, const struct job_file *files, size_t count);

/* Runs a job to its end. Its own files are put for this run alone. */
int instance_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
		 struct error *err);

/* Takes files from the work directory of the last run, which must not have failed. It needs CAN_COLLECT. */
void instance_collect(struct instance *instance, const struct strv *patterns, const struct collect_caps *caps,
		      struct collection *collection);

/* Frees it and sets `cleanup_ms`. It fails only if a service still holds the sandbox, and then adds to any earlier
 * fault. */
int instance_destroy(struct instance *instance, struct exec_result *result, struct error *err);
