#include <criterion/criterion.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lease.h"

TestSuite(lease, .timeout = 30);

static bool exists(const struct scratch *top, const char *name)
{
	return faccessat(top->fd, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

Test(lease, a_sweep_takes_only_folders_of_ours_that_nobody_holds)
{
	char held[LEASE_NAME_SIZE], dropped[LEASE_NAME_SIZE], link[LEASE_NAME_SIZE];
	AUTO_SCRATCH struct scratch top = { 0 };
	struct error err;

	cr_assert_eq(scratch_make(&top, NULL, &err), 0);
	cr_assert(lease_name(held, &err) == 0 && lease_name(dropped, &err) == 0 && lease_name(link, &err) == 0);
	AUTO_CLOSE int held_fd = lease_take(top.fd, held, 0700), dropped_fd = lease_take(top.fd, dropped, 0700);
	cr_assert(held_fd >= 0 && file_make_parents(dropped_fd, "a/b/", 0700) == 0);
	cr_assert(file_make_parents(top.fd, "sandproof-notes/kept/", 0700) == 0 &&
		  symlinkat("sandproof-notes", top.fd, link) == 0);
	cr_assert_eq(symlinkat("../sandproof-notes", dropped_fd, "out"), 0);
	fd_close(&dropped_fd);

	lease_sweep(top.fd, folder_remove_at);
	cr_expect_not(exists(&top, dropped));
	cr_expect(exists(&top, held) && exists(&top, link) && exists(&top, "sandproof-notes/kept"));
}

Test(lease, a_sweep_spares_the_folder_of_another_user)
{
	char theirs[LEASE_NAME_SIZE];
	AUTO_SCRATCH struct scratch top = { 0 };
	struct error err;

	cr_assert(scratch_make(&top, NULL, &err) == 0 && lease_name(theirs, &err) == 0);
	cr_assert_eq(mkdirat(top.fd, theirs, 0777), 0);
	if (fchownat(top.fd, theirs, geteuid() + 1, -1, 0) < 0) {
		scratch_remove(&top);
		cr_skip_test("only root can give a folder away");
	}

	lease_sweep(top.fd, folder_remove_at);
	cr_expect(exists(&top, theirs));
}

Test(lease, a_deep_and_closed_tree_is_removed)
{
	struct scratch top = { 0 };
	struct error err;

	cr_assert_eq(scratch_make(&top, NULL, &err), 0);
	AUTO_FREE char *path = xstrdup(top.path);
	AUTO_CLOSE int fd = dup(top.fd);
	for (int depth = 0; depth < 2500; depth++) {
		AUTO_CLOSE int above = fd;

		fd = mkdirat(above, "d", 0700) == 0 ? openat(above, "d", O_RDONLY | O_CLOEXEC) : -1;
		if (depth > 0)
			fchmod(above, 0);
	}
	cr_assert_geq(fd, 0);
	scratch_remove(&top);
	cr_expect_lt(access(path, F_OK), 0);
}
