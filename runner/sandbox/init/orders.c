#include "sandbox/init/orders.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/init/init.h"
#include "sandbox/message.h"

/* The work directory is the program's, so the way to a file may lead through no link and into no granted folder. */
static int open_beneath(int folder_fd, const char *name, int flags, mode_t mode)
{
	const struct open_how how = { (unsigned)(flags | O_CLOEXEC), mode,
				      RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV };

	return (int)syscall(SYS_openat2, folder_fd, name, &how, sizeof how);
}

static int put_file(char *name, mode_t mode, int contents_fd)
{
	AUTO_CLOSE int folder_fd = open(SANDBOX_WORK, O_PATH | O_DIRECTORY | O_CLOEXEC);
	off_t offset = 0;
	ssize_t sent;

	for (char *slash; folder_fd >= 0 && (slash = strchr(name, '/')); name = slash + 1) {
		AUTO_CLOSE int parent_fd = TAKE_FD(folder_fd);

		*slash = '\0';
		if (mkdirat(parent_fd, name, 0755) == 0 || errno == EEXIST)
			folder_fd = open_beneath(parent_fd, name, O_PATH | O_DIRECTORY, 0);
	}
	if (folder_fd < 0 || (unlinkat(folder_fd, name, 0) < 0 && errno != ENOENT))
		return -1;

	AUTO_CLOSE int fd = open_beneath(folder_fd, name, O_WRONLY | O_CREAT | O_EXCL, mode);
	if (fd < 0 || fchmod(fd, mode) < 0)
		return -1;
	while ((sent = sendfile(fd, contents_fd, &offset, INT_MAX)) > 0)
		;
	if (sent == 0)
		return 0;

	int cause = errno;
	unlinkat(folder_fd, name, 0);
	errno = cause;
	return -1;
}

bool orders_obey(int control_fd)
{
	AUTO_CLOSE int given_fd = -1, shown_fd = -1;
	struct order order;
	int r;

	if (message_receive(control_fd, &order, sizeof order, &given_fd) < 0)
		return false;
	if (order.kind == ORDER_SIGNAL)
		r = kill(-1, order.signal);
	else if (order.kind == ORDER_SHOW_PROCESSES)
		r = shown_fd = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	else
		r = put_file(order.name, order.mode, given_fd);

	const struct init_report report = { REPORT_OBEYED, .errnum = r < 0 ? errno : 0 };
	return message_send(control_fd, &report, sizeof report, shown_fd) == 0;
}

/*
 * Once all processes have stopped, SIGCONT could come only from a POSIX timer or from a descriptor that was given it
 * with F_SETSIG. A timer's signal is in memory, where no filter can read it. Programs that find no timer_create fall
 * back on alarm. The main filter has dealt with other architectures.
 */
int orders_forbid_waking(void)
{
	static const struct sock_filter program[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 4, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 2),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETSIG, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
	};

	_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an argument's low half comes first");
	return filter_load(&(struct filter){ { COUNT_OF(program), (struct sock_filter *)program } });
}
