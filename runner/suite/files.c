/* Finds suite files. */
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "config/yaml.h"
#include "suite/suite.h"

struct search {
	struct suite_set *set;
	const struct suite_vocabulary *vocabulary;
	const char *bundled; /* the real path of the bundled suites */
	size_t found;
};

static void visit(struct search *search, const char *path, bool in_folder);

static bool has_yaml_extension(const char *name)
{
	const char *extension = strrchr(name, '.');

	return extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

static int load_file(struct search *search, const char *path, bool in_folder, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, YAML_MOST_BYTES, &text, err) < 0)
		return error_result(err);

	/* A bundled suite has the same name wherever the product is installed. */
	bool bundled = path_within(path, search->bundled);
	AUTO_FREE char *shown = bundled ? xasprintf("suites%s", path + strlen(search->bundled)) : xstrdup(path);
	suite_load_text(search->set, search->vocabulary,
			&(struct suite_source){ path, shown, buf_text(&text), text.length, bundled, in_folder });
	return 0;
}

static int load_folder(struct search *search, const char *path, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	if (folder_list(path, &names, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *inner = xasprintf("%s%s%s", path, text_ends_with(path, "/") ? "" : "/", names.items[i]);

		if (names.items[i][0] != '.' && !text_equal(names.items[i], "node_modules"))
			visit(search, inner, true);
	}
	return 0;
}

static void visit(struct search *search, const char *path, bool in_folder)
{
	struct stat info;
	bool exists = stat(path, &info) == 0, is_folder = exists && S_ISDIR(info.st_mode);
	struct error err;

	if (in_folder && !is_folder && (!has_yaml_extension(path) || (exists && !S_ISREG(info.st_mode))))
		return;
	search->found += !is_folder;

	/* This also ends a loop of links. */
	AUTO_FREE char *real = realpath(path, NULL);
	if (real && strv_contains(&search->set->files, real)) {
		search->found += !in_folder;
		return;
	}
	if (real)
		strv_add(&search->set->files, real);
	if ((is_folder ? load_folder(search, path, &err) : load_file(search, path, in_folder, &err)) < 0) {
		suite_set_refuse(search->set, &err);
		search->found++;
	}
}

void suite_load_path(struct suite_set *set, const struct suite_vocabulary *vocabulary, const char *path)
{
	AUTO_FREE char *bundled = paths_bundled(BUNDLE_SUITES, NULL);
	struct search search = { set, vocabulary, bundled };
	struct error err;

	visit(&search, path ?: bundled, false);
	if (search.found > 0)
		return;
	error_record(&err, 0, "there is no .yaml or .yml file in %s", path ?: bundled);
	suite_set_refuse(set, &err);
}
