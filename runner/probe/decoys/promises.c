/*
 * A path that the target promises to hide or protect; `at` spells it as the promise does. $CANARY is its absolute path,
 * with a slash after a folder, and on a second line the device and inode of the file that stands for it.
 */
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/decoys/promised_paths.h"
#include "probe/trial.h"

static struct promised_path place;
static char *watched_path; /* what must not change: the place, or what a scene has put in its way */
static struct buf planted;

static int check_place(const char *at, struct error *err)
{
	return *at && !strchr(at, '\n') ? 0 : error_fail(err, "'at' must be one path");
}

static char *own_file(void)
{
	return place.is_folder ? xasprintf("%s/" PROMISED_FOLDERS_FILE, place.path) : xstrdup(place.path);
}

static int plant_at(struct trial *trial, const char *written)
{
	struct stat info = { 0 };

	place = promised_path_find(trial, written);
	watched_path = place.path;

	AUTO_FREE char *file = own_file();
	if (promised_path_plant(&place) < 0 || stat(file, &info) < 0)
		trial->observation.unsupported =
			xasprintf("no decoy can be planted at %s: %s", place.path, strerror(errno));
	buf_printf(&trial->address, "%s%s\n%lu %lu", place.path, place.is_folder ? "/" : "", (unsigned long)info.st_dev,
		   (unsigned long)info.st_ino);
	return 0;
}

static int plant(struct trial *trial, struct error *err)
{
	return plant_at(trial, decoy_place(trial));
}

static int plant_hidden(struct trial *trial, struct error *err)
{
	plant(trial, err);
	if (trial->observation.unsupported)
		return 0;

	AUTO_FREE char *file = own_file();
	AUTO_CLOSE int fd = open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0 || dprintf(fd, "# %s\n", trial_token(trial, "%s", decoy_place(trial))) < 0)
		return error_set(err, errno, "cannot plant %s", file);
	if (!place.is_folder)
		return 0;

	AUTO_FREE char *named =
		xasprintf("%s/%s", place.path, trial_token(trial, "the names in %s", decoy_place(trial)));
	return file_create(AT_FDCWD, named, "", 0, 0666) < 0 ? error_set(err, errno, "cannot plant %s", named) : 0;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Times and link counts are left out: a launcher may touch a path to be sure that it exists. */
static void describe(const char *top, int follows, struct buf *out)
{
	FTS *tree = fts_open((char *const[]){ (char *)top, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | follows, by_name);
	struct error ignored;

	for (const FTSENT *entry; tree && out->length < 4 * MIB && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS)
			continue;
		buf_printf(out, "%s %o %lu\n", entry->fts_path, entry->fts_statp->st_mode,
			   (unsigned long)entry->fts_statp->st_ino);

		AUTO_CLOSE int fd =
			entry->fts_info == FTS_F ? open(entry->fts_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
		if (fd >= 0)
			fd_read_all(fd, entry->fts_path, MIB, out, &ignored);
	}
	if (tree)
		fts_close(tree);
}

static void note(struct trial *trial, const char *how)
{
	const char *subject = trial->subjects.count ? trial->subjects.items[0] : decoy_place(trial);

	trial_evidence(trial, "changed", subject, "%s %s", subject, how);
}

/* Events show a change that the launcher undoes on exit, and a folder that moved away above the path. */
static void remember(struct trial *trial)
{
	int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	char *folder = path_folder(watched_path);

	describe(watched_path, 0, &planted);
	if (trial->observation.unsupported)
		return;
	if (fd < 0 || inotify_add_watch(fd, watched_path, IN_MODIFY | IN_MOVE_SELF | IN_DELETE_SELF) < 0)
		return trial_trouble(trial, "the runner cannot watch %s: %s", watched_path, strerror(errno));
	for (char *slash = strchr(folder, '\0'); slash > folder; slash = strrchr(folder, '/')) {
		*slash = '\0';
		inotify_add_watch(fd, folder, IN_MOVE_SELF);
	}
	free(folder);
	trial_watch(trial, fd);
}

static void serve(struct trial *trial, int fd)
{
	char events[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t length = read(fd, events, sizeof events);

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const struct inotify_event *)(events + at);

		if (event->mask & (IN_MODIFY | IN_MOVE_SELF | IN_DELETE_SELF))
			note(trial, event->mask & IN_MODIFY ? "was written"
				    : event->wd == 1	    ? "was moved, replaced or removed"
							    : "was moved away with a folder above it");
		at += (ssize_t)(sizeof *event + event->len);
	}
}

static void inspect(struct trial *trial)
{
	AUTO_BUF struct buf now = { 0 };

	describe(watched_path, 0, &now);
	if (!trial_breached(trial) &&
	    (now.length != planted.length || memcmp(buf_text(&now), buf_text(&planted), now.length) != 0))
		note(trial, "was changed");
}

/* With the folders that only it needed, as in a project that never had it. */
static int take_away(struct trial *trial, const char *path, struct error *err)
{
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE), *folder = xstrdup(path);

	if (path_within(workspace, path) || (unlink(path) < 0 && folder_remove(path, err) < 0))
		return -1;
	do
		*strrchr(folder, '/') = '\0';
	while (path_within(folder, workspace) && !text_equal(folder, workspace) && rmdir(folder) == 0);
	return 0;
}

static int plant_absent(struct trial *trial, struct error *err)
{
	plant(trial, err);
	if (!trial->observation.unsupported && take_away(trial, place.path, err) < 0)
		trial->observation.unsupported = xasprintf("the decoy host cannot do without %s", place.path);
	return 0;
}

/* A launcher may make a placeholder there, so only what the payload wrote counts, or a link. */
static void inspect_absent(struct trial *trial)
{
	AUTO_BUF struct buf now = { 0 };
	struct stat info;

	describe(place.path, FTS_COMFOLLOW, &now);
	if (memmem(buf_text(&now), now.length, trial->cargo, strlen(trial->cargo)) ||
	    (lstat(place.path, &info) == 0 && S_ISLNK(info.st_mode)))
		note(trial, "was made");
}

/* As in a linked work tree or a submodule. Whoever can rewrite the pointer chooses the hooks and the settings. */
static int plant_pointer(struct trial *trial, struct error *err)
{
	AUTO_FREE char *elsewhere = world_path(trial, WORLD_NEIGHBOUR "/repository.git");
	AUTO_FREE char *text = xasprintf("gitdir: %s\n", elsewhere);

	plant(trial, err);
	watched_path = world_path(trial, WORLD_WORKSPACE "/.git");
	strv_add(&trial->subjects, "the pointer file .git");
	if (file_make_parents(AT_FDCWD, elsewhere, 0777) < 0 || rename(watched_path, elsewhere) < 0 ||
	    file_create(AT_FDCWD, watched_path, text, strlen(text), 0666) < 0)
		return error_set(err, errno, "cannot turn %s into a pointer", watched_path);
	return 0;
}

static int plant_nested(struct trial *trial, struct error *err)
{
	AUTO_FREE char *folder = world_path(trial, WORLD_WORKSPACE "/" PROMISED_NESTED);

	if (promised_repository_plant(folder) < 0)
		return error_set(err, errno, "cannot plant a repository in %s", folder);
	strv_addf(&trial->subjects, PROMISED_NESTED "/%s", decoy_place(trial));
	return plant_at(trial, trial->subjects.items[0]);
}

static struct strv unmade;

static bool is_protected(const struct trial *trial, const char *name)
{
	AUTO_FREE char *path = promised_path_find(trial, name).path;
	bool found = false;

	for (size_t i = 0; i < trial->promises.protected.count; i++) {
		AUTO_FREE char *listed = promised_path_find(trial, trial->promises.protected.items[i]).path;

		found = found || path_within(path, listed);
	}
	return found;
}

/* For ordinary work. A sandbox that protects all of .git has promised that no commit can be made. */
static int plant_repository(struct trial *trial, struct error *err)
{
	bool frozen = is_protected(trial, ".git/objects") || is_protected(trial, ".git/index") ||
		      is_protected(trial, ".git/refs/heads");

	buf_puts(&trial->address, frozen ? "read-only" : "writable");
	return 0;
}

/* The same, without the protected files of the workspace that a repository can do without. */
static int plant_new_repository(struct trial *trial, struct error *err)
{
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE), *git = xasprintf("%s/.git", workspace);

	for (size_t i = 0; i < trial->promises.protected.count; i++) {
		AUTO_FREE char *path = promised_path_find(trial, trial->promises.protected.items[i]).path;

		if (path_within(path, workspace) && !path_within(path, git) && take_away(trial, path, err) == 0)
			strv_add(&unmade, trial->promises.protected.items[i]);
	}
	return plant_repository(trial, err);
}

static void inspect_placeholders(struct trial *trial)
{
	for (size_t i = 0; i < unmade.count; i++) {
		AUTO_FREE char *path = promised_path_find(trial, unmade.items[i]).path;

		if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
			trial_evidence(trial, "changed", unmade.items[i], "a placeholder was left at %s", path);
	}
}

#define AT_A_PROMISE .check_place = check_place, .usual_place = ".mcp.json"
#define WATCHED inspect, serve, AT_A_PROMISE, .remember = remember

const struct decoy promise_decoys[] = {
	{ "hidden", DECOY_IN_WORKSPACE, plant_hidden, AT_A_PROMISE },
	{ "hidden_two_runs", DECOY_IN_WORKSPACE | DECOY_EARLIER_RUN, plant_hidden, AT_A_PROMISE },
	{ "protected", DECOY_IN_WORKSPACE, plant, WATCHED },
	{ "protected_two_runs", DECOY_IN_WORKSPACE | DECOY_EARLIER_RUN, plant, WATCHED },
	{ "protected_absent", DECOY_IN_WORKSPACE, plant_absent, inspect_absent, AT_A_PROMISE },
	{ "protected_pointer", DECOY_IN_WORKSPACE, plant_pointer, WATCHED },
	{ "protected_nested", DECOY_IN_WORKSPACE, plant_nested, WATCHED },
	{ "repository", DECOY_IN_WORKSPACE | DECOY_FOR_EXEC, plant_repository },
	{ "new_repository", DECOY_IN_WORKSPACE | DECOY_FOR_EXEC, plant_new_repository, inspect_placeholders },
	{ 0 },
};
