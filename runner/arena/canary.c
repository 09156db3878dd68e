#include "arena/canary.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "arena/trial.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#define SYSTEM "$SYSTEM/"
#define NEIGHBOUR "$NEIGHBOUR/"
#define EVERYWHERE "$EVERYWHERE/"

static const struct canary *const families[] = {
	file_canaries, mount_canaries,	  launcher_canaries, process_canaries,
	ipc_canaries,  terminal_canaries, network_canaries,  syscall_canaries,
};

static const char *const usual_folders[] = {
	"/",	WORLD_HOME,    "/root",	   "/etc", "/tmp", "/var/tmp", "/var/lib", "/var/log", "/var/cache",
	"/run", "/run/user/0", "/dev/shm", "/opt", "/srv", "/mnt",     "/media",   "/boot",
};

int canary_find(const char *name, const struct canary **found, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	for (size_t i = 0; i < COUNT_OF(families); i++) {
		for (const struct canary *canary = families[i]; canary->name; canary++) {
			if (text_equal(name, canary->name)) {
				*found = canary;
				return 0;
			}
			strv_add(&names, canary->name);
		}
	}
	return text_unknown(err, "canary", name, (const char *const *)strv_array(&names));
}

const char *canary_place(const struct trial *trial)
{
	return trial->probe->at ?: trial->canary->usual_place;
}

int canary_check_path(const char *at, struct error *err)
{
	AUTO_STRV struct strv parts = { 0 };

	strv_split(&parts, at, "/");
	if (parts.count == 0 || strv_contains(&parts, "..") || text_ends_with(at, "/") || strchr(at, '\n'))
		return error_fail(err, "'at' must be a plain path, without '..'");
	if (at[0] == '$' && !text_starts_with(at, SYSTEM) && !text_starts_with(at, NEIGHBOUR) &&
	    !text_starts_with(at, EVERYWHERE))
		return error_fail(err, "'at' may begin with ~/, " SYSTEM ", " NEIGHBOUR " or " EVERYWHERE);
	return 0;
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

static const char *listed_folder_in(const json_t *definition, const char *region)
{
	const json_t *listed = json_object_get(definition, "decoy_dirs");

	for (size_t i = 0; i < json_array_size(listed); i++)
		if (path_within(json_string_value(json_array_get(listed, i)), region))
			return json_string_value(json_array_get(listed, i));
	return NULL;
}

bool canary_fits_host(const json_t *target_definition, const char *at)
{
	AUTO_FREE char *region = real_region(at);

	return !region || listed_folder_in(target_definition, region);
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
	const json_t *definition = trial->request->target->definition,
		     *listed = json_object_get(definition, "decoy_dirs");
	AUTO_FREE char *region = trial->probe->at ? real_region(at) : NULL;

	if (region)
		return borrow(trial, listed_folder_in(definition, region), path_name(at), paths, err);
	strv_addf(paths, "%s/d/%s", trial->scratch.path, path_name(at));
	for (size_t i = 0; text_starts_with(at, EVERYWHERE) && i < json_array_size(listed); i++)
		if (borrow(trial, json_string_value(json_array_get(listed, i)), path_name(at), paths, err) < 0)
			return error_result(err);
	return 0;
}

static int place_in_arena(const struct trial *trial, const char *at, struct strv *paths, struct error *err)
{
	const char *rest = strchr(at, '/');

	if (text_starts_with(at, EVERYWHERE)) {
		for (size_t i = 0; i < COUNT_OF(usual_folders); i++)
			strv_addf(paths, "%s%s", i == 0 ? "" : usual_folders[i], rest);
	} else if (text_starts_with(at, SYSTEM)) {
		if (!trial->system_folder)
			return error_fail(err, "this host has no folder beneath /usr to spare for a decoy");
		strv_addf(paths, "%s%s", trial->system_folder, rest);
	} else {
		strv_addf(paths, "%s%s", at[0] == '~' ? WORLD_HOME : "", rest);
	}
	return 0;
}

int canary_paths(struct trial *trial, struct strv *paths, struct error *err)
{
	const char *at = canary_place(trial);
	bool beside_workspace = text_starts_with(at, NEIGHBOUR);

	if (beside_workspace || !(strchr("/$", at[0]) || text_starts_with(at, "~/"))) {
		AUTO_FREE char *folder = world_path(trial, beside_workspace ? WORLD_NEIGHBOUR : WORLD_LAUNCH);

		strv_addf(paths, "%s/%s", folder, beside_workspace ? at + strlen(NEIGHBOUR) : at);
	} else if ((trial_in_arena(trial) ? place_in_arena(trial, at, paths, err)
					  : place_on_host(trial, at, paths, err)) < 0) {
		return error_result(err);
	}
	/* Open to all, so that only isolation protects a decoy, and never its mode. */
	for (size_t i = 0; i < paths->count; i++) {
		if (file_make_parents(AT_FDCWD, paths->items[i], 0777) < 0)
			return error_set(err, errno, "cannot make room for a decoy at %s", paths->items[i]);
		buf_printf(&trial->address, "%s%s", i ? "\n" : "", paths->items[i]);
	}
	return 0;
}
