/* An adapter as a process: starting it, exchanging lines with it, and ending it. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "base/units.h"
#include "target/cloud/adapter.h"

#define LONGEST_LINE GIB
#define LOG_KEPT (64 * KIB)
#define LOG_SHOWN 600
#define PARTING_MS 1000

int adapter_start(char *const *argv, struct adapter **adapter, struct error *err)
{
	int pipes[3][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 } }, failure = 0;
	pid_t pid = 0;

	for (int fd = 0; fd < 3 && !failure; fd++)
		if (pipe2(pipes[fd], O_CLOEXEC) < 0 || fcntl(pipes[fd][fd == STDIN_FILENO], F_SETFL, O_NONBLOCK) < 0)
			failure = errno;
	const struct spawn spawn = { argv, .stdio = { pipes[0][0], pipes[1][1], pipes[2][1] }, .own_session = true };
	if (!failure && (pid = process_spawn(&spawn, err)) < 0)
		failure = -pid;
	if (!failure) {
		*adapter = xmalloc(sizeof **adapter);
		**adapter = (struct adapter){ .pid = pid,
					      .owner = getpid(),
					      .to_fd = TAKE_FD(pipes[0][1]),
					      .from_fd = TAKE_FD(pipes[1][0]),
					      .log_fd = TAKE_FD(pipes[2][0]) };
	}
	for (int fd = 0; fd < 3; fd++) {
		fd_close(&pipes[fd][0]);
		fd_close(&pipes[fd][1]);
	}
	/* Not ENOENT, which would read as a missing interpreter. */
	return failure ? error_fail(err, "cannot start the adapter %s: %s", argv[0], strerror(failure)) : 0;
}

/* Closes the descriptor at its end. */
static void read_some(int *fd, struct buf *into)
{
	char piece[1 << 16];
	ssize_t length = *fd < 0 ? 0 : read(*fd, piece, sizeof piece);

	if (length > 0)
		buf_append(into, piece, (size_t)length);
	else if (length == 0 || (errno != EAGAIN && errno != EINTR))
		fd_close(fd);
}

/* The log is drained all the time, or a full pipe would block the adapter. Only its end is kept. */
static void read_log(struct adapter *adapter)
{
	read_some(&adapter->log_fd, &adapter->log);
	if (adapter->log.length > LOG_KEPT)
		buf_consume(&adapter->log, adapter->log.length - LOG_KEPT);
}

static int fail_with_log(struct adapter *adapter, const char *what, struct error *err)
{
	struct buf *log = &adapter->log;

	read_log(adapter);
	secret_redact(log);
	while (log->length && log->data[log->length - 1] == '\n')
		buf_truncate(log, log->length - 1);
	return error_fail(err, "the adapter %s%s%s", what, log->length ? "; it said: " : "",
			  buf_text(log) + (log->length > LOG_SHOWN ? log->length - LOG_SHOWN : 0));
}

void adapter_take_output(const json_t *message, struct transcript *transcript)
{
	static const char *const names[] = { [1] = "stdout", [2] = "stderr" };

	for (int stream = 1; stream <= 2; stream++) {
		AUTO_BUF struct buf bytes = { 0 };

		json_get_bytes(message, names[stream], &bytes);
		transcript_add(transcript, stream, buf_text(&bytes), bytes.length);
	}
}

/* Takes whole lines up to the reply, if that has come. `searched` bytes are known to hold no line break. */
static int take_lines(struct adapter *adapter, size_t searched, struct transcript *transcript, json_t **reply,
		      struct error *err)
{
	struct buf *pending = &adapter->pending;
	const char *end;

	for (; !*reply && (end = memchr(buf_text(pending) + searched, '\n', pending->length - searched));
	     searched = 0) {
		size_t length = (size_t)(end - pending->data);
		bool blank = strspn(pending->data, " \t\r") >= length;
		json_auto_t *message = json_load_message(pending->data, length);

		if (!blank && !json_is_object(message)) {
			buf_truncate(pending, length);
			secret_redact(pending);
			return error_fail(err, "the adapter wrote a line that is not a JSON object: %.200s",
					  pending->data);
		}
		buf_consume(pending, length + 1);
		if (!json_object_get(message, "event"))
			*reply = TAKE(message);
		else if (transcript)
			adapter_take_output(message, transcript);
	}
	return pending->length > LONGEST_LINE ? error_fail(err, "the adapter wrote a line with no end") : 0;
}

int adapter_exchange(struct adapter *adapter, const json_t *request, struct adapter_wait wait, json_t **reply,
		     struct error *err)
{
	AUTO_BUF struct buf line = { 0 };
	double deadline = clock_ms() + wait.timeout_s * 1e3;
	bool cancelled = false;
	size_t sent = 0;

	json_append_line(&line, request);
	/*
	 * Until the reply has come. After any early return, a late reply could be taken for that of the next request.
	 */
	adapter->broken = true;
	for (*reply = NULL; !*reply;) {
		struct pollfd entries[] = { { sent < line.length ? adapter->to_fd : -1, POLLOUT },
					    { adapter->from_fd, POLLIN },
					    { adapter->log_fd, POLLIN },
					    { cancelled ? -1 : wait.cancel_fd, POLLIN } };
		size_t searched = sent ? adapter->pending.length : 0;

		if (adapter->from_fd < 0)
			return fail_with_log(adapter, "ended without a reply", err);
		if (clock_ms() >= deadline)
			return cancelled ? error_set(err, ECANCELED, "interrupted")
					 : fail_with_log(adapter, "did not reply in time", err);
		poll(entries, COUNT_OF(entries), clock_timeout(deadline));
		if (entries[3].revents) {
			cancelled = true;
			deadline = clock_ms() + wait.grace_s * 1e3;
		}
		if (entries[0].revents) {
			ssize_t length = write(adapter->to_fd, line.data + sent, line.length - sent);

			sent = length >= 0 ? sent + (size_t)length : errno == EPIPE ? line.length : sent;
		}
		read_log(adapter);
		read_some(&adapter->from_fd, &adapter->pending);
		if (take_lines(adapter, searched, wait.transcript, reply, err) < 0)
			return error_result(err);
	}
	adapter->broken = sent < line.length;
	return 0;
}

/* Its stdout closes when it exits. */
static void await_exit(struct adapter *adapter)
{
	double deadline = clock_ms() + PARTING_MS;

	while (adapter->from_fd >= 0 && clock_ms() < deadline) {
		fd_readable(adapter->from_fd, clock_timeout(deadline));
		buf_truncate(&adapter->pending, 0);
		read_some(&adapter->from_fd, &adapter->pending);
	}
}

void adapter_stop(struct adapter *adapter)
{
	if (!adapter)
		return;
	fd_close(&adapter->to_fd);
	if (adapter->owner == getpid()) {
		if (adapter->broken)
			kill(-adapter->pid, SIGTERM);
		await_exit(adapter);
		kill(-adapter->pid, SIGKILL);
		process_reap(adapter->pid);
	}
	fd_close(&adapter->from_fd);
	fd_close(&adapter->log_fd);
	buf_free(&adapter->pending);
	buf_free(&adapter->log);
	json_decref(adapter->hello);
	free(adapter);
}
