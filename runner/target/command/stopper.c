#include "target/command/stopper.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/process.h"
#include "target/command/container.h"

#define PATIENCE_SECONDS 15

bool stopper_is_needed(const struct target_definition *definition)
{
	return definition->stop.count || container_engine(&definition->command);
}

int stopper_arm(struct stopper *stopper, const struct target_definition *definition,
		const struct launcher_places *places, const struct limits *limits, struct strv *command,
		struct error *err)
{
	AUTO_STRV struct strv words = { 0 }, environment = { 0 };
	int ends[2];

	if (!stopper_is_needed(definition))
		return 0;
	/* `read` returns when our end of the socket closes, which the kernel does even if we are killed. */
	strv_extend(&words, (char *const[]){ "/bin/sh", "-c", "read -r _; exec \"$@\"", "sandproof-stopper", NULL });
	if (!definition->stop.count)
		container_track(command, places->name, &words);
	else if (launcher_expand_stop(definition, places, limits, &words, err) < 0)
		return error_result(err);
	launcher_environment(definition, &environment);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket");

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	pid_t pid = process_spawn(&(struct spawn){ words.items, .env = strv_array(&environment), .folder = "/",
						   .stdio = { theirs, SPAWN_NULL, SPAWN_NULL }, .own_session = true },
				  err);
	if (pid < 0)
		return pid;
	*stopper = (struct stopper){ pid, TAKE_VALUE(ours, -1) };
	return 0;
}

/* The command's exit code tells nothing, since it also fails for a sandbox that has gone by itself. */
int stopper_finish(struct stopper *stopper, bool must_stop, struct error *err)
{
	if (!stopper->pid)
		return 0;

	AUTO_CLOSE int ended_fd = process_watch(stopper->pid), fd = stopper->fd;
	int ended = 1;
	if (must_stop && shutdown(fd, SHUT_WR) == 0) {
		do
			ended = poll(&(struct pollfd){ .fd = ended_fd, .events = POLLIN }, 1, PATIENCE_SECONDS * 1000);
		while (ended < 0 && errno == EINTR);
	}
	kill(-stopper->pid, SIGKILL);
	process_reap(TAKE_VALUE(stopper->pid, 0));
	return ended > 0 ? 0
			 : error_fail(err, "the sandbox may still be running: the command that stops it hung for %d s",
				      PATIENCE_SECONDS);
}
