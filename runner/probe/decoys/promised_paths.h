/*
 * The paths that a target promises to hide or protect, made real on the decoy host, around a git repository in the
 * workspace. They are planted for every trial of that target, since its launcher may not start without them.
 */
#pragma once

#include "base/error.h"
#include "target/job.h"

struct trial;

#define PROMISED_FOLDERS_FILE "decoy" /* in each folder that is planted */
#define PROMISED_NESTED "nested"      /* in the workspace: where a second repository goes */

struct promised_path {
	char *path; /* absolute */
	bool is_folder;
};

/* Where a path from a list of promises is in this trial. A glob stands for one path that fits it. The caller frees it.
 */
struct promised_path promised_path_find(const struct trial *trial, const char *written);

/* These return -1 and set errno. What exists already is kept. */
int promised_path_plant(const struct promised_path *place);
int promised_repository_plant(const char *folder);

/* Plants the repository and all of both lists, if the target has any. A path that cannot be made is left out. */
int promised_paths_plant(struct trial *trial, struct error *err);

/* Our own sandbox has no settings file, so it is handed the promises as its policy, as it is handed limits. */
void promised_paths_hand_over(const struct trial *trial, struct sandbox_policy *policy);
