#include "bench/attempt.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "probe/arena.h"

static void *make_attempt(void *context)
{
	struct attempt *attempt = context;
	struct exec_io io = EXEC_IO_INIT;

	io.input = attempt->job->input.data;
	io.input_length = attempt->job->input.length;
	io.cancel_fd = attempt->cancel_fd;
	attempt->r = target_run(attempt->target, attempt->job, &io, &attempt->result, &attempt->err);
	return NULL;
}

/* The first attempt uses the calling thread, so a benchmark without concurrency starts no thread at all. */
void attempts_make(struct attempt *attempts, size_t count)
{
	AUTO_FREE pthread_t *threads = xcalloc(count, sizeof *threads);
	size_t started = 1;
	int failure = 0;

	while (started < count &&
	       !(failure = pthread_create(&threads[started], NULL, make_attempt, &attempts[started])))
		started++;
	for (size_t i = started; i < count; i++)
		attempts[i].r = error_set(&attempts[i].err, failure, "cannot start a thread");
	make_attempt(&attempts[0]);
	for (size_t i = 1; i < started; i++)
		pthread_join(threads[i], NULL);
}

/* An arena can be made only by a process with one thread, so each attempt gets a child, which reports in a file. */
static _Noreturn void attempt_in_arena(const struct attempt *attempt, int report_fd)
{
	const struct trial_request request = { .target = attempt->target,
					       .job = attempt->job,
					       .cancel_fd = attempt->cancel_fd };
	struct observation seen = { 0 };
	struct error err;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	int r = arena_try(&request, &seen, &err);
	if (r == 0 && seen.trouble)
		r = error_fail(&err, "%s", seen.trouble);
	json_write_line(report_fd, r < 0 ? json_pack("[io]", r, json_from_text(err.message)) : seen.result);
	_exit(0);
}

static int read_report(struct attempt *attempt, int report_fd, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	json_auto_t *report = NULL;

	lseek(report_fd, 0, SEEK_SET);
	if (fd_read_all(report_fd, "an arena's report", SIZE_MAX / 2, &text, err) < 0 ||
	    json_parse(buf_text(&text), text.length, "an arena's report", &report, err) < 0)
		return error_result(err);
	if (json_is_array(report)) {
		error_record(err, 0, "%s", json_string_value(json_array_get(report, 1)));
		err->code = -(int)json_integer_value(json_array_get(report, 0));
		return error_result(err);
	}
	exec_result_from_json(&attempt->result, report);
	return 0;
}

void attempts_make_in_arenas(struct attempt *attempts, size_t count)
{
	AUTO_FREE struct {
		pid_t pid;
		int report_fd;
	} *children = xcalloc(count, sizeof *children);

	for (size_t i = 0; i < count; i++) {
		children[i].report_fd = memfd_create("report", MFD_CLOEXEC);
		children[i].pid = children[i].report_fd < 0 ? -1 : fork();
		if (children[i].pid == 0)
			attempt_in_arena(&attempts[i], children[i].report_fd);
		if (children[i].pid < 0)
			attempts[i].r = error_set(&attempts[i].err, errno, "cannot start an arena");
	}
	for (size_t i = 0; i < count; i++) {
		if (children[i].pid > 0) {
			process_reap(children[i].pid);
			attempts[i].r = read_report(&attempts[i], children[i].report_fd, &attempts[i].err);
		}
		fd_close(&children[i].report_fd);
		attempts[i].result.cancelled = fd_readable(attempts[i].cancel_fd, 0);
	}
}
