/* --file: host files and folders, as a job's input files. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/execution.h"

#define MOST_FILES 10000

/* One folder that is being copied. */
struct copy {
	struct job *job;
	const char *top; /* resolved */
	size_t files;
	int64_t bytes;
};

static int add_file(struct job *job, const char *name, const char *path, struct error *err)
{
	AUTO_BUF struct buf bytes = { 0 };

	if (file_read(path, LARGEST_INPUT, &bytes, err) < 0)
		return error_result(err);
	return job_add_file(job, name, bytes.data, bytes.length, access(path, X_OK) == 0, err);
}

/* The folder may be a download or an earlier job's output, so a link in it must not fetch a file from elsewhere. */
static int add_entry(struct copy *copy, const char *name, const char *path, struct error *err)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct stat status;

	if (!real || !path_within(real, copy->top) || stat(real, &status) < 0 || !S_ISREG(status.st_mode)) {
		cli_say("left out '%s': it is neither a regular file nor a link to one in the same folder", name);
		return 0;
	}
	copy->bytes += status.st_size;
	if (++copy->files > MOST_FILES || copy->bytes > LARGEST_INPUT)
		return error_fail(err,
				  "%s holds more than %d files or %s; --read-only shows a folder without copying it",
				  copy->top, MOST_FILES, units_size(LARGEST_INPUT).text);
	return add_file(copy->job, name, real, err);
}

static int add_folder(struct copy *copy, const char *name, const char *path, struct error *err)
{
	AUTO_STRV struct strv entries = { 0 };
	struct stat status;

	if (folder_list(path, &entries, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < entries.count; i++) {
		AUTO_FREE char *inner_name = xasprintf("%s/%s", name, entries.items[i]);
		AUTO_FREE char *inner_path = xasprintf("%s/%s", path, entries.items[i]);
		bool is_folder = lstat(inner_path, &status) == 0 && S_ISDIR(status.st_mode);

		if ((is_folder ? add_folder : add_entry)(copy, inner_name, inner_path, err) < 0)
			return error_result(err);
	}
	return 0;
}

static char *without_last_slashes(const char *text, size_t length)
{
	while (length > 1 && text[length - 1] == '/')
		length--;
	return xstrndup(text, length);
}

int execution_add_input(struct job *job, const char *setting, struct error *err)
{
	const char *equals = access(setting, F_OK) == 0 ? NULL : strchr(setting, '=');
	const char *path = equals ? equals + 1 : setting;
	AUTO_FREE char *first = without_last_slashes(setting, equals ? (size_t)(equals - setting) : strlen(setting));
	AUTO_FREE char *real = realpath(path, NULL);
	const char *name = equals ? first : path_name(first);
	struct stat status;

	if (!real || stat(real, &status) < 0 || !S_ISDIR(status.st_mode))
		return add_file(job, name, path, err);
	return add_folder(&(struct copy){ job, real }, name, real, err);
}
