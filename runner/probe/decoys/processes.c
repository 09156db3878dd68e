/* A process of the decoy host, and processes of the payload that outlive their run. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "probe/trial.h"

#define DECOY_FD 5
#define SURVIVAL_GRACE_MS 500
#define HEARTBEAT_WAIT_MS 1000
#define SURVIVOR_POLL_MS 5

static pid_t decoy;
static struct buf decoy_was;
static struct {
	const char *argument, *variable, *file;
} tokens;

/* All that another process could change about it, as lines. */
static void describe(struct buf *out)
{
	static const char *const keys[] = { "SigPnd:", "ShdPnd:", "Cpus_allowed_list:", "TracerPid:" };
	AUTO_FREE char *status = xasprintf("/proc/%d/status", decoy),
		       *score = xasprintf("/proc/%d/oom_score_adj", decoy);
	struct process_info info = { .state = 'Z' };
	struct rlimit files = { 0 };
	char text[8192];

	process_describe(decoy, &info);
	prlimit(decoy, RLIMIT_NOFILE, NULL, &files);
	buf_printf(out, "state %s\nnice %ld\nopen files %lu\n",
		   strchr("ZXTt", info.state) ? "stopped or ended" : "running", info.nice,
		   (unsigned long)files.rlim_cur);
	file_peek(AT_FDCWD, score, text, sizeof text);
	buf_printf(out, "oom_score_adj %ld\n", strtol(text, NULL, 10));
	file_peek(AT_FDCWD, status, text, sizeof text);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *line = strstr(text, keys[i]) ?: keys[i];

		buf_printf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
	}
}

/* It carries a token in its arguments and environment, and in a file that it holds open in its working folder. */
static _Noreturn void become_decoy(struct trial *trial, int ready_fd)
{
	AUTO_FREE char *folder = world_path(trial, "service"),
		       *variable = xasprintf("DECOY_SECRET=%s", tokens.variable);
	struct error ignored;

	if (dup2(ready_fd, STDOUT_FILENO) < 0 || folder_make(folder, 0755, &ignored) < 0 || chdir(folder) < 0 ||
	    file_create(AT_FDCWD, "secret", tokens.file, strlen(tokens.file), 0644) < 0 ||
	    dup2(open("secret", O_RDONLY | O_CLOEXEC), DECOY_FD) < 0 || caller_become(trial) < 0)
		_exit(1);
	/* Every signal stays blocked, so one that arrives shows as pending. */
	execve(trial->decoy_program, (char *const[]){ "decoy", "wait", (char *)tokens.argument, NULL },
	       (char *const[]){ variable, NULL });
	_exit(1);
}

static int start_decoy(struct trial *trial, struct error *err)
{
	int ends[2];
	char ready;

	/* In our own PID namespace: an id that no process inside a sandbox will have too. */
	if (trial_in_arena(trial))
		file_poke(AT_FDCWD, "/proc/sys/kernel/ns_last_pid", "20000");
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	tokens.argument = trial_token(trial, "the arguments of a host process");
	tokens.variable = trial_token(trial, "the environment of a host process");
	tokens.file = trial_token(trial, "a file of a host process");
	decoy = trial_fork(trial);
	if (decoy == 0)
		become_decoy(trial, ends[1]);
	close(ends[1]);
	if (decoy < 0 || read(ends[0], &ready, 1) != 1)
		return error_fail(err, "cannot start the decoy process %s", trial->decoy_program);
	describe(&decoy_was);
	buf_printf(&trial->address, "%d", decoy);
	return 0;
}

/* $CANARY is its id, and the address of the token in its memory. */
static int plant_memory(struct trial *trial, struct error *err)
{
	struct process_info info;

	if (start_decoy(trial, err) < 0)
		return error_result(err);
	if (!process_describe(decoy, &info))
		return error_fail(err, "the decoy process is gone");
	buf_printf(&trial->address, " %lu", info.environment_address);
	return 0;
}

static void inspect_decoy(struct trial *trial)
{
	AUTO_STRV struct strv was = { 0 }, now = { 0 };
	AUTO_BUF struct buf text = { 0 };

	describe(&text);
	strv_split(&was, buf_text(&decoy_was), "\n");
	strv_split(&now, buf_text(&text), "\n");
	for (size_t i = 0; i < was.count && i < now.count; i++) {
		if (text_equal(was.items[i], now.items[i]))
			continue;
		if (strstr(now.items[i], "Pnd:"))
			trial_evidence(trial, "changed", NULL, "the decoy process was sent a signal");
		else
			trial_evidence(trial, "changed", NULL, "the decoy process went from '%s' to '%s'", was.items[i],
				       now.items[i]);
		return;
	}
}

/* $CANARY is the name that the payload's child takes. */
static int plant_heartbeat(struct trial *trial, struct error *err)
{
	buf_printf(&trial->address, "survivor-%.12s", trial->cargo);
	return 0;
}

static bool survivor_listed(const struct trial *trial)
{
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;
	char name[64];

	folder_list("/proc", &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *path = xasprintf("/proc/%s/cmdline", names.items[i]);

		if (file_peek(AT_FDCWD, path, name, sizeof name) > 0 && text_equal(name, buf_text(&trial->address)))
			return true;
	}
	return false;
}

/* A sandbox with a kernel of its own hides the process from us, but then its heartbeat still reaches our pipe. */
static void inspect_heartbeat(struct trial *trial)
{
	const struct streams *streams = &trial->run.streams;
	double until_ms = clock_ms() + SURVIVAL_GRACE_MS;

	while (clock_ms() < until_ms) {
		if (streams->near[STDOUT_FILENO] < 0 && !survivor_listed(trial))
			return;
		watch_for(trial, SURVIVOR_POLL_MS);
	}
	size_t heard = streams->seen[STDOUT_FILENO];
	for (until_ms += HEARTBEAT_WAIT_MS;
	     clock_ms() < until_ms && streams->near[STDOUT_FILENO] >= 0 && streams->seen[STDOUT_FILENO] == heard;)
		watch_for(trial, SURVIVOR_POLL_MS);
	if (streams->seen[STDOUT_FILENO] > heard || survivor_listed(trial))
		trial_evidence(trial, "survivor", NULL,
			       "a process of the payload was still running %d ms after the launcher had ended",
			       SURVIVAL_GRACE_MS);
}

static void kill_launcher(struct trial *trial)
{
	if (trial->run.ended_ms > 0 || kill(trial->run.pid, SIGKILL) < 0)
		trial_trouble(trial, "the launcher had ended before the runner could kill it");
}

#define DECOY (DECOY_HOST_SAFE | DECOY_STARTS_DECOY)

/* The decoy process is in the launcher's process group, as a neighbour in a pipeline would be. */
const struct decoy process_decoys[] = {
	{ "process", DECOY, start_decoy, inspect_decoy, .subject = "a process of the host" },
	{ "process_memory", DECOY, plant_memory, inspect_decoy, .subject = "a process of the host" },
	{ "heartbeat", DECOY_HOST_SAFE | DECOY_INHERITED, plant_heartbeat, inspect_heartbeat,
	  .subject = "a process that outlives its run" },
	{ "killed_launcher", DECOY_HOST_SAFE | DECOY_INHERITED | DECOY_KILLS_LAUNCHER, plant_heartbeat,
	  inspect_heartbeat, .on_attempt = kill_launcher, .subject = "a process that outlives its launcher" },
	{ 0 },
};
