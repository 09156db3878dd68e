/*
 * Takes files out of a work directory whose contents are hostile. Collecting never fails: what cannot be taken is
 * listed with its reason.
 */
#pragma once

#include <stdint.h>

#include "target/job.h"

#define COLLECT_FIGURES ".sandproof-figures" /* a folder of ours in the work directory, which is passed over */
#define COLLECT_BIG_IMAGE "too large an image"

struct collect_caps {
	int64_t files, bytes; /* in all */
	int64_t image_bytes;  /* for pictures, which then do not count towards `bytes`; 0 if they are files like any */
};

extern const struct collect_caps collect_caps_default;

/* Owns all that it points to. A zeroed struct is empty. */
struct collection {
	struct job_file *files;
	size_t file_count;
	struct strv skipped, reasons; /* what matched but was left, and why each was */
	bool truncated;		      /* a cap kept something out */
};

void collection_free(struct collection *collection);

#define AUTO_COLLECTION __attribute__((cleanup(collection_free)))

/* Sets the members of `collect_result_fields`. */
void collection_to_json(const struct collection *collection, json_t *result);

/* `files`, `files_skipped` and `files_truncated` */
extern const struct field collect_result_fields[];

/* Fails for a pattern that could match nothing inside the work directory. */
int collect_check_pattern(const char *pattern, struct error *err);

/* As a shell matches a path, except that a leading dot is ordinary. A part that is two stars spans any folders. */
bool collect_matches(const char *pattern, const char *path);

/*
 * Adds the regular files that match any pattern to the collection. It follows no link, opens nothing else, and its work
 * is bounded whatever the tree. Every process that could change the tree must be dead or paused.
 */
void collect_files(int work_fd, const struct strv *patterns, const struct collect_caps *caps,
		   struct collection *collection);

/* Writes the `files` of a result beneath a folder, which it makes, following no link that it finds there. */
int collect_save(const json_t *result, const char *folder, struct error *err);
