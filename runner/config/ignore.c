#include "config/ignore.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

#define LARGEST_FILE (1 << 20)

/* Only the latest `**` is ever tried again, so that many of them do not take exponential time. */
static bool parts_match(char *const *pattern, char *const *path)
{
	char *const *after_stars = NULL, *const *retry = NULL;

	while (*path) {
		if (text_equal(*pattern, "**")) {
			after_stars = ++pattern;
			retry = path;
		} else if (*pattern && fnmatch(*pattern, *path, 0) == 0) {
			pattern++;
			path++;
		} else if (after_stars) {
			pattern = after_stars;
			path = ++retry;
		} else {
			return false;
		}
	}
	return !*pattern;
}

/* A slash anywhere but at its end ties a pattern to its folder. Otherwise it fits a name at any depth. */
static bool matches(const char *pattern, const char *path, bool is_folder)
{
	AUTO_STRV struct strv wanted = { 0 }, parts = { 0 };
	const char *slash = strchr(pattern, '/');

	if (!is_folder && text_ends_with(pattern, "/"))
		return false;
	if (!slash)
		return fnmatch(pattern, path_name(path), 0) == 0;
	strv_split(&wanted, pattern, "/");
	strv_split(&parts, slash[1] ? path : path_name(path), "/");
	return parts_match(strv_array(&wanted), strv_array(&parts));
}

bool ignore_covers(const char *pattern, const char *path)
{
	AUTO_FREE char *rest = xstrdup(path);

	pattern += text_starts_with(pattern, "./"); /* as a shell completes it */
	for (bool is_folder = false; *rest; is_folder = true) {
		if (matches(pattern, rest, is_folder))
			return true;
		*(strrchr(rest, '/') ?: rest) = '\0';
	}
	return false;
}

static void add_file(struct ignores *ignores, const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	AUTO_BUF struct buf text = { 0 };
	AUTO_STRV struct strv lines = { 0 };
	struct stat status;
	struct error unused;

	if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode) || file_read(path, LARGEST_FILE, &text, &unused) < 0)
		return;
	/* Git skips this mark, but does not read UTF-16. Decoding that would pass over files which Git tracks. */
	strv_split(&lines, buf_text(&text) + utf8_mark_length(buf_text(&text), text.length), "\r\n");
	for (size_t i = 0; i < lines.count; i++) {
		char *line = lines.items[i];

		while (text_ends_with(line, " ") && !text_ends_with(line, "\\ "))
			line[strlen(line) - 1] = '\0';
		if (*line && *line != '#') {
			strv_add(&ignores->folders, folder);
			strv_add(&ignores->patterns, line);
		}
	}
}

void ignores_add(struct ignores *ignores, const char *folder)
{
	add_file(ignores, folder, ".git/info/exclude");
	add_file(ignores, folder, ".gitignore");
}

bool ignores_add_above(struct ignores *ignores, const char *folder)
{
	AUTO_FREE char *marker = xasprintf("%s/.git", folder), *parent = path_folder(folder);
	struct stat status;

	if (lstat(marker, &status) == 0)
		return true;
	if (text_equal(parent, folder) || !ignores_add_above(ignores, parent))
		return false;
	ignores_add(ignores, parent);
	return true;
}

void ignores_truncate(struct ignores *ignores, size_t count)
{
	while (ignores->patterns.count > count) {
		free(TAKE(ignores->patterns.items[ignores->patterns.count - 1]));
		free(TAKE(ignores->folders.items[ignores->folders.count - 1]));
		ignores->folders.count = --ignores->patterns.count;
	}
}

/* The last pattern that fits decides, so that `!` can take back an earlier one. */
bool ignores_match(const struct ignores *ignores, const char *path, bool is_folder)
{
	for (size_t i = ignores->patterns.count; i-- > 0;) {
		const char *pattern = ignores->patterns.items[i];

		if (matches(pattern + (*pattern == '!'), path + strlen(ignores->folders.items[i]), is_folder))
			return *pattern != '!';
	}
	return false;
}

void ignores_free(struct ignores *ignores)
{
	strv_free(&ignores->folders);
	strv_free(&ignores->patterns);
}
