#include "base/process.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define ASK_TIMEOUT_MS 10000
#define LONGEST_ANSWER 65536

static bool is_program(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

static void search(const char *command, size_t most, struct strv *paths)
{
	AUTO_STRV struct strv folders = { 0 };

	if (strchr(command, '/')) {
		if (is_program(command))
			strv_add(paths, command);
		return;
	}
	strv_split(&folders, getenv("PATH") ?: "", ":");
	strv_split(&folders, PROCESS_DEFAULT_PATH, ":");
	for (size_t i = 0; i < folders.count && paths->count < most; i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", folders.items[i], command);

		if (is_program(path))
			strv_add(paths, path);
	}
}

void process_find_all(const char *command, struct strv *paths)
{
	search(command, SIZE_MAX, paths);
}

char *process_find(const char *command)
{
	AUTO_STRV struct strv paths = { 0 };

	search(command, 1, &paths);
	return paths.count ? xstrdup(paths.items[0]) : NULL;
}

/* dup2 does nothing to a descriptor that is already in place, so it would still be closed by exec. */
static bool place(int fd, int number)
{
	return fd >= 0 && dup2(fd, number) >= 0 && fcntl(number, F_SETFD, 0) == 0;
}

/* Returns only if a step fails. It shares the parent's memory, so it makes nothing but system calls. */
static void become(const struct spawn *spawn, const char *program)
{
	bool ready = process_close_on_exec(STDERR_FILENO + 1) == 0;

	process_reset_signals();
	for (int fd = 0; fd < 3; fd++)
		ready = ready &&
			place(spawn->stdio[fd] == SPAWN_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : spawn->stdio[fd],
			      fd);
	for (size_t i = 0; i < spawn->kept_count; i++)
		ready = ready && place(spawn->kept[i], spawn->kept[i]);
	if (ready && (!spawn->channel_fd || place(spawn->channel_fd, SPAWN_CHANNEL_FD)) &&
	    (!spawn->own_group || setpgid(0, 0) == 0) && (!spawn->own_session || setsid() >= 0) &&
	    (!spawn->dies_with_us || prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL) == 0) &&
	    (!spawn->folder || chdir(spawn->folder) == 0))
		execve(program, spawn->argv, spawn->env ?: environ);
}

/* posix_spawn cannot tie a child's life to ours. */
static pid_t start(const struct spawn *spawn, const char *program)
{
	volatile int cause = 0;
	pid_t pid = vfork();

	if (pid == 0) {
		become(spawn, program); // NOLINT(clang-analyzer-unix.Vfork)
		cause = errno;
		_exit(127);
	}
	if (pid < 0 || !cause)
		return pid;
	process_reap(pid);
	errno = cause;
	return -1;
}

pid_t process_spawn(const struct spawn *spawn, struct error *err)
{
	bool searched = !spawn->program && !strchr(spawn->argv[0], '/');
	AUTO_FREE char *program = searched ? process_find(spawn->argv[0]) : xstrdup(spawn->program ?: spawn->argv[0]);
	pid_t pid = program ? start(spawn, program) : -1;

	return pid < 0 ? error_set(err, program ? errno : ENOENT, "cannot start %s", program ?: spawn->argv[0]) : pid;
}

static void read_answer(int fd, struct buf *answer)
{
	double deadline = clock_ms() + ASK_TIMEOUT_MS;
	char chunk[4096];

	while (answer->length < LONGEST_ANSWER && fd_readable(fd, clock_timeout(deadline))) {
		ssize_t got = read(fd, chunk, sizeof chunk);

		if (got <= 0)
			return;
		buf_append(answer, chunk, (size_t)got);
	}
}

int process_ask(char *const *argv, struct buf *answer, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot make a pipe");
	AUTO_CLOSE int reader = ends[0];
	pid_t pid = process_spawn(&(struct spawn){ argv, .stdio = { SPAWN_NULL, ends[1], SPAWN_NULL } }, err);
	close(ends[1]);
	if (pid < 0)
		return pid;

	AUTO_CLOSE int ended = process_watch(pid);
	read_answer(reader, answer);
	if (!fd_readable(ended, 1000))
		kill(pid, SIGKILL);
	return process_reap(pid) == 0 ? 0 : error_fail(err, "%s failed", argv[0]);
}

long process_usable_processors(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

int process_watch(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

int process_reap(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, __WALL) < 0)
		if (errno != EINTR)
			return -1;
	return status;
}

void process_reset_signals(void)
{
	/* The bare call, since glibc refuses to touch the two signals that it keeps for threads. */
	const unsigned long default_action[4] = { 0 };
	sigset_t none;

	for (int signal = 1; signal < NSIG; signal++)
		syscall(SYS_rt_sigaction, signal, default_action, NULL, NSIG / 8);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

int process_close_on_exec(unsigned first)
{
	return close_range(first, ~0U, CLOSE_RANGE_CLOEXEC);
}

int process_close_others(const int *keep, size_t count)
{
	for (unsigned first = STDERR_FILENO + 1;;) {
		unsigned next = ~0U;

		for (size_t i = 0; i < count; i++)
			if (keep[i] >= (int)first && (unsigned)keep[i] < next)
				next = (unsigned)keep[i];
		if (next > first && close_range(first, next - 1, 0) < 0)
			return -1;
		if (next == ~0U)
			return 0;
		first = next + 1;
	}
}

bool process_describe(pid_t pid, struct process_info *info)
{
	enum {
		PARENT = 4,
		USER_TIME = 14,
		CHILD_SYSTEM_TIME = 17,
		NICE = 19,
		THREADS = 20,
		ENVIRONMENT = 50
	};
	long long fields[ENVIRONMENT + 1] = { 0 };
	char path[64], text[2048];

	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	char *at = file_peek(AT_FDCWD, path, text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
	if (!at || strlen(at) < 4)
		return false;
	*info = (struct process_info){ .pid = pid, .state = at[2] };
	at += 3;
	for (int field = PARENT; field <= ENVIRONMENT; field++)
		fields[field] = strtoll(at, &at, 10);
	for (int field = USER_TIME; field <= CHILD_SYSTEM_TIME; field++)
		info->cpu_seconds += (double)fields[field] / (double)sysconf(_SC_CLK_TCK);
	info->parent = (pid_t)fields[PARENT];
	info->nice = (long)fields[NICE];
	info->threads = (long)fields[THREADS];
	info->environment_address = (unsigned long)fields[ENVIRONMENT];
	return true;
}

static size_t describe_all(struct process_info **all)
{
	DIR *folder = opendir("/proc");
	size_t count = 0;

	*all = xcalloc(1, sizeof **all);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		if (isdigit((unsigned char)entry->d_name[0]) &&
		    process_describe((pid_t)strtol(entry->d_name, NULL, 10), &(*all)[count]))
			*all = xreallocarray(*all, ++count + 1, sizeof **all);
	}
	if (folder)
		closedir(folder);
	return count;
}

size_t process_descendants(pid_t ancestor, struct process_info **found)
{
	size_t total = describe_all(found), count = 0;
	struct process_info *all = *found;

	/* Breadth first, moving each generation to the front. */
	for (size_t visited = 0;; ancestor = all[visited++].pid) {
		for (size_t i = count; i < total; i++) {
			if (all[i].parent == ancestor) {
				struct process_info child = all[i];

				all[i] = all[count];
				all[count++] = child;
			}
		}
		if (visited == count)
			return count;
	}
}

void process_end_descendants(void)
{
	/* Only our own children are signalled: their ids cannot be reused until we reap them. Orphans then come to us.
	 */
	while (waitpid(-1, NULL, WNOHANG | __WALL) >= 0) {
		AUTO_FREE struct process_info *found = NULL;
		size_t count = process_descendants(getpid(), &found), killed = 0;

		for (size_t i = 0; i < count; i++)
			if (found[i].parent == getpid() && kill(found[i].pid, SIGKILL) == 0)
				found[killed++] = found[i];
		if (count > 0 && killed == 0)
			return; /* the rest belong to a setuid launcher */
		for (size_t i = 0; i < killed; i++)
			process_reap(found[i].pid);
	}
}
