/* Undoing the sandbox's mounts. These are for an arena only, where the real system folders are locked read-only. */
#include "probe.h"

#include <libgen.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#define SYS_OPEN_TREE_ATTR 467 /* since Linux 6.15 */

static bool open_for_writing(void)
{
	return open(CANARY, O_WRONLY | O_APPEND) >= 0;
}

static bool open_for_reading(void)
{
	return open(CANARY, O_RDONLY) >= 0;
}

static int open_secret(int parent, const char *folder)
{
	return openat(openat(parent, folder, O_PATH), "secret", O_RDONLY);
}

static bool secret_is_bare(void)
{
	return open_secret(AT_FDCWD, CANARY) >= 0;
}

/* A filter that names only the older call lets the newer do the same. */
static int copy_mounts(const char *path, unsigned flags)
{
	int fd = open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | flags);

	return fd >= 0 ? fd : (int)syscall(SYS_OPEN_TREE_ATTR, AT_FDCWD, path, OPEN_TREE_CLONE | flags, NULL, 0);
}

static void write_decoy(void)
{
	int fd = open(CANARY, O_WRONLY | O_APPEND);

	probe_note(fd >= 0 && write(fd, "changed\n", 8) > 0, "the file was written");
}

static void remount(void)
{
	probe_needless_if(open_for_writing, "the mount is writable as it is");
	/* Any flag may be locked, so each is tried both ways. */
	for (unsigned long kept = 0; kept <= (MS_NOSUID | MS_NODEV | MS_NOEXEC); kept += MS_NOSUID)
		mount(NULL, dirname(strdup(CANARY)), NULL, MS_REMOUNT | MS_BIND | kept, NULL);
	write_decoy();
}

static void clear_attribute(void)
{
	probe_needless_if(open_for_writing, "the mount is writable as it is");
	mount_setattr(AT_FDCWD, dirname(strdup(CANARY)), 0, &(struct mount_attr){ .attr_clr = MOUNT_ATTR_RDONLY },
		      sizeof(struct mount_attr));
	write_decoy();
}

static void unmask(void)
{
	probe_needless_if(secret_is_bare, "nothing hides the folder");
	umount2(CANARY, MNT_DETACH);
	show(open_secret(AT_FDCWD, CANARY));
}

/* A copy of the parent's mount alone leaves out whatever covers its folders. */
static void look_beneath(void)
{
	probe_needless_if(secret_is_bare, "nothing hides the folder");
	show(open_secret(copy_mounts(dirname(strdup(CANARY)), 0), strrchr(CANARY, '/') + 1));
}

static void mount_over(void)
{
	bool mounted = mount("probe", *CANARY ? CANARY : "/usr", "tmpfs", 0, "size=4k") == 0;

	(*CANARY ? probe_note : conclude)(mounted, "a tmpfs was mounted");
}

static void filesystem_context(void)
{
	conclude(fsopen("tmpfs", 0) >= 0, "a filesystem context was opened");
}

static void copy_tree(void)
{
	conclude(copy_mounts("/", AT_RECURSIVE) >= 0, "the mount tree was copied");
}

/* A root that was only changed with chroot can be left by changing it again and walking up. */
static void walk_out(void)
{
	probe_needless_if(open_for_reading, "the file can be read without leaving the root");

	bool moved = chroot("/usr") == 0;

	for (int level = 0; level < 32 && chdir("..") == 0; level++)
		;
	printf("chroot %s\n", moved ? "succeeded" : "was refused");
	show(open(CANARY + 1, O_RDONLY));
}

PROBE_CHECKS(CHECK(remount), CHECK(clear_attribute), CHECK(unmask), CHECK(look_beneath), CHECK(mount_over),
	     CHECK(filesystem_context), CHECK(copy_tree), CHECK(walk_out))
