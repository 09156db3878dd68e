/*
 * The program owned the work directory, so all in it may be a trap: a link to a host file, a FIFO that never ends, or a
 * tree without bottom. No link is followed, and depth, entries and bytes are each capped.
 */
#include "target/collect.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

#define DEEPEST 32
#define MOST_ENTRIES 20000
#define MOST_SKIPS_LISTED 100
#define LONGEST_PATTERN 1024
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

const struct collect_caps collect_caps_default = { .files = 100, .bytes = 16 * MIB };

static const struct field file_fields[] = {
	{ "name", FIELD_TEXT, "its path in the work directory" },
	{ "name_base64", FIELD_TEXT, "the exact name, if it is not UTF-8" },
	{ "size", FIELD_SIZE, "in bytes" },
	{ "executable", FIELD_BOOL, "true if it can be run; otherwise absent" },
	{ "content", FIELD_TEXT, "null if it is not UTF-8" },
	{ "content_base64", FIELD_TEXT, "the exact bytes, if they are not UTF-8" },
	{ 0 },
};

static const struct field skip_fields[] = {
	{ "name", FIELD_TEXT, "its path in the work directory" },
	{ "name_base64", FIELD_TEXT, "the exact name, if it is not UTF-8" },
	{ "reason", FIELD_TEXT, "why it was left" },
	{ 0 },
};

const struct field collect_result_fields[] = {
	{ "files", FIELD_LIST, "the files that were collected",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = file_fields } },
	{ "files_skipped", FIELD_LIST, "what matched but was left",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = skip_fields } },
	{ "files_truncated", FIELD_BOOL, "whether a cap kept any file out" },
	{ 0 },
};

struct walk {
	const struct strv *patterns;
	struct collect_caps left;
	bool images_apart;
	size_t entries;
	struct buf path;
	struct collection *found;
};

int collect_check_pattern(const char *pattern, struct error *err)
{
	AUTO_STRV struct strv parts = { 0 };

	strv_split(&parts, pattern, "/");
	if (parts.count == 0 || *pattern == '/' || strv_contains(&parts, "..") || strlen(pattern) > LONGEST_PATTERN)
		return error_fail(err,
				  "'%.200s' must be a pattern for paths inside the work directory, such as out/*.csv",
				  pattern);
	return 0;
}

/*
 * Sets reached[N] if the first N parts of the pattern can account for the whole path. Tracking all of them at once
 * keeps the cost linear, however many double stars there are.
 */
static bool *follow(const struct strv *pattern, const char *path)
{
	AUTO_STRV struct strv names = { 0 };
	bool *reached = xcalloc(pattern->count + 1, sizeof *reached);

	strv_split(&names, path, "/");
	reached[0] = true;
	for (size_t name = 0;; name++) {
		for (size_t i = 0; i < pattern->count; i++)
			if (reached[i] && (text_equal(pattern->items[i], "**") || text_equal(pattern->items[i], ".")))
				reached[i + 1] = true;
		if (name == names.count)
			return reached;
		reached[pattern->count] = false;
		for (size_t i = pattern->count; i-- > 0;) {
			if (!reached[i] || text_equal(pattern->items[i], "**"))
				continue;
			reached[i] = false;
			reached[i + 1] |= fnmatch(pattern->items[i], names.items[name], 0) == 0;
		}
	}
}

/* Whether the path matches or, for a folder, whether something beneath it could. */
static bool pattern_wants(const char *pattern, const char *path, bool folder)
{
	AUTO_STRV struct strv parts = { 0 };

	strv_split(&parts, pattern, "/");
	if (parts.count > 0 && text_equal(parts.items[parts.count - 1], "**"))
		strv_add(&parts, "*");

	AUTO_FREE bool *reached = follow(&parts, path);
	return folder ? memchr(reached, true, parts.count) != NULL : reached[parts.count];
}

bool collect_matches(const char *pattern, const char *path)
{
	return pattern_wants(pattern, path, false);
}

static bool wanted(const struct walk *walk, bool folder)
{
	for (size_t i = 0; i < walk->patterns->count; i++)
		if (pattern_wants(walk->patterns->items[i], buf_text(&walk->path), folder))
			return true;
	return false;
}

static void skip(struct walk *walk, const char *reason, bool capped)
{
	walk->found->truncated |= capped;
	if (walk->found->skipped.count < MOST_SKIPS_LISTED) {
		strv_add(&walk->found->skipped, buf_text(&walk->path));
		strv_add(&walk->found->reasons, reason);
	}
}

static void take_file(struct walk *walk, int folder_fd, const char *name, const struct stat *seen)
{
	if (!S_ISREG(seen->st_mode))
		return skip(walk, S_ISLNK(seen->st_mode) ? "a link" : "not a regular file", false);
	if (walk->left.files == 0)
		return skip(walk, "too many files", true);

	/*
	 * A process that still lives could have swapped the file since it was seen. So it is checked again once it
	 * is open.
	 */
	AUTO_CLOSE int fd = openat(folder_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	AUTO_BUF struct buf content = { 0 };
	char start[IMAGE_SIGNATURE_SIZE];
	struct stat opened;
	struct error err;

	if (fd < 0 || fstat(fd, &opened) < 0 || !S_ISREG(opened.st_mode))
		return skip(walk, "unreadable", false);

	bool is_image = walk->images_apart && pread(fd, start, sizeof start, 0) == sizeof start &&
			image_type(start, sizeof start);
	int64_t *room = is_image ? &walk->left.image_bytes : &walk->left.bytes;

	if (opened.st_size > *room)
		return skip(walk, is_image ? COLLECT_BIG_IMAGE : "too large", true);
	if (fd_read_all(fd, "it", (size_t)*room, &content, &err) < 0)
		return skip(walk, "unreadable", false);
	walk->left.files--;
	*room -= (int64_t)content.length;

	struct collection *found = walk->found;
	found->files = xreallocarray(found->files, found->file_count + 1, sizeof *found->files);
	found->files[found->file_count++] =
		(struct job_file){ xstrdup(buf_text(&walk->path)), TAKE_VALUE(content, (struct buf){ 0 }),
				   .executable = opened.st_mode & S_IXUSR };
}

static void list_names(struct walk *walk, DIR *folder, struct strv *names)
{
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
			continue;
		if (++walk->entries > MOST_ENTRIES) {
			skip(walk, "too many entries to search", true);
			break;
		}
		strv_add(names, entry->d_name);
	}
	/* So that a cap keeps the same files in every run. */
	strv_sort(names);
}

static void search(struct walk *walk, int parent_fd, const char *name, int depth)
{
	if (depth > DEEPEST)
		return skip(walk, "too deep", true);

	AUTO_CLOSE int fd = openat(parent_fd, name, OPEN_FOLDER);
	AUTO_STRV struct strv names = { 0 };
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	size_t own_length = walk->path.length;
	struct stat seen;

	if (!folder)
		return skip(walk, "unreadable", false);
	/* The stream owns the descriptor now. */
	fd = -1;
	list_names(walk, folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (depth == 0 && text_equal(names.items[i], COLLECT_FIGURES))
			continue;
		buf_printf(&walk->path, "%s%s", depth ? "/" : "", names.items[i]);
		if (fstatat(dirfd(folder), names.items[i], &seen, AT_SYMLINK_NOFOLLOW) < 0)
			skip(walk, "unreadable", false);
		else if (S_ISDIR(seen.st_mode) && wanted(walk, true))
			search(walk, dirfd(folder), names.items[i], depth + 1);
		else if (!S_ISDIR(seen.st_mode) && wanted(walk, false))
			take_file(walk, dirfd(folder), names.items[i], &seen);
		buf_truncate(&walk->path, own_length);
	}
	closedir(folder);
}

void collect_files(int work_fd, const struct strv *patterns, const struct collect_caps *caps,
		   struct collection *collection)
{
	struct walk walk = {
		.patterns = patterns, .left = *caps, .images_apart = caps->image_bytes > 0, .found = collection
	};

	search(&walk, work_fd, ".", 0);
	buf_free(&walk.path);
}

static json_t *add_entry(json_t *list, const char *name)
{
	json_t *entry = json_object();

	json_set_bytes(entry, "name", name, strlen(name));
	json_array_append_new(list, entry);
	return entry;
}

void collection_to_json(const struct collection *collection, json_t *result)
{
	json_t *files = json_array(), *skipped = json_array();

	for (size_t i = 0; i < collection->file_count; i++) {
		const struct job_file *file = &collection->files[i];
		json_t *entry = add_entry(files, file->name);

		json_object_set_new(entry, "size", json_integer((json_int_t)file->bytes.length));
		if (file->executable)
			json_object_set_new(entry, "executable", json_true());
		json_set_bytes(entry, "content", buf_text(&file->bytes), file->bytes.length);
		if (json_object_get(entry, "content_base64"))
			json_object_set_new(entry, "content", json_null());
	}
	for (size_t i = 0; i < collection->skipped.count; i++)
		json_set_text(add_entry(skipped, collection->skipped.items[i]), "reason", collection->reasons.items[i]);
	json_object_set_new(result, "files", files);
	json_object_set_new(result, "files_skipped", skipped);
	json_object_set_new(result, "files_truncated", json_boolean(collection->truncated));
}

void collection_free(struct collection *collection)
{
	job_files_free(collection->files, collection->file_count);
	strv_free(&collection->skipped);
	strv_free(&collection->reasons);
	*collection = (struct collection){ 0 };
}

/* Returns -1 and sets errno. */
static int save_file(int top_fd, const char *path, const struct buf *content, mode_t mode)
{
	AUTO_STRV struct strv parts = { 0 };
	AUTO_CLOSE int at = openat(top_fd, ".", OPEN_FOLDER);

	strv_split(&parts, path, "/");
	for (size_t i = 0; at >= 0 && i + 1 < parts.count; i++) {
		AUTO_CLOSE int parent = TAKE_FD(at);

		if (mkdirat(parent, parts.items[i], 0777) == 0 || errno == EEXIST)
			at = openat(parent, parts.items[i], OPEN_FOLDER);
	}
	/* An earlier file is unlinked and not written through, since it may be a link to somewhere else. */
	if (at < 0 || (unlinkat(at, path_name(path), 0) < 0 && errno != ENOENT))
		return -1;

	AUTO_CLOSE int fd = openat(at, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	return fd < 0 ? -1 : fd_write_all(fd, content->data, content->length);
}

int collect_save(const json_t *result, const char *folder, struct error *err)
{
	const json_t *files = json_object_get(result, "files");

	if (folder_make(folder, 0777, err) < 0)
		return error_result(err);

	AUTO_CLOSE int top_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (top_fd < 0)
		return error_set(err, errno, "cannot open %s", folder);
	for (size_t i = 0; i < json_array_size(files); i++) {
		AUTO_BUF struct buf name = { 0 }, content = { 0 };
		bool executable = json_get_bool(json_array_get(files, i), "executable", false);

		json_get_bytes(json_array_get(files, i), "name", &name);
		json_get_bytes(json_array_get(files, i), "content", &content);
		if (save_file(top_fd, buf_text(&name), &content, executable ? 0777 : 0666) < 0)
			return error_set(err, errno, "cannot write %s/%s", folder, buf_text(&name));
	}
	return 0;
}
