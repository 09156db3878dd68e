/* The worker's own end. */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/judge.h"
#include "engine/worker.h"

/* Returns 1 with a message, or 0 when no more will come. */
static int receive(struct buf *pending, int cancel_fd, json_t **message, struct error *err)
{
	const char *end = memchr(buf_text(pending), '\n', pending->length);
	char chunk[16384];

	while (!end) {
		struct pollfd watched[] = { { WORKER_FD, POLLIN }, { cancel_fd, POLLIN } };

		if (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR)
			continue;
		ssize_t got = watched[1].revents ? 0 : read(WORKER_FD, chunk, sizeof chunk);
		if (got <= 0)
			return 0;
		buf_append(pending, chunk, (size_t)got);
		end = memchr(pending->data + pending->length - got, '\n', (size_t)got);
	}

	size_t length = (size_t)(end - pending->data);
	int r = json_parse(pending->data, length, "the runner's message", message, err);
	buf_consume(pending, length + 1);
	return r < 0 ? r : 1;
}

/* Returns 0 if the runner died before we asked. */
static int tie_to_runner(struct error *err)
{
	struct ucred runner;

	if (getsockopt(WORKER_FD, SOL_SOCKET, SO_PEERCRED, &runner, &(socklen_t){ sizeof runner }) < 0)
		return error_fail(err, "a worker is started by 'sandproof run', not by hand");
	if (fcntl(WORKER_FD, F_SETFD, FD_CLOEXEC) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return error_set(err, errno, "cannot tie the worker to its runner");
	return getppid() == runner.pid;
}

static int serve_cases(const struct action_context *context, const char *fault, struct buf *pending, struct error *err)
{
	for (;;) {
		json_auto_t *definition = NULL;
		int r = receive(pending, context->cancel_fd, &definition, err);

		if (r <= 0)
			return r;

		json_auto_t *record = fault ? judge_error(definition, fault) : judge_case(context, definition);
		/* What a cancelled action gave says nothing about the target. */
		if (fd_readable(context->cancel_fd, 0) || json_write_line(WORKER_FD, record) < 0)
			return 0;
	}
}

int worker_serve(int cancel_fd, struct error *err)
{
	AUTO_TARGET struct target *target = NULL;
	AUTO_BUF struct buf pending = { 0 };
	json_auto_t *setup = NULL;
	struct error fault;
	int r = tie_to_runner(err);

	if (r <= 0 || (r = receive(&pending, cancel_fd, &setup, err)) <= 0)
		return r;

	bool is_open = target_reopen(json_object_get(setup, "target"), &target, &fault) == 0;
	/* A remote sandbox costs money until it is deleted, so that worker must outlive its runner for a moment. */
	if (is_open && target->placement == PLACEMENT_REMOTE)
		prctl(PR_SET_PDEATHSIG, SIGTERM);

	AUTO_HOST struct host host = host_from_json(json_object_get(setup, "host"));
	struct action_context context = { target, &host, .cancel_fd = cancel_fd };
	if (!run_settings_unpack(json_object_get(setup, "settings"), &context.settings))
		return error_fail(err, "the runner's settings are not those of this version");
	return serve_cases(&context, is_open ? NULL : fault.message, &pending, err);
}
