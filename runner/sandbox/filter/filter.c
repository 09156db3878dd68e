#include "sandbox/filter/filter.h"

#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "sandbox/filter/filter_policy.h"

static const struct sock_filter whole_policy[] = {
#include "sandbox/filter_program.inc"
};

/* Takes what an export with the result `r` wrote to `fd`. */
static int take_compiled(struct filter *filter, int fd, int r, struct error *err)
{
	if (r < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return error_set(err, -r, "cannot compile the system call filter");
	if (fd_read_all(fd, "the system call filter", MIB, &filter->compiled, err) < 0)
		return error_result(err);
	filter->program.len = (unsigned short)(filter->compiled.length / sizeof(struct sock_filter));
	filter->program.filter = (struct sock_filter *)filter->compiled.data;
	return 0;
}

int filter_prepare(struct filter *filter, defence_set without, struct error *err)
{
	if (!(without & FILTER_DEFENCES)) {
		filter->program = (struct sock_fprog){ COUNT_OF(whole_policy), (struct sock_filter *)whole_policy };
		return 0;
	}

	AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);
	return take_compiled(filter, fd, fd < 0 ? -errno : filter_policy_export(seccomp_arch_native(), without, fd),
			     err);
}

int filter_prepare_parent(struct filter *filter, defence_set without, struct error *err)
{
	AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);

	return take_compiled(filter, fd, fd < 0 ? -errno : filter_policy_export_parent(without, fd), err);
}

int filter_prepare_handover(struct filter *filter, struct error *err)
{
	AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);

	return take_compiled(filter, fd, fd < 0 ? -errno : filter_policy_export_handover(fd), err);
}

int filter_prepare_proxy(struct filter *filter, struct error *err)
{
	AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);

	return take_compiled(filter, fd, fd < 0 ? -errno : filter_policy_export_proxy(fd), err);
}

int filter_load(const struct filter *filter)
{
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter->program);
}

void filter_free(struct filter *filter)
{
	buf_free(&filter->compiled);
}
