/* Runs a job under a launcher, or under none, directly on this machine. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/lease.h"
#include "base/process.h"
#include "target/command/container.h"
#include "target/command/start_mark.h"
#include "target/command/stopper.h"
#include "target/kind.h"

#define STOP_GRACE_MS 500 /* for a client to tell its daemon */

/* An instance's state: its last run. */
struct plan {
	struct scratch scratch;
	char *folder, *workspace, *own, *cwd;
	char name[LEASE_NAME_SIZE];
	struct strv argv, marked_argv; /* {argv}; and the same with a start mark, or empty */
	struct start_mark start_mark;
	struct streams streams;
};

static void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	streams_close(&plan->streams);
	strv_free(&plan->argv);
	strv_free(&plan->marked_argv);
	free(plan->folder);
	free(plan->workspace);
	free(plan->own);
	free(plan->cwd);
	scratch_remove(&plan->scratch);
	free(plan);
}

static struct launcher_places places_of(const struct plan *plan)
{
	return (struct launcher_places){ plan->folder, plan->workspace, plan->own, plan->name };
}

static bool must_find_interpreter(const struct target *target, const struct job *job)
{
	return job->language && !target_can(target, CAN_USE_HOST_TOOLS) &&
	       !definition_tool(&target->definition, job->language) &&
	       !definition_lacks_tool(&target->definition, job->language);
}

static int stage(struct plan *plan, const struct target *target, const struct job *job, struct error *err)
{
	bool finds = must_find_interpreter(target, job);
	AUTO_FREE char *interpreter = NULL;

	/* The line that prints the start mark does the finding. This is for a sandbox without a shell, which can only
	 * be asked for one thing. */
	if (finds) {
		AUTO_STRV struct strv candidates = { 0 };

		launcher_candidates(target, job->language, &candidates);
		interpreter = xstrdup(candidates.items[0]);
	} else if (job->language && launcher_interpreter(target, job->language, &interpreter, err) < 0) {
		return error_result(err);
	}

	int first = launcher_stage(job, interpreter, plan->folder, &plan->argv, err);
	if (first < 0 || (!finds && !stopper_is_needed(&target->definition)))
		return first;
	for (int i = 0; i < first; i++)
		strv_add(&plan->marked_argv, plan->argv.items[i]);
	if (start_mark_make(&plan->start_mark, target, finds ? job->language : NULL, plan->folder, &plan->marked_argv,
			    err) < 0)
		return error_result(err);
	strv_extend(&plan->marked_argv, plan->argv.items + first + finds);
	return 0;
}

static int prepare(struct plan *plan, const struct target *target, const struct job *job, struct error *err)
{
	if (streams_open(&plan->streams, err) < 0 || scratch_make(&plan->scratch, NULL, err) < 0 ||
	    lease_name(plan->name, err) < 0)
		return error_result(err);
	plan->folder = xasprintf("%s/job", plan->scratch.path);
	plan->own = xasprintf("%s/launcher", plan->scratch.path);
	plan->workspace = xasprintf("%s/workspace", plan->scratch.path);
	/* Variables may be secrets, and the folder's name shows in process lists. */
	if ((job->env.count && chmod(plan->scratch.path, 0700) < 0) || mkdir(plan->folder, 0755) < 0 ||
	    mkdir(plan->workspace, 0755) < 0 ||
	    (launcher_mentions(&target->definition, "{scratch}") && mkdir(plan->own, 0755) < 0))
		return error_set(err, errno, "cannot prepare %s", plan->scratch.path);

	const struct launcher_places places = places_of(plan);
	if (stage(plan, target, job, err) < 0)
		return error_result(err);
	return launcher_cwd(&target->definition, &places, &plan->cwd, err);
}

/* A session of its own keeps it from our terminal, and lets one signal reach all that it starts. */
static pid_t spawn_launcher(const struct plan *plan, const struct target_definition *definition,
			    const struct strv *command, struct error *err)
{
	AUTO_STRV struct strv environment = { 0 };
	AUTO_FREE char *found = process_find(command->items[0]);
	const int *far = plan->streams.far;

	if (!found)
		return error_set(err, ENOENT, "cannot find the program '%.200s'", command->items[0]);
	launcher_environment(definition, &environment);

	AUTO_FREE char *program = found[0] == '/' ? TAKE(found) : realpath(found, NULL);
	const struct spawn spawn = { command->items,
				     program,
				     strv_array(&environment),
				     plan->cwd ?: plan->workspace,
				     .stdio = { far[0], far[1], far[2] },
				     .own_session = true,
				     .dies_with_us = true };
	return process_spawn(&spawn, err);
}

/*
 * Returns whether the deadline stopped it. Until the start mark is heard, the streams must stay fit for a second start:
 * we keep the launcher's ends, and an engine's client, which reads ahead, gets no input.
 */
static bool await(struct plan *plan, pid_t pid, bool reads_ahead, double deadline_ms, struct exec_result *result)
{
	enum {
		ENDED = STREAMS_POLLED,
		CANCEL,
		ENTRIES
	};
	struct streams *streams = &plan->streams;
	AUTO_CLOSE int ended_fd = process_watch(pid);
	struct pollfd entries[ENTRIES];
	bool stopped = false;

	for (;;) {
		if (!plan->start_mark.holding)
			streams_hand_over(streams);
		streams_watch(streams, entries);
		if (plan->start_mark.holding && reads_ahead)
			entries[STDIN_FILENO].fd = -1;
		entries[ENDED] = (struct pollfd){ .fd = ended_fd, .events = POLLIN };
		entries[CANCEL] = (struct pollfd){ .fd = stopped ? -1 : streams->io.cancel_fd, .events = POLLIN };
		poll(entries, ENTRIES, clock_timeout(deadline_ms));
		streams_serve(streams, entries);
		start_mark_listen(&plan->start_mark, streams);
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

static int launch(struct plan *plan, const struct target_definition *definition, const struct job *job,
		  const struct strv *argv, struct exec_result *result, struct error *err)
{
	const struct launcher_places places = places_of(plan);
	AUTO_STRV struct strv command = { 0 };
	struct stopper stopper = { 0 };
	double started = clock_ms();

	if (launcher_expand(definition, &places, &job->limits, argv, &command, err) < 0 ||
	    stopper_arm(&stopper, definition, &places, &job->limits, &command, err) < 0)
		return error_result(err);
	pid_t pid = spawn_launcher(plan, definition, &command, err);
	if (pid < 0) {
		stopper_finish(&stopper, false, err);
		return pid;
	}

	bool timed_out = await(plan, pid, container_engine(&definition->command),
			       started + job->limits.of[LIMIT_TIMEOUT] * 1e3, result);
	kill(-pid, SIGKILL); /* before reaping, while the group's id is still ours */
	exec_result_set_exit(result, process_reap(pid));
	result->run_ms = clock_ms() - started;
	if (timed_out)
		result->status = EXEC_TIMEOUT;

	int r = stopper_finish(&stopper, result->status != EXEC_OK || result->cancelled, err);
	streams_drain(&plan->streams);
	start_mark_listen(&plan->start_mark, &plan->streams);
	return r;
}

static int execute(struct plan *plan, const struct target_definition *definition, const struct job *job,
		   const struct exec_io *io, struct exec_result *result, struct error *err)
{
	start_mark_attach(&plan->start_mark, &plan->streams, io, (size_t)job->limits.of[LIMIT_OUTPUT], result);

	int r = launch(plan, definition, job, plan->marked_argv.count ? &plan->marked_argv : &plan->argv, result, err);
	/* A sandbox that has no shell cannot print the mark, so it is started again without one. */
	if (r == 0 && start_mark_withdraw(&plan->start_mark, &plan->streams))
		r = launch(plan, definition, job, &plan->argv, result, err);
	if (r == 0)
		r = start_mark_finish(&plan->start_mark, &plan->streams, err);
	result->enforcement[LIMIT_TIMEOUT] = result->enforcement[LIMIT_OUTPUT] = "runner";
	streams_drain(&plan->streams);
	return r;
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
	return r < 0 ? r : execute(plan, &instance->target->definition, job, io, result, err);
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
	if (launcher_mentions(&target->definition, "{workspace}"))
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
