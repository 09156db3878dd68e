/* Runs a job under a launcher, or under none, directly on this machine. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/lease.h"
#include "base/process.h"
#include "target/command/launcher.h"
#include "target/kind.h"

#define STOP_GRACE_MS 500 /* for a client to tell its daemon */

/* An instance's state: its last run. */
struct plan {
	struct scratch scratch;
	char *workspace, *cwd, *program;
	struct strv command, environment;
	struct streams streams;
};

static void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	streams_close(&plan->streams);
	strv_free(&plan->command);
	strv_free(&plan->environment);
	free(plan->workspace);
	free(plan->cwd);
	free(plan->program);
	scratch_remove(&plan->scratch);
	free(plan);
}

static int prepare(struct plan *plan, const struct target *target, const struct job *job, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 };
	AUTO_FREE char *interpreter = NULL;

	if (streams_open(&plan->streams, err) < 0 || scratch_make(&plan->scratch, NULL, err) < 0 ||
	    (job->language && launcher_interpreter(target, job->language, &interpreter, err) < 0))
		return error_result(err);
	AUTO_FREE char *folder = xasprintf("%s/job", plan->scratch.path);
	AUTO_FREE char *own = xasprintf("%s/launcher", plan->scratch.path);
	plan->workspace = xasprintf("%s/workspace", plan->scratch.path);
	/* Variables may be secrets, and the folder's name shows in process lists. */
	if ((job->env.count && chmod(plan->scratch.path, 0700) < 0) || mkdir(folder, 0755) < 0 ||
	    mkdir(plan->workspace, 0755) < 0 ||
	    (launcher_mentions(target->definition, "{scratch}") && mkdir(own, 0755) < 0))
		return error_set(err, errno, "cannot prepare %s", plan->scratch.path);

	const struct launcher_places places = { folder, plan->workspace, own };
	if (launcher_stage(job, interpreter, folder, &argv, err) < 0 ||
	    launcher_cwd(target->definition, &places, &plan->cwd, err) < 0 ||
	    launcher_expand(target->definition, &places, &job->limits, &argv, &plan->command, err) < 0)
		return error_result(err);
	launcher_environment(target->definition, &plan->environment);
	AUTO_FREE char *found = process_find(plan->command.items[0]);
	if (!found)
		return error_set(err, ENOENT, "cannot find the program '%.200s'", plan->command.items[0]);
	plan->program = found[0] == '/' ? TAKE(found) : realpath(found, NULL);
	return 0;
}

/* Returns whether the deadline stopped it. */
static bool await(struct streams *streams, pid_t pid, double deadline_ms, struct exec_result *result)
{
	enum {
		ENDED = STREAMS_POLLED,
		CANCEL,
		ENTRIES
	};
	AUTO_CLOSE int ended_fd = process_watch(pid);
	struct pollfd entries[ENTRIES];
	bool stopped = false;

	for (;;) {
		streams_watch(streams, entries);
		entries[ENDED] = (struct pollfd){ .fd = ended_fd, .events = POLLIN };
		entries[CANCEL] = (struct pollfd){ .fd = stopped ? -1 : streams->io.cancel_fd, .events = POLLIN };
		poll(entries, ENTRIES, clock_timeout(deadline_ms));
		streams_serve(streams, entries);
		if (entries[ENDED].revents || (stopped && clock_ms() >= deadline_ms))
			return stopped && !result->cancelled;
		if (entries[CANCEL].revents || clock_ms() >= deadline_ms) {
			result->cancelled = entries[CANCEL].revents;
			stopped = true;
			kill(-pid, SIGTERM);
			deadline_ms = clock_ms() + STOP_GRACE_MS;
		}
	}
}

static int execute(struct plan *plan, const struct job *job, const struct exec_io *io, struct exec_result *result,
		   struct error *err)
{
	double started = clock_ms();
	const int *far = plan->streams.far;
	const struct spawn spawn = { plan->command.items,
				     plan->program,
				     strv_array(&plan->environment),
				     plan->cwd ?: plan->workspace,
				     .stdio = { far[0], far[1], far[2] },
				     .own_session = true,
				     .dies_with_us = true };
	pid_t pid = process_spawn(&spawn, err);

	if (pid < 0)
		return pid;
	streams_hand_over(&plan->streams);
	streams_attach(&plan->streams, io, (size_t)job->limits.of[LIMIT_OUTPUT], result);
	bool timed_out = await(&plan->streams, pid, started + job->limits.of[LIMIT_TIMEOUT] * 1e3, result);
	kill(-pid, SIGKILL); /* before reaping, while the group's id is still ours */
	exec_result_set_exit(result, process_reap(pid));
	result->run_ms = clock_ms() - started;
	if (timed_out)
		result->status = EXEC_TIMEOUT;
	result->enforcement[LIMIT_TIMEOUT] = result->enforcement[LIMIT_OUTPUT] = "runner";
	streams_drain(&plan->streams);
	return 0;
}

/* A launcher makes and removes its sandbox within its own run, so `create_ms` and `cleanup_ms` are only our share. */
static int run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	plan_free(instance->state);

	struct plan *plan = instance->state = xcalloc(1, sizeof *plan);
	double begun = clock_ms();
	int r = prepare(plan, instance->target, job, err);

	result->create_ms = clock_ms() - begun;
	return r < 0 ? r : execute(plan, job, io, result, err);
}

static int destroy(struct instance *instance, struct exec_result *result, struct error *err)
{
	double begun = clock_ms();

	plan_free(instance->state);
	result->cleanup_ms = clock_ms() - begun;
	return 0;
}

static int open_command(struct target *target, struct error *err)
{
	if (launcher_mentions(target->definition, "{workspace}"))
		target->capabilities |= CAN_SHARE_WORKSPACE;
	return 0;
}

const struct target_kind target_local = {
	.name = "local",
	.summary = "no sandbox at all",
	.placement = PLACEMENT_ARENA,
	.capabilities = CAN_LAUNCH | CAN_USE_HOST_TOOLS | CAN_SHARE_WORKSPACE,
	.run = run,
	.destroy = destroy,
};

const struct target_kind target_command = {
	.name = "command",
	.placement = PLACEMENT_ARENA,
	.capabilities = CAN_ISOLATE | CAN_LAUNCH,
	.open = open_command,
	.run = run,
	.destroy = destroy,
};
