/* The supervisor's side of orders.h: holding a sandbox still between its jobs, and putting files into it. */
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/init/orders.h"
#include "sandbox/instance.h"
#include "sandbox/message.h"

#define PATIENCE_MS 10000 /* init shares the sandbox's processor limit */
#define SHORTEST_NAP_US 20
#define LONGEST_NAP_US 10000

/* Returns -1 and sets errno: to EPIPE if init has ended the run, whose report is then left for sandbox_wait. */
static int give_order(struct sandbox *sandbox, const struct order *order, int given_fd, int *shown_fd)
{
	struct pollfd answer = { sandbox->control_fd, POLLIN };
	double deadline_ms = clock_ms() + PATIENCE_MS;
	struct init_report report;

	if (message_send(sandbox->control_fd, order, sizeof *order, given_fd) < 0)
		return -1;
	while (poll(&answer, 1, clock_timeout(deadline_ms)) <= 0 && clock_ms() < deadline_ms)
		;
	if (!answer.revents)
		sandbox_kill_init(sandbox); /* or its answer would be taken for that to the next order */
	if (recv(sandbox->control_fd, &report, sizeof report, MSG_PEEK) != sizeof report ||
	    report.kind != REPORT_OBEYED) {
		errno = EPIPE;
		return -1;
	}
	if (message_receive(sandbox->control_fd, &report, sizeof report, shown_fd) < 0)
		return -1;
	errno = report.errnum;
	return report.errnum ? -1 : 0;
}

int pause_signal_all(struct sandbox *sandbox, int signal)
{
	return give_order(sandbox, &(struct order){ ORDER_SIGNAL, signal }, -1, NULL);
}

static void close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

static DIR *open_folder(int parent_fd, const char *name)
{
	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopendir(fd);
}

/* The next entry that is a process or a thread, other than init. */
static const char *next_id(DIR *folder)
{
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (atoi(entry->d_name) > 1)
			return entry->d_name;
	return NULL;
}

/*
 * Appends the thread's counts of context switches, which change whenever it has run. One that waits in the kernel, as
 * the parent of a stopped vfork does, will stop before it returns from there.
 */
static bool thread_is_still(int threads_fd, const char *id, struct buf *census)
{
	AUTO_FREE char *path = xasprintf("%s/status", id);
	UNFILLED char status[16384];

	if (file_peek(threads_fd, path, status, sizeof status) <= 0)
		return false;

	const char *state = strstr(status, "\nState:\t"), *switches = strstr(status, "\nvoluntary_ctxt_switches:");
	if (!state || !switches || !strchr("TZD", state[strlen("\nState:\t")]))
		return false;
	buf_printf(census, "%s%s", id, switches);
	return true;
}

static bool all_are_still(int proc_fd, struct buf *census)
{
	__attribute__((cleanup(close_folder))) DIR *processes = open_folder(proc_fd, ".");

	for (const char *process; processes && (process = next_id(processes));) {
		AUTO_FREE char *path = xasprintf("%s/task", process);
		__attribute__((cleanup(close_folder))) DIR *threads = open_folder(proc_fd, path);

		if (!threads)
			return false;
		for (const char *thread; (thread = next_id(threads));)
			if (!thread_is_still(dirfd(threads), thread, census))
				return false;
	}
	return processes;
}

/*
 * A process that has not yet stopped can send SIGCONT to one that has. So we stop them all again and again, until none
 * has run from before one SIGSTOP to after it.
 */
bool pause_all(struct sandbox *sandbox)
{
	double deadline_ms = clock_ms() + PATIENCE_MS;
	unsigned nap_us = SHORTEST_NAP_US;
	AUTO_BUF struct buf last = { 0 };
	AUTO_CLOSE int proc_fd = -1;

	if (give_order(sandbox, &(struct order){ ORDER_SHOW_PROCESSES }, -1, &proc_fd) < 0)
		return false;
	while (clock_ms() < deadline_ms && pause_signal_all(sandbox, SIGSTOP) == 0) {
		AUTO_BUF struct buf census = { 0 };

		if (!all_are_still(proc_fd, &census)) {
			buf_free(&last);
			usleep(nap_us);
			nap_us = nap_us < LONGEST_NAP_US ? 2 * nap_us : nap_us;
		} else if (text_equal(last.data, census.data)) {
			return true;
		} else {
			buf_free(&last);
			last = TAKE_VALUE(census, (struct buf){ 0 });
		}
	}
	return false;
}

bool sandbox_is_paused(const struct sandbox *sandbox)
{
	return sandbox->paused && poll(&(struct pollfd){ sandbox->control_fd, POLLIN }, 1, 0) == 0;
}

int sandbox_put_file(struct sandbox *sandbox, const char *name, const struct buf *bytes, mode_t mode, struct error *err)
{
	struct order order = { ORDER_PUT_FILE, .mode = mode };
	AUTO_CLOSE int fd = memfd_create("input", MFD_CLOEXEC);

	snprintf(order.name, sizeof order.name, "%s", name);
	if (fd < 0 || fd_write_all(fd, buf_text(bytes), bytes->length) < 0 || give_order(sandbox, &order, fd, NULL) < 0)
		return error_set(err, errno, "cannot write %.200s in the work directory", name);
	return 0;
}
