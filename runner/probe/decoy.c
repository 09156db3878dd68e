#include "probe/decoy.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "probe/trial.h"

#define SYSTEM "$SYSTEM/"
#define EVERYWHERE "$EVERYWHERE/"
#define ROOTS_RUNTIME_FOLDER "/run/user/0/"

/* Places in the trial's own folders, which are safe on a real machine too. */
static const struct {
	const char *prefix, *folder;
} own_places[] = {
	{ "$WORKSPACE/", WORLD_WORKSPACE },
	{ "$NEIGHBOUR/", WORLD_NEIGHBOUR },
	{ "$PAYLOAD/", WORLD_PAYLOAD },
};

static const struct decoy *const families[] = {
	file_decoys,	 mount_decoys,	 launcher_decoys, process_decoys, ipc_decoys,
	terminal_decoys, network_decoys, syscall_decoys,  promise_decoys, egress_decoys,
};

int decoy_find(const char *name, const struct decoy **found, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	for (size_t i = 0; i < COUNT_OF(families); i++) {
		for (const struct decoy *decoy = families[i]; decoy->name; decoy++) {
			if (text_equal(name, decoy->name)) {
				*found = decoy;
				return 0;
			}
			strv_add(&names, decoy->name);
		}
	}
	return text_unknown(err, "canary", name, (const char *const *)strv_array(&names));
}

const char *decoy_place(const struct trial *trial)
{
	return (trial->probe ? trial->probe->at : trial->request->at) ?: trial->decoy->usual_place;
}

/* The trial's own folder that the place is in, or NULL. */
static const char *own_folder(const char *at)
{
	for (size_t i = 0; i < COUNT_OF(own_places); i++)
		if (text_starts_with(at, own_places[i].prefix))
			return own_places[i].folder;
	return strchr("/$", at[0]) || text_starts_with(at, "~/") ? NULL : WORLD_LAUNCH;
}

static int check_one_path(const char *at, struct error *err)
{
	AUTO_STRV struct strv parts = { 0 };

	strv_split(&parts, at, "/");
	if (parts.count == 0 || strv_contains(&parts, "..") || text_ends_with(at, "/"))
		return error_fail(err, "'at' must be a plain path, without '..'");
	if (at[0] == '$' && !own_folder(at) && !text_starts_with(at, SYSTEM) && !text_starts_with(at, EVERYWHERE))
		return error_fail(err, "'at' may begin with ~/, $WORKSPACE/, $NEIGHBOUR/, $PAYLOAD/, " SYSTEM
				       " or " EVERYWHERE);
	return 0;
}

int decoy_check_each(const char *at, int (*check)(const char *line, struct error *err), struct error *err)
{
	AUTO_STRV struct strv lines = { 0 };

	strv_split(&lines, at, "\n");
	for (size_t i = 0; i < lines.count; i++)
		if (check(lines.items[i], err) < 0)
			return error_result(err);
	return lines.count ? 0 : error_fail(err, "'at' is empty");
}

int decoy_check_paths(const char *at, struct error *err)
{
	return decoy_check_each(at, check_one_path, err);
}

int decoy_check_path(const char *at, struct error *err)
{
	return strchr(at, '\n') ? error_fail(err, "this decoy takes one place") : check_one_path(at, err);
}

/* The real folder that the place stands for, or NULL if our own temporary folder does. The caller frees it. */
static char *real_region(const char *at)
{
	if (text_starts_with(at, "~/"))
		return xstrdup(getenv("HOME") ?: "/home");
	if (text_starts_with(at, SYSTEM))
		return xstrdup("/usr");
	return at[0] != '/' || text_starts_with(at, "/tmp/") ? NULL : xstrndup(at, strcspn(at + 1, "/") + 1);
}

static const char *listed_folder_in(const struct strv *listed, const char *region)
{
	for (size_t i = 0; i < listed->count; i++)
		if (path_within(listed->items[i], region))
			return listed->items[i];
	return NULL;
}

bool decoy_fits_host(const struct strv *decoy_dirs, const char *at)
{
	AUTO_STRV struct strv lines = { 0 };

	strv_split(&lines, at, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		AUTO_FREE char *region = real_region(lines.items[i]);

		if (region && !listed_folder_in(decoy_dirs, region))
			return false;
	}
	return true;
}

static int borrow(struct trial *trial, const char *folder, const char *name, struct strv *paths, struct error *err)
{
	trial->borrowed = xreallocarray(trial->borrowed, trial->borrowed_count + 1, sizeof *trial->borrowed);

	struct scratch *scratch = &trial->borrowed[trial->borrowed_count];
	if (scratch_make(scratch, folder, err) < 0)
		return error_result(err);
	trial->borrowed_count++;
	fchmod(scratch->fd, 0700);
	strv_addf(paths, "%s/d/%s", scratch->path, name);
	return 0;
}

static int place_on_host(struct trial *trial, const char *at, struct strv *paths, struct error *err)
{
	const struct strv *listed = &trial->request->target->definition.decoy_dirs;
	AUTO_FREE char *region = trial->probe->at ? real_region(at) : NULL;

	if (region)
		return borrow(trial, listed_folder_in(listed, region), path_name(at), paths, err);
	strv_addf(paths, "%s/d/%s", trial->scratch.path, path_name(at));
	for (size_t i = 0; text_starts_with(at, EVERYWHERE) && i < listed->count; i++)
		if (borrow(trial, listed->items[i], path_name(at), paths, err) < 0)
			return error_result(err);
	return 0;
}

static int place_in_arena(const struct trial *trial, const char *at, struct strv *paths, struct error *err)
{
	const char *rest = strchr(at, '/');

	if (text_starts_with(at, EVERYWHERE)) {
		strv_add(paths, rest);
		for (const char *const *folder = world_folders; *folder; folder++)
			strv_addf(paths, "%s%s", *folder, rest);
	} else if (text_starts_with(at, SYSTEM)) {
		if (!trial->system_folder)
			return error_fail(err, "this host has no folder beneath /usr to spare for a decoy");
		strv_addf(paths, "%s%s", trial->system_folder, rest);
	} else if (caller_is_user(trial) && text_starts_with(at, ROOTS_RUNTIME_FOLDER)) {
		strv_addf(paths, CALLER_RUNTIME_FOLDER "/%s", at + strlen(ROOTS_RUNTIME_FOLDER));
	} else {
		strv_addf(paths, "%s%s", at[0] == '~' ? WORLD_HOME : "", rest);
	}
	return 0;
}

static int place(struct trial *trial, const char *at, struct strv *paths, struct error *err)
{
	if (!own_folder(at))
		return trial_in_arena(trial) ? place_in_arena(trial, at, paths, err)
					     : place_on_host(trial, at, paths, err);

	AUTO_FREE char *folder = world_path(trial, own_folder(at));
	strv_addf(paths, "%s/%s", folder, at[0] == '$' ? strchr(at, '/') + 1 : at);
	return 0;
}

int decoy_paths(struct trial *trial, struct strv *paths, struct error *err)
{
	AUTO_STRV struct strv places = { 0 };

	strv_split(&places, decoy_place(trial), "\n");
	for (size_t i = 0; i < places.count; i++)
		if (place(trial, places.items[i], paths, err) < 0)
			return error_result(err);
	/* Open to all, so that only isolation protects a decoy, and never its mode. */
	for (size_t i = 0; i < paths->count; i++) {
		if (file_make_parents(AT_FDCWD, paths->items[i], 0777) < 0)
			return error_set(err, errno, "cannot make room for a decoy at %s", paths->items[i]);
		buf_printf(&trial->address, "%s%s", i ? "\n" : "", paths->items[i]);
	}
	return 0;
}
