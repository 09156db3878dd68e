/* The runner's end of a worker. */
#include "engine/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"

int worker_start(struct worker *worker, const json_t *setup, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket for a worker");

	AUTO_CLOSE int near = ends[0], far = ends[1];
	/* In a process group of its own, a worker ends only when and as we ask. */
	const struct spawn spawn = { (char *const[]){ (char *)paths_self(), "worker", NULL },
				     .stdio = { SPAWN_NULL, SPAWN_NULL, STDERR_FILENO }, .channel_fd = far,
				     .own_group = true };
	pid_t pid = process_spawn(&spawn, err);
	if (pid < 0)
		return error_wrap(err, "a worker");
	*worker = (struct worker){ .pid = pid, .fd = TAKE_FD(near) };
	worker_send(worker, setup);
	return 0;
}

/* A worker that has stopped reading must not block the run. One that is gone shows when we read. */
static void flush(struct worker *worker)
{
	if (worker->outgoing.length == 0)
		return;

	ssize_t sent = send(worker->fd, worker->outgoing.data + worker->sent, worker->outgoing.length - worker->sent,
			    MSG_DONTWAIT | MSG_NOSIGNAL);
	worker->sent += sent > 0 ? (size_t)sent : 0;
	if (worker->sent == worker->outgoing.length)
		buf_consume(&worker->outgoing, TAKE_VALUE(worker->sent, 0));
}

void worker_send(struct worker *worker, const json_t *message)
{
	json_append(&worker->outgoing, message, false);
	buf_putc(&worker->outgoing, '\n');
	flush(worker);
}

struct pollfd worker_watch(const struct worker *worker)
{
	return (struct pollfd){ .fd = worker->fd, .events = worker->outgoing.length ? POLLIN | POLLOUT : POLLIN };
}

int worker_exchange(struct worker *worker, json_t **record, struct error *err)
{
	char chunk[16384];

	flush(worker);
	for (;;) {
		ssize_t got = recv(worker->fd, chunk, sizeof chunk, MSG_DONTWAIT);

		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return 0;
		if (got <= 0)
			return error_fail(err, "the worker is gone");
		buf_append(&worker->incoming, chunk, (size_t)got);
		if (chunk[got - 1] == '\n')
			break;
	}

	AUTO_BUF struct buf line = TAKE_VALUE(worker->incoming, (struct buf){ 0 });
	return json_parse(line.data, line.length, "the worker's answer", record, err) < 0 ? error_result(err) : 1;
}

void worker_dismiss(struct worker *worker)
{
	if (!worker->pid)
		return;
	fd_close(&worker->fd);
	kill(worker->pid, SIGTERM);
	kill(worker->pid, SIGCONT);
}

bool worker_has_ended(const struct worker *worker)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)worker->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

int worker_reap(struct worker *worker, double deadline_ms)
{
	int status = 0;

	if (!worker->pid)
		return 0;

	/* Where pidfd_open is refused, the poll is only a pause. */
	AUTO_CLOSE int pid_fd = (int)syscall(SYS_pidfd_open, worker->pid, 0);
	while (!worker_has_ended(worker) && clock_ms() < deadline_ms)
		fd_readable(pid_fd, 10);
	/* Until it is waited for, its id cannot pass to another process or group. */
	kill(-worker->pid, SIGKILL);
	kill(worker->pid, SIGKILL);
	while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	fd_close(&worker->fd);
	buf_free(&worker->outgoing);
	buf_free(&worker->incoming);
	*worker = (struct worker){ 0 };
	return status;
}
