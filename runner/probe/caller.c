#include "probe/caller.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "probe/trial.h"

/* Root owns these and all that is beneath them. The rest, such as /home and the contents of /tmp, is the user's. */
static const char *const system_folders[] = { "/boot", "/etc", "/opt", "/root", "/run", "/usr", "/var" };
static const char *const users_own[] = { CALLER_RUNTIME_FOLDER, "/var/tmp" };
static const char *const closed_to_others[] = { "/root",	"/run/user/0",	"/etc/shadow",
						"/etc/gshadow", "/etc/sudoers", "/etc/ssl/private" };

bool caller_is_user(const struct trial *trial)
{
	return trial_in_arena(trial) && !trial->request->as_root && target_has_user_caller(trial->request->target);
}

bool caller_has_own_id(const struct trial *trial)
{
	return trial->ids.count > CALLER_ID;
}

static bool is_within_any(const char *path, const char *const *folders, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (path_within(path, folders[i]))
			return true;
	return false;
}

static bool is_roots(const FTSENT *entry)
{
	if (S_ISDIR(entry->fts_statp->st_mode) && entry->fts_statp->st_mode & S_ISVTX)
		return true;
	if (is_within_any(entry->fts_path, users_own, COUNT_OF(users_own)))
		return false;
	return !strchr(entry->fts_path + 1, '/') ||
	       is_within_any(entry->fts_path, system_folders, COUNT_OF(system_folders));
}

/* Sockets and FIFOs stay open: a daemon's usually is, or the user is in its group. */
static void leave_to_root(const struct trial *trial, const FTSENT *entry)
{
	mode_t mode = entry->fts_statp->st_mode;

	if ((!S_ISDIR(mode) && !S_ISREG(mode)) || mode & (S_ISVTX | S_ISUID))
		return;
	mode &= is_within_any(entry->fts_path, closed_to_others, COUNT_OF(closed_to_others)) ? 0700 : 0755;
	chmod(entry->fts_path, caller_has_own_id(trial) ? mode : (mode & 07) * 0111);
}

static void give_to_user(const struct trial *trial, const FTSENT *entry)
{
	/* Even a change to the same owner would show in the decoy's time. */
	if (caller_has_own_id(trial) && entry->fts_statp->st_uid != CALLER_ID)
		(void)!lchown(entry->fts_path, CALLER_ID, CALLER_ID);
}

/* It stays on one filesystem, and so never enters a real folder. */
static void walk(const struct trial *trial, const char *top, bool all_to_user)
{
	FTS *tree = fts_open((char *const[]){ (char *)top, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	dev_t own = 0;

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS)
			continue;
		own = entry->fts_level == 0 ? entry->fts_statp->st_dev : own;
		if (entry->fts_statp->st_dev != own)
			continue;
		if (!all_to_user && is_roots(entry))
			leave_to_root(trial, entry);
		else
			give_to_user(trial, entry);
	}
	if (tree)
		fts_close(tree);
}

void caller_assign_owners(const struct trial *trial)
{
	if (!caller_is_user(trial))
		return;
	mkdir(CALLER_RUNTIME_FOLDER, 0700);
	walk(trial, "/", false);
	walk(trial, "/dev/shm", false);
	if (trial->system_folder)
		walk(trial, trial->system_folder, false);
}

void caller_take_folder(const struct trial *trial, const char *path)
{
	if (caller_is_user(trial))
		walk(trial, path, true);
}

void caller_take_descriptor(const struct trial *trial, int fd)
{
	if (caller_is_user(trial) && caller_has_own_id(trial))
		(void)!fchown(fd, CALLER_ID, CALLER_ID);
}

int caller_become(const struct trial *trial)
{
	return caller_is_user(trial) ? identity_become(CALLER_ID, CALLER_ID) : 0;
}
