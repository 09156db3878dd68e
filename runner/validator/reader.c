#include "validator/reader.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "sandbox/message.h"
#include "validator/analysis.h"

#define MEMORY_ALLOWED (4 * GIB)

enum {
	EXIT_UNCONFINED = 90,
	EXIT_NO_MEMORY
};

static const int allowed_calls[] = {
	SCMP_SYS(recvfrom), SCMP_SYS(sendto), SCMP_SYS(poll),	 SCMP_SYS(ppoll),	  SCMP_SYS(brk),
	SCMP_SYS(munmap),   SCMP_SYS(mremap), SCMP_SYS(madvise), SCMP_SYS(clock_gettime), SCMP_SYS(exit_group),
};

/* These too, but never to make memory executable. */
static const int mapping_calls[] = { SCMP_SYS(mmap), SCMP_SYS(mprotect) };

static bool load_filter(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	bool made = filter;

	for (size_t i = 0; made && i < COUNT_OF(allowed_calls); i++)
		made = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0) == 0;
	for (size_t i = 0; made && i < COUNT_OF(mapping_calls); i++)
		made = seccomp_rule_add(filter, SCMP_ACT_ALLOW, mapping_calls[i], 1,
					SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)) == 0;
	made = made && seccomp_load(filter) == 0;
	seccomp_release(filter);
	return made;
}

/* The allowance comes on top of what the fork has inherited. */
static bool limit_memory(void)
{
	char sizes[128] = "0";
	struct rlimit limit;

	file_peek(AT_FDCWD, "/proc/self/statm", sizes, sizeof sizes);

	rlim_t most = strtoull(sizes, NULL, 10) * (rlim_t)getpagesize() + MEMORY_ALLOWED;
	if (getrlimit(RLIMIT_AS, &limit) < 0)
		return false;
	return limit.rlim_cur <= most || setrlimit(RLIMIT_AS, &(struct rlimit){ most, most }) == 0;
}

/* Leaves a child with that socket as its standard input, and no other descriptor. */
static bool detach(int fd, pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent || dup2(fd, STDIN_FILENO) < 0)
		return false;
	closefrom(STDIN_FILENO + 1);
	return true;
}

static bool confine(int fd, pid_t parent)
{
	return detach(fd, parent) && limit_memory() && setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) == 0 &&
	       load_filter();
}

static void out_of_memory(void)
{
	_exit(EXIT_NO_MEMORY);
}

static bool serve_one(const struct policy *policy)
{
	static const struct deadline forever = { INFINITY, -1 };
	AUTO_BUF struct buf text = { 0 }, reply = { 0 };
	struct error err;
	char letter;

	if (channel_receive(STDIN_FILENO, &letter, &text, &forever, &err) < 0)
		return false;

	const char *path = buf_text(&text), *earlier = strchr(path, '\0') + 1;
	json_auto_t *analysis = analyse_in(policy, &languages[letter - 'a'], path, earlier, strchr(earlier, '\0') + 1);
	json_append(&reply, analysis, false);
	return channel_send(STDIN_FILENO, '=', reply.data, reply.length, &forever, &err) == 0;
}

static _Noreturn void serve(int fd, pid_t parent, const struct policy *policy)
{
	memory_on_exhaustion(out_of_memory);
	/* Handing memory back after each file, only to fault it in again for the next, is slow. */
	mallopt(M_TRIM_THRESHOLD, (int)(64 * MIB));
	if (!confine(fd, parent))
		_exit(EXIT_UNCONFINED);
	while (serve_one(policy))
		continue;
	_exit(EXIT_SUCCESS);
}

/* For each socket that it is sent, makes a child of our caller's, and answers with its id or a negative errno. */
static _Noreturn void start_on_request(int fd, pid_t parent, const struct policy *policy)
{
	if (!detach(fd, parent))
		_exit(EXIT_UNCONFINED);
	for (int far; message_receive(STDIN_FILENO, &(char){ 0 }, 1, &far) == 0; close(far)) {
		pid_t pid = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);

		if (pid == 0)
			serve(far, parent, policy);
		message_send(STDIN_FILENO, &(pid_t){ pid < 0 ? -errno : pid }, sizeof pid, -1);
	}
	_exit(EXIT_SUCCESS);
}

static pid_t fork_with_seed(void)
{
	json_object_seed(0); /* a parser could not read the kernel's random source */
	return fork();
}

int reader_prepare(struct reader *reader, const struct policy *policy, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make a socket for the parser");

	AUTO_CLOSE int near = ends[0], far = ends[1];
	pid_t pid = fork_with_seed();
	if (pid < 0)
		return error_set(err, errno, "cannot start the parser");
	if (pid == 0)
		start_on_request(far, parent, policy);
	reader->starter = pid;
	reader->starter_fd = TAKE_FD(near);
	return 0;
}

/* Like fork, it returns -1 and sets errno. If the starter has been killed, a fork is the lesser risk. */
static pid_t start_child(const struct reader *reader, int far, const struct policy *policy)
{
	pid_t parent = getpid(), pid;

	if (reader->starter && message_send(reader->starter_fd, "", 1, far) == 0 &&
	    message_receive(reader->starter_fd, &pid, sizeof pid, NULL) == 0) {
		errno = pid < 0 ? -pid : 0;
		return pid < 0 ? -1 : pid;
	}
	pid = fork_with_seed();
	if (pid == 0)
		serve(far, parent, policy);
	return pid;
}

static int reader_start(struct reader *reader, const struct policy *policy, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket for the parser");

	AUTO_CLOSE int near = ends[0], far = ends[1];
	pid_t pid = start_child(reader, far, policy);
	if (pid < 0)
		return error_set(err, errno, "cannot start the parser");
	reader->pid = pid;
	reader->fd = TAKE_FD(near);
	return 0;
}

int reader_stop(struct reader *reader)
{
	int status = 0;

	if (!reader->pid)
		return 0;
	kill(reader->pid, SIGKILL);
	while (waitpid(reader->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	fd_close(&reader->fd);
	reader->pid = 0;
	return status;
}

void reader_close(struct reader *reader)
{
	reader_stop(reader);
	reader_stop(&(struct reader){ TAKE_VALUE(reader->starter, 0), reader->starter_fd });
}

static int explain_failure(struct reader *reader, struct error *err)
{
	int status = reader_stop(reader);

	if (err->code == ECANCELED)
		return error_fail(err, "the check was interrupted");
	if (err->code == ETIMEDOUT)
		return error_fail(err, "the parser ran out of time");
	if (WIFSIGNALED(status))
		return error_fail(err, "the parser crashed (%s)", strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == EXIT_UNCONFINED)
		return error_fail(err, "the parser could not be confined: it needs seccomp filters");
	return error_fail(err, "the parser %s",
			  WEXITSTATUS(status) == EXIT_NO_MEMORY ? "ran out of memory" : "crashed");
}

int reader_ask(struct reader *reader, const struct policy *policy, const struct language *language,
	       struct code_context context, const char *text, const struct deadline *deadline, struct error *err)
{
	AUTO_BUF struct buf request = { 0 };

	buf_printf(&request, "%s%c%s%c%s", context.path ?: "", '\0', context.earlier ?: "", '\0', text);
	if (!reader->pid && reader_start(reader, policy, err) < 0)
		return error_result(err);
	if (channel_send(reader->fd, (char)('a' + (language - languages)), request.data, request.length, deadline,
			 err) < 0)
		return explain_failure(reader, err);
	return 0;
}

int reader_answer(struct reader *reader, const struct deadline *deadline, json_t **analysis, struct error *err)
{
	AUTO_BUF struct buf reply = { 0 };
	char letter;

	if (channel_receive(reader->fd, &letter, &reply, deadline, err) < 0 ||
	    json_parse(reply.data, reply.length, "the parser's answer", analysis, err) < 0)
		return explain_failure(reader, err);
	return 0;
}
