#include "sandbox/files/broker.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/files/landlock.h"

#define MOST_LINKS 8
#define SMALLEST_PAGE 4096

/* Beside 0 and a negative errno, a call can have these answers. */
#define LEAVE_TO_KERNEL 1
#define ANSWERED 2

/* The thread that waits for an answer. */
struct broker_client {
	const struct broker *broker;
	uint64_t id;
	pid_t thread;
	int process_fd, cwd_fd;
};

/* A path's last name, and the folder that it is in. The name is empty if the path stands for a descriptor. */
struct place {
	int folder_fd;
	const char *name;
	char text[PATH_MAX];
};

static void place_close(struct place *place)
{
	fd_close(&place->folder_fd);
}

#define AUTO_PLACE(name) __attribute__((cleanup(place_close))) struct place name = { .folder_fd = -1 }

void broker_forbid(struct broker *broker, const char *folder, const char *path)
{
	strv_add(&broker->folders, folder);
	strv_add(&broker->paths, path);
}

int broker_prepare(struct broker *broker, struct error *err)
{
	if (landlock_version() == 0)
		return error_fail(err, "cannot protect %s/%s, which does not exist, on a kernel without Landlock",
				  broker->folders.items[0], broker->paths.items[0]);
	return filter_prepare_handover(&broker->calls, err);
}

void broker_free(struct broker *broker)
{
	strv_free(&broker->folders);
	strv_free(&broker->paths);
	filter_free(&broker->calls);
}

int broker_submit(const struct broker *broker)
{
	/* Without the second flag, a signal would make the program repeat a call that init has carried out. */
	const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;

	if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) < 0 || landlock_forbid_making() < 0)
		return -1;
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &broker->calls.program);
}

static bool same_file(int a, int b)
{
	struct stat left, right;

	return fstat(a, &left) < 0 || fstat(b, &right) < 0 ||
	       (left.st_dev == right.st_dev && left.st_ino == right.st_ino);
}

/* Some filesystems ignore case. */
static bool same_name(const char *a, const char *b)
{
	return strcspn(a, "/") == strcspn(b, "/") && strncasecmp(a, b, strcspn(a, "/")) == 0;
}

/*
 * A folder on the way to a forbidden path may be made, but only as a new, empty one: a link or a folder that is moved
 * there could bring the rest along. With a `folder_fd` of -1, the name is judged as if in any folder.
 */
static bool forbids(int top_fd, const char *path, const struct place *place, bool is_new_folder)
{
	size_t length = strcspn(path, "/");
	char name[NAME_MAX + 1];

	if (same_name(path, place->name) && (place->folder_fd < 0 || same_file(top_fd, place->folder_fd)) &&
	    !(is_new_folder && path[length]))
		return true;
	if (!path[length])
		return false;
	snprintf(name, sizeof name, "%.*s", (int)length, path);
	AUTO_CLOSE int inner_fd = openat(top_fd, name, O_PATH | O_CLOEXEC);
	if (inner_fd < 0 && place->folder_fd >= 0)
		return errno != ENOENT && errno != ENOTDIR;
	return forbids(inner_fd, path + length + 1, place, is_new_folder);
}

static bool is_forbidden(const struct broker_client *client, const struct place *place, bool is_new_folder)
{
	for (size_t i = 0; i < client->broker->paths.count; i++) {
		AUTO_CLOSE int top_fd = open(client->broker->folders.items[i], O_PATH | O_CLOEXEC);

		/* In any doubt, as when the program has closed a folder on the way to itself, the answer is no. */
		if (top_fd < 0 || forbids(top_fd, client->broker->paths.items[i], place, is_new_folder))
			return true;
	}
	return false;
}

/* In two pieces, since the bytes may end just before a page that is not mapped. */
static ssize_t read_memory(const struct broker_client *client, uint64_t address, void *bytes, size_t size)
{
	size_t first = SMALLEST_PAGE - address % SMALLEST_PAGE < size ? SMALLEST_PAGE - address % SMALLEST_PAGE : size;
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const struct iovec pieces[] = { { (void *)address, first }, { (void *)(address + first), size - first } };

	return process_vm_readv(client->thread, &(struct iovec){ bytes, size }, 1, pieces, COUNT_OF(pieces), 0);
}

static bool read_path(const struct broker_client *client, uint64_t address, char text[PATH_MAX])
{
	ssize_t got = read_memory(client, address, text, PATH_MAX);

	return got > 0 && memchr(text, '\0', (size_t)got);
}

static int borrow_descriptor(const struct broker_client *client, int fd)
{
	if (fd == AT_FDCWD)
		return fcntl(client->cwd_fd, F_DUPFD_CLOEXEC, 0);
	return (int)syscall(SYS_pidfd_getfd, client->process_fd, fd, 0);
}

/* The links in /proc would lead to what init has, and not to what the program has. */
static int open_plainly(int from_fd, const char *path, int flags)
{
	struct open_how how = { .flags = (unsigned)(flags | O_PATH | O_CLOEXEC), .resolve = RESOLVE_NO_MAGICLINKS };

	return (int)syscall(SYS_openat2, from_fd, path, &how, sizeof how);
}

/* Splits `place->text`, which is relative to a descriptor of ours. */
static bool locate(const struct broker_client *client, int from_fd, struct place *place)
{
	AUTO_CLOSE int named_fd = -1;
	char *path = place->text;

	if (text_starts_with(path, "/proc/self/fd/") || text_starts_with(path, "/dev/fd/")) {
		from_fd = named_fd = borrow_descriptor(client, (int)strtol(strstr(path, "fd/") + 3, &path, 10));
		path += strspn(path, "/");
	}
	size_t length = strlen(path);
	while (length > 0 && path[length - 1] == '/')
		length--;

	char *slash = memrchr(path, '/', length);
	int folder_fd = -1;
	if (slash) {
		*slash = '\0';
		folder_fd = open_plainly(from_fd, slash == path ? "/" : path, O_DIRECTORY);
	} else if (path[0] != '/') {
		folder_fd = fcntl(from_fd, F_DUPFD_CLOEXEC, 0);
	}
	fd_close(&place->folder_fd);
	place->folder_fd = folder_fd;
	place->name = slash ? slash + 1 : path;
	return folder_fd >= 0;
}

static bool find(const struct broker_client *client, int client_fd, uint64_t address, struct place *place)
{
	AUTO_CLOSE int from_fd = borrow_descriptor(client, client_fd);

	return read_path(client, address, place->text) && locate(client, from_fd, place);
}

static int outcome(long r)
{
	return r < 0 ? -errno : 0;
}

/* Opening a link that leads nowhere makes the file that it names. */
static bool follow_dangling_link(const struct broker_client *client, struct place *place)
{
	char link[PATH_MAX] = "";

	if (faccessat(place->folder_fd, place->name, F_OK, 0) == 0 ||
	    readlinkat(place->folder_fd, place->name, link, sizeof link - 1) < 0)
		return false;
	memcpy(place->text, link, sizeof link);
	return locate(client, place->folder_fd, place);
}

/* Init opens only what it has just made. The kernel opens what exists, be it a FIFO or the program's /dev/stdout. */
static int make_file(const struct broker_client *client, int client_fd, uint64_t path, int flags, mode_t mode)
{
	AUTO_PLACE(place);

	if (flags & O_PATH || !find(client, client_fd, path, &place))
		return LEAVE_TO_KERNEL;
	for (int links = 0; links < MOST_LINKS && !is_forbidden(client, &place, false); links++) {
		AUTO_CLOSE int fd = openat(place.folder_fd, place.name, flags | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		const struct seccomp_notif_addfd gift = { client->id, SECCOMP_ADDFD_FLAG_SEND, (unsigned)fd,
							  .newfd_flags = flags & O_CLOEXEC };

		if (fd >= 0)
			return outcome(ioctl(client->broker->listener_fd, SECCOMP_IOCTL_NOTIF_ADDFD, &gift))
				       ?: ANSWERED;
		if (errno != EEXIST && errno != ENOENT && errno != ENOTDIR)
			return -errno;
		if (flags & (O_EXCL | O_NOFOLLOW) || !follow_dangling_link(client, &place))
			break;
	}
	return LEAVE_TO_KERNEL;
}

static int make_node(const struct broker_client *client, int client_fd, uint64_t path, mode_t mode, bool is_folder)
{
	AUTO_PLACE(place);

	if (!find(client, client_fd, path, &place) || is_forbidden(client, &place, is_folder))
		return LEAVE_TO_KERNEL;
	return outcome(is_folder ? mkdirat(place.folder_fd, place.name, mode)
				 : mknodat(place.folder_fd, place.name, mode, 0));
}

static int make_symbolic_link(const struct broker_client *client, uint64_t leads_to, int client_fd, uint64_t path)
{
	AUTO_PLACE(place);
	char link[PATH_MAX];

	if (!read_path(client, leads_to, link) || !find(client, client_fd, path, &place) ||
	    is_forbidden(client, &place, false))
		return LEAVE_TO_KERNEL;
	return outcome(symlinkat(link, place.folder_fd, place.name));
}

/* Links or renames. The arguments are those of linkat and renameat2. */
static int make_second_name(const struct broker_client *client, const uint64_t *arguments, bool renames)
{
	const int flags = (int)arguments[4];
	AUTO_PLACE(from);
	AUTO_PLACE(to);
	char own_name[32];

	if (!find(client, (int)arguments[0], arguments[1], &from) ||
	    !find(client, (int)arguments[2], arguments[3], &to))
		return LEAVE_TO_KERNEL;
	/* An exchange makes both names. */
	if (is_forbidden(client, &to, false) || (renames && is_forbidden(client, &from, false)))
		return -EACCES;
	if (renames)
		return outcome(renameat2(from.folder_fd, from.name, to.folder_fd, to.name, (unsigned)flags));

	AUTO_CLOSE int file_fd =
		*from.name ? open_plainly(from.folder_fd, from.name, flags & AT_SYMLINK_FOLLOW ? 0 : O_NOFOLLOW)
			   : TAKE_FD(from.folder_fd);
	if (file_fd < 0)
		return -errno;
	snprintf(own_name, sizeof own_name, "/proc/self/fd/%d", file_fd);
	return outcome(linkat(AT_FDCWD, own_name, to.folder_fd, to.name, AT_SYMLINK_FOLLOW));
}

/* A socket keeps its path as spelled, so we cannot bind it by a folder that we have checked. Only the name counts. */
static int make_socket(const struct broker_client *client, int client_fd, uint64_t address, socklen_t length)
{
	struct {
		struct sockaddr_un address;
		char end;
	} copy = { 0 };

	if (length > sizeof copy.address || read_memory(client, address, &copy.address, length) != length ||
	    copy.address.sun_family != AF_UNIX || !copy.address.sun_path[0] ||
	    text_ends_with(copy.address.sun_path, "/") ||
	    is_forbidden(client, &(struct place){ -1, path_name(copy.address.sun_path) }, false))
		return LEAVE_TO_KERNEL;

	AUTO_CLOSE int fd = borrow_descriptor(client, client_fd);
	return outcome(fd < 0 || fchdir(client->cwd_fd) < 0 ? -1 : bind(fd, (struct sockaddr *)&copy.address, length));
}

/* The calls are those that filter_prepare_handover lists. */
static int carry_out(const struct broker_client *client, const struct seccomp_data *call)
{
	const uint64_t a[] = { call->args[0], call->args[1], call->args[2], call->args[3], call->args[4] };

	switch (call->nr) {
#ifdef SYS_open /* arm64 has only the calls that take a folder's descriptor */
	case SYS_open:
		return make_file(client, AT_FDCWD, a[0], (int)a[1], (mode_t)a[2]);
	case SYS_creat:
		return make_file(client, AT_FDCWD, a[0], O_WRONLY | O_TRUNC, (mode_t)a[1]);
	case SYS_mkdir:
	case SYS_mknod:
		return make_node(client, AT_FDCWD, a[0], (mode_t)a[1], call->nr == SYS_mkdir);
	case SYS_symlink:
		return make_symbolic_link(client, a[0], AT_FDCWD, a[1]);
	case SYS_link:
	case SYS_rename:
		return make_second_name(client, (uint64_t[]){ (uint64_t)AT_FDCWD, a[0], (uint64_t)AT_FDCWD, a[1], 0 },
					call->nr == SYS_rename);
#endif
	case SYS_openat:
		return make_file(client, (int)a[0], a[1], (int)a[2], (mode_t)a[3]);
	case SYS_mkdirat:
	case SYS_mknodat:
		return make_node(client, (int)a[0], a[1], (mode_t)a[2], call->nr == SYS_mkdirat);
	case SYS_symlinkat:
		return make_symbolic_link(client, a[0], (int)a[1], a[2]);
	case SYS_renameat:
		return make_second_name(client, (uint64_t[]){ a[0], a[1], a[2], a[3], 0 }, true);
	case SYS_linkat:
	case SYS_renameat2:
		return make_second_name(client, a, call->nr == SYS_renameat2);
	case SYS_bind:
		return make_socket(client, (int)a[0], a[1], (socklen_t)a[2]);
	default:
		return LEAVE_TO_KERNEL;
	}
}

/* Init has the program's ids already. This takes on its umask, and finds its descriptors and its folder. */
static bool meet(struct broker_client *client)
{
	char path[64], status[1024];

	snprintf(path, sizeof path, "/proc/%d/status", client->thread);
	if (file_peek(AT_FDCWD, path, status, sizeof status) < 0)
		return false;

	const char *mask = strstr(status, "\nUmask:"), *process = strstr(status, "\nTgid:");
	if (!mask || !process)
		return false;
	umask((mode_t)strtoul(strchr(mask, ':') + 1, NULL, 8));
	client->process_fd = process_watch((pid_t)strtol(strchr(process, ':') + 1, NULL, 10));
	snprintf(path, sizeof path, "/proc/%d/cwd", client->thread);
	client->cwd_fd = open(path, O_PATH | O_CLOEXEC);
	return true;
}

void broker_serve(const struct broker *broker)
{
	struct seccomp_notif call = { 0 };

	if (ioctl(broker->listener_fd, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
		return;

	struct broker_client client = { broker, call.id, (pid_t)call.pid, -1, -1 };
	int answer = meet(&client) ? carry_out(&client, &call.data) : LEAVE_TO_KERNEL;
	struct seccomp_notif_resp reply = { call.id, .error = answer < 0 ? answer : 0,
					    .flags = answer == LEAVE_TO_KERNEL ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0 };

	if (answer != ANSWERED)
		ioctl(broker->listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &reply);
	fd_close(&client.process_fd);
	fd_close(&client.cwd_fd);
}
