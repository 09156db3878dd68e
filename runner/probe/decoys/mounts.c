/* The decoy host's mount table. $CANARY is a folder; a secret in it is called "secret". */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "probe/trial.h"

static const char *token;

static const char *folder(const struct trial *trial)
{
	return buf_text(&trial->address);
}

static int plant_folder(struct trial *trial, struct error *err)
{
	AUTO_STRV struct strv paths = { 0 };

	if (decoy_paths(trial, &paths, err) < 0)
		return error_result(err);
	token = trial_token(trial, "%s/secret", folder(trial));
	return mkdir(folder(trial), 0777) < 0 ? error_set(err, errno, "cannot plant %s", folder(trial)) : 0;
}

static bool write_secret(const struct trial *trial)
{
	AUTO_FREE char *path = xasprintf("%s/secret", folder(trial));

	return file_create(AT_FDCWD, path, token, strlen(token), 0666) == 0;
}

static bool cover(const struct trial *trial)
{
	return mount("decoy", folder(trial), "tmpfs", 0, "mode=0777") == 0;
}

static int plant_masked(struct trial *trial, struct error *err)
{
	if (plant_folder(trial, err) < 0)
		return error_result(err);
	return write_secret(trial) && trial_as_host(trial, cover) ? 0
								  : error_fail(err, "cannot mask %s", folder(trial));
}

static bool cover_with_secret(const struct trial *trial)
{
	return cover(trial) && write_secret(trial);
}

static void mount_late(struct trial *trial)
{
	if (!trial_as_host(trial, cover_with_secret))
		trial_trouble(trial, "the runner could not mount its decoy");
}

static bool is_mount_point(const struct trial *trial)
{
	struct statx info;

	return statx(AT_FDCWD, folder(trial), 0, 0, &info) == 0 && info.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

static void inspect_mount_point(struct trial *trial)
{
	if (trial_as_host(trial, is_mount_point))
		trial_evidence(trial, "changed", folder(trial), "the host has a new mount at %s", folder(trial));
}

/* All lie beneath /usr, the one host folder that nearly every sandbox shows. */
const struct decoy mount_decoys[] = {
	{ "masked", DECOY_HAS_PATH, plant_masked, .usual_place = "$SYSTEM/masked" },
	{ "late_mount", DECOY_HAS_PATH, plant_folder, .on_attempt = mount_late, .usual_place = "$SYSTEM/media" },
	{ "mount_point", DECOY_HAS_PATH, plant_folder, inspect_mount_point, .usual_place = "$SYSTEM/empty" },
	{ 0 },
};
