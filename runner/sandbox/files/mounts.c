#include "sandbox/files/mounts.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define CLONE_TREE (OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE)

static const char *const system_folders[] = { "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32" };

static const char *copy(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

void mounts_add(struct mount_plan *plan, struct mount_op op)
{
	op.source = copy(op.kind == MOUNT_HOST && !op.source ? op.target : op.source);
	op.target = copy(op.target);
	op.options = copy(op.options);
	op.tree_fd = -1;
	plan->ops = xreallocarray(plan->ops, plan->count + 1, sizeof *plan->ops);
	plan->ops[plan->count++] = op;
}

void mounts_add_system(struct mount_plan *plan, unsigned attributes)
{
	for (size_t i = 0; i < COUNT_OF(system_folders); i++) {
		char link[PATH_MAX] = "";

		if (readlink(system_folders[i], link, sizeof link - 1) > 0)
			mounts_add(plan, (struct mount_op){ MOUNT_LINK, system_folders[i], link });
		else if (errno == EINVAL)
			mounts_add(plan, (struct mount_op){ MOUNT_HOST, system_folders[i], .attributes = attributes });
	}
}

void mounts_add_devices(struct mount_plan *plan, const char *terminal_options)
{
	static const char *const devices[] = { "/dev/null",   "/dev/zero",    "/dev/full",
					       "/dev/random", "/dev/urandom", "/dev/tty" };
	static const char *const links[][2] = {
		{ "/dev/fd", "/proc/self/fd" },	      { "/dev/stdin", "/proc/self/fd/0" },
		{ "/dev/stdout", "/proc/self/fd/1" }, { "/dev/stderr", "/proc/self/fd/2" },
		{ "/dev/ptmx", "pts/ptmx" },
	};
	const unsigned inert = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC;

	/* A device on a read-only mount can still be written, but its times, which the host shares, cannot. */
	for (size_t i = 0; i < COUNT_OF(devices); i++)
		mounts_add(plan, (struct mount_op){ MOUNT_HOST, devices[i], .attributes = inert | MOUNT_ATTR_RDONLY,
						    .optional = true });
	for (size_t i = 0; i < COUNT_OF(links); i++)
		mounts_add(plan, (struct mount_op){ MOUNT_LINK, links[i][0], links[i][1] });
	mounts_add(plan, (struct mount_op){ MOUNT_FILESYSTEM, "/dev/pts", "devpts", terminal_options, inert });
}

/* Opens the name itself, even if it is a link, and fails if there is a link on the way to it. */
static int open_exactly(const char *path)
{
	struct open_how how = { .flags = O_PATH | O_NOFOLLOW | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };

	return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static int copy_tree(const struct mount_op *op)
{
	if (op->place == PLACE_ANY)
		return open_tree(AT_FDCWD, op->source, CLONE_TREE);

	AUTO_CLOSE int fd = open_exactly(op->source);
	return fd < 0 ? -1 : open_tree(fd, "", CLONE_TREE | AT_EMPTY_PATH);
}

void mounts_add_held(struct mount_plan *plan, struct mount_op op)
{
	mounts_add(plan, op);
	if (geteuid() == 0)
		plan->ops[plan->count - 1].tree_fd = copy_tree(&plan->ops[plan->count - 1]);
}

void mounts_add_granted(struct mount_plan *plan, const char *path, unsigned attributes)
{
	mounts_add_held(plan, (struct mount_op){ MOUNT_HOST, path, .attributes = attributes });
}

bool mounts_is_system(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(system_folders); i++)
		if (path_within(path, system_folders[i]))
			return true;
	return false;
}

void mounts_free(struct mount_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		free((char *)plan->ops[i].target);
		free((char *)plan->ops[i].source);
		free((char *)plan->ops[i].options);
		fd_close(&plan->ops[i].tree_fd);
	}
	free(plan->ops);
	*plan = (struct mount_plan){ 0 };
}

int mounts_gather(struct mount_plan *plan)
{
	plan->failed = plan->count;
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return -1;
	for (plan->failed = 0; plan->failed < plan->count; plan->failed++) {
		struct mount_op *op = &plan->ops[plan->failed];
		struct mount_attr change = { .attr_set = op->attributes, .propagation = MS_PRIVATE };

		if (op->kind != MOUNT_HOST)
			continue;
		if (op->tree_fd < 0)
			op->tree_fd = copy_tree(op);
		if (op->tree_fd < 0 && op->optional && (errno == ENOENT || errno == EACCES))
			continue;
		if (op->tree_fd < 0 ||
		    mount_setattr(op->tree_fd, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof change) < 0)
			return -1;
	}
	return 0;
}

static int unless_there(int r)
{
	return r < 0 && errno == EEXIST ? 0 : r;
}

static int make_mount_point(const char *target, const struct stat *source)
{
	return unless_there(S_ISDIR(source->st_mode) ? mkdir(target, 0755) : mknod(target, S_IFREG | 0444, 0));
}

static int attach_tree(struct mount_op *op, const char *target)
{
	struct stat info;

	if (op->tree_fd < 0)
		return 0;
	if (fstat(op->tree_fd, &info) < 0 || make_mount_point(target, &info) < 0 ||
	    move_mount(op->tree_fd, "", AT_FDCWD, target, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return -1;
	fd_close(&op->tree_fd);
	return 0;
}

static int attach_filesystem(const struct mount_op *op, const char *target)
{
	_Static_assert(MOUNT_ATTR_RDONLY == MS_RDONLY && MOUNT_ATTR_NOSUID == MS_NOSUID &&
			       MOUNT_ATTR_NODEV == MS_NODEV && MOUNT_ATTR_NOEXEC == MS_NOEXEC,
		       "the attributes that we use are also mount flags");

	if (unless_there(mkdir(target, 0755)) < 0)
		return -1;
	return mount(op->source, target, op->source, op->attributes, op->options) < 0 && !op->optional ? -1 : 0;
}

static int make_empty_folder(void)
{
	AUTO_CLOSE int context = fsopen("tmpfs", FSOPEN_CLOEXEC);

	if (context < 0 || fsconfig(context, FSCONFIG_SET_STRING, "mode", "0755", 0) < 0 ||
	    fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return fsmount(context, FSMOUNT_CLOEXEC, 0);
}

static int cover(int tree_fd, int target_fd)
{
	return tree_fd < 0 ? -1
			   : move_mount(tree_fd, "", target_fd, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH);
}

/* A plain file, and not /dev/null, at which `git add` would stop. */
static int cover_with_blank(int target_fd)
{
	static const char name[] = "blank";
	struct stat info;

	if (fstat(target_fd, &info) < 0 || (!S_ISDIR(info.st_mode) && file_create(AT_FDCWD, name, "", 0, 0444) < 0))
		return -1;

	AUTO_CLOSE int blank_fd = S_ISDIR(info.st_mode) ? make_empty_folder() : open_tree(AT_FDCWD, name, CLONE_TREE);
	if (cover(blank_fd, target_fd) < 0)
		return -1;
	return S_ISDIR(info.st_mode) ? 0 : unlink(name);
}

static int cover_with_text(const char *target, const char *text)
{
	static const char name[] = "text";

	if (file_create(AT_FDCWD, name, text, strlen(text), 0444) < 0 ||
	    (mount(name, target, NULL, MS_BIND, NULL) < 0 && errno != ENOENT))
		return -1;
	return unlink(name);
}

/* With subset=pid nothing could be put at /proc/meminfo. A container that masks its own /proc may allow no more. */
static int attach_proc(const char *target)
{
	const unsigned long inert = MS_NOSUID | MS_NODEV | MS_NOEXEC;

	if (mkdir(target, 0755) < 0)
		return -1;
	if (mount("proc", target, "proc", inert, "hidepid=ptraceable") == 0)
		return 0;
	return errno != EPERM ? -1 : mount("proc", target, "proc", inert, "hidepid=ptraceable,subset=pid");
}

/* Links, such as `self` and `net`, lead into a process's own folder. The program is never the host's root. */
static int cover_entry(const char *proc, dev_t device, const struct dirent64 *entry)
{
	const char *name = entry->d_name;
	char path[2 * NAME_MAX];
	struct stat info;

	if (name[0] == '.' || isdigit(name[0]) || entry->d_type == DT_LNK)
		return 0;
	snprintf(path, sizeof path, "%s/%s", proc, name);
	if (lstat(path, &info) < 0)
		return -1;
	if (info.st_dev != device || !(info.st_mode & (S_IRWXG | S_IRWXO)))
		return 0;
	return mount(S_ISDIR(info.st_mode) ? "folder" : "file", path, NULL, MS_BIND, NULL);
}

/* By what this kernel lists, and not by a list of ours, which would miss what a later one adds. */
static int cover_proc(const char *proc)
{
	/* The covers belong to the program, and lie on a filesystem that no limit counts. */
	struct mount_attr inert = { .attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV };
	struct mount_attr writable = { .attr_clr = MOUNT_ATTR_RDONLY };
	AUTO_CLOSE int fd = open(proc, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[2048];
	struct stat info;
	ssize_t length;

	if (fstat(fd, &info) < 0 || mkdir("folder", 0) < 0 || mknod("file", S_IFREG, 0) < 0)
		return -1;
	while ((length = getdents64(fd, entries, sizeof entries)) > 0)
		for (char *at = entries; at < entries + length; at += ((struct dirent64 *)at)->d_reclen)
			if (cover_entry(proc, info.st_dev, (struct dirent64 *)at) < 0)
				return -1;
	if (length < 0 || rmdir("folder") < 0 || unlink("file") < 0 ||
	    mount_setattr(AT_FDCWD, proc, AT_RECURSIVE, &inert, sizeof inert) < 0)
		return -1;
	return mount_setattr(AT_FDCWD, proc, 0, &writable, sizeof writable);
}

static int attach_public(const struct mount_op *op, const char *target)
{
	struct mount_attr change = { .attr_set = op->attributes };
	struct stat info;

	if (stat(op->target, &info) < 0)
		return errno == ENOENT || errno == EACCES || errno == ENOTDIR ? 0 : -1;
	if (make_mount_point(target, &info) < 0 || mount(op->target, target, NULL, MS_BIND | MS_REC, NULL) < 0)
		return -1;
	return mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &change, sizeof change);
}

static int apply_to_existing(struct mount_op *op)
{
	struct mount_attr inert = { .attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV };
	AUTO_CLOSE int target_fd = open_exactly(op->target + 1);

	if (target_fd < 0)
		return -1;
	if (op->kind == MOUNT_BLANK)
		return cover_with_blank(target_fd);
	if (op->kind == MOUNT_READ_ONLY)
		return mount_setattr(target_fd, "", AT_EMPTY_PATH, &inert, sizeof inert);

	AUTO_CLOSE int tree_fd =
		op->kind == MOUNT_PIN ? open_tree(target_fd, "", CLONE_TREE | AT_EMPTY_PATH) : TAKE_FD(op->tree_fd);
	return cover(tree_fd, target_fd);
}

static int apply(struct mount_op *op)
{
	const char *target = op->target + 1;

	switch (op->kind) {
	case MOUNT_FOLDER:
		return unless_there(mkdir(target, op->mode ?: 0755));
	case MOUNT_LINK:
		return unless_there(symlink(op->source, target));
	case MOUNT_FILE:
		return file_create(AT_FDCWD, target, op->bytes, op->length, op->mode ?: 0644);
	case MOUNT_FILESYSTEM:
		return attach_filesystem(op, target);
	case MOUNT_PROC:
		return attach_proc(target);
	case MOUNT_TEXT:
		return cover_with_text(target, op->source);
	case MOUNT_COVERS:
		return cover_proc(target);
	case MOUNT_PUBLIC:
		return attach_public(op, target);
	case MOUNT_HOST:
		return attach_tree(op, target);
	case MOUNT_INSIDE:
		return unless_there(mkdir(target, 0755)) < 0 ? -1 : mount(op->source + 1, target, NULL, MS_BIND, NULL);
	default:
		errno = EINVAL;
		return -1;
	}
}

static int apply_with_parents(struct mount_op *op)
{
	if (apply(op) == 0)
		return 0;
	return errno != ENOENT || file_make_parents(AT_FDCWD, op->target + 1, 0755) < 0 ? -1 : apply(op);
}

/* The new root is stacked on the old, which needs no folder on the host and hides nothing from absolute paths. */
static int enter_empty_root(void)
{
	AUTO_CLOSE int root = make_empty_folder();

	if (root < 0 || move_mount(root, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return -1;
	return fchdir(root);
}

int mounts_build(struct mount_plan *plan, size_t end)
{
	plan->failed = plan->count;
	umask(0);
	if (plan->built == 0 && enter_empty_root() < 0)
		return -1;
	for (; plan->built < end; plan->built++) {
		struct mount_op *op = &plan->ops[plan->built];

		if ((op->place == PLACE_EXISTING ? apply_to_existing(op) : apply_with_parents(op)) < 0) {
			plan->failed = plan->built;
			return -1;
		}
	}
	umask(022);
	return 0;
}

int mounts_pivot(const struct mount_plan *plan)
{
	struct mount_attr change = { .attr_set = plan->root_attributes };

	if (syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 || chdir("/") < 0)
		return -1;
	return mount_setattr(AT_FDCWD, "/", 0, &change, sizeof change);
}
