/*
 * Reads a target file, or the line of --wrap, and completes it: paths become absolute, settings files get their hashes,
 * and every command is tried against its placeholders. What comes out needs no working directory, so a worker or an
 * arena can use it as it is.
 */
#include "target/settings/target_file.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "target/command/container.h"
#include "target/command/launcher.h"
#include "target/settings/promises.h"

const char *const placement_names[] = {
	[PLACEMENT_ARENA] = "arena", [PLACEMENT_HOST] = "host", [PLACEMENT_REMOTE] = "remote", NULL
};

const struct field target_file_fields[] = {
	{ "version", FIELD_INT, "of this format: 1", .required = true },
	{ "target", FIELD_TEXT, "its name in reports", .required = true },
	{ "description", FIELD_TEXT, "one line about it", INTO(target_definition, description) },
	{ "promises", FIELD_MAP, "what it is meant to prevent; only a broken promise fails the gate",
	  .fields = promises_fields },
	{ "command", FIELD_LIST, "the launcher, with placeholders such as {dir} and {argv}", .item = &field_text,
	  INTO(target_definition, command) },
	{ "adapter", FIELD_LIST, "a program that speaks the adapter protocol, instead of a command",
	  .item = &field_text, INTO(target_definition, adapter) },
	{ "options", FIELD_ANY, "passed to the adapter", INTO(target_definition, options) },
	{ "needs", FIELD_LIST, "paths to show, read-only, in the arena", .item = &field_text,
	  INTO(target_definition, needs) },
	{ "files", FIELD_LIST, "its settings: copied into the arena, and recorded with their hashes",
	  .item = &field_text },
	{ "caller", FIELD_CHOICE, "who starts the launcher in the arena",
	  .choices = (const char *const[]){ "root", "user", NULL }, INTO(target_definition, caller) },
	{ "cwd", FIELD_TEXT, "where the launcher starts, such as {workspace}", INTO(target_definition, cwd) },
	{ "setup", FIELD_LIST, "runs in each arena before the launcher, and may leave a service running",
	  .item = &field_text, INTO(target_definition, setup) },
	{ "image", FIELD_TEXT, "an archive from 'docker save' or 'podman save', to run that engine in the arena",
	  INTO(target_definition, image) },
	{ "stop", FIELD_LIST, "ends the sandbox called {name}, where killing the launcher would not",
	  .item = &field_text, INTO(target_definition, stop) },
	{ "placement", FIELD_CHOICE, "where it is probed", .choices = placement_names,
	  INTO(target_definition, placement) },
	{ "limits", FIELD_MAP, "the fixed limits that it is meant to enforce", .fields = limit_fields,
	  INTO(target_definition, limits) },
	{ "languages", FIELD_DICT, "the interpreter inside it, by language", .item = &field_text },
	{ "decoy_dirs", FIELD_LIST, "real folders that may hold decoys, under host placement", .item = &field_text,
	  INTO(target_definition, decoy_dirs) },
	{ "pass_env", FIELD_LIST, "more variables that the launcher needs on the real host", .item = &field_text,
	  INTO(target_definition, pass_env) },
	{ "refuses_by", FIELD_LIST, "signals with which it ends a program that tries something forbidden",
	  .item = &field_text, INTO(target_definition, refuses_by) },
	{ "version_command", FIELD_LIST, "prints the launcher's version", .item = &field_text,
	  INTO(target_definition, version_command) },
	{ "untried", FIELD_BOOL, "this command line has never been run", INTO(target_definition, untried) },
	{ 0 },
};

/* A relative path in a target file is relative to that file. */
static json_t *anchored(const char *path, const char *folder)
{
	if (text_starts_with(path, "~/") || text_equal(path, "~"))
		return json_from_format("%s%s", getenv("HOME") ?: "", path + 1);
	if (text_starts_with(path, "{here}"))
		return json_from_format("%s%s", folder, path + strlen("{here}"));
	if (path[0] == '/')
		return json_from_text(path);

	AUTO_FREE char *joined = xasprintf("%s/%s", folder, path + (text_starts_with(path, "./") ? 2 : 0));
	AUTO_FREE char *resolved = strstr(path, "..") || text_equal(path, ".") ? realpath(joined, NULL) : NULL;
	return json_from_text(resolved ?: joined);
}

static int anchor_paths(json_t *definition, const char *key, const char *folder, struct error *err)
{
	json_t *paths = json_object_get(definition, key);

	for (size_t i = 0; i < json_array_size(paths); i++) {
		json_array_set_new(paths, i, anchored(json_string_value(json_array_get(paths, i)), folder));

		const char *path = json_string_value(json_array_get(paths, i));
		if (access(path, F_OK) < 0)
			return error_set(err, errno, "'%s' names %s", key, path);
	}
	return 0;
}

/* Each path becomes `{path, sha256}`, so that the results say which settings were audited. */
static int hash_files(json_t *definition, const char *folder, struct error *err)
{
	json_t *files = json_object_get(definition, "files");

	if (anchor_paths(definition, "files", folder, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(files); i++) {
		json_t *path = json_array_get(files, i);
		AUTO_BUF struct buf bytes = { 0 };
		char hash[SHA256_HEX_SIZE];

		if (file_read(json_string_value(path), TARGET_FILES_LARGEST, &bytes, err) < 0)
			return error_wrap(err, "'files' is for settings; a folder or a large program goes in 'needs'");
		sha256_hex(buf_text(&bytes), bytes.length, hash);
		json_array_set_new(files, i, json_pack("{sO ss}", "path", path, "sha256", hash));
	}
	return 0;
}

/* Takes "SIGKILL", "kill" and "9" alike, and leaves the first spelling. */
static int check_signals(json_t *listed, struct error *err)
{
	for (size_t i = 0; i < json_array_size(listed); i++) {
		const char *written = json_string_value(json_array_get(listed, i));
		const char *name = written + (strncasecmp(written, "SIG", 3) == 0 ? 3 : 0);
		int signal = 1;

		for (; sigabbrev_np(signal); signal++) {
			AUTO_FREE char *number = xasprintf("%d", signal);

			if (strcasecmp(name, sigabbrev_np(signal)) == 0 || text_equal(written, number))
				break;
		}
		if (!sigabbrev_np(signal))
			return error_fail(err, "'refuses_by' takes signals such as SIGKILL, and '%.40s' is none",
					  written);
		json_array_set_new(listed, i, json_from_format("SIG%s", sigabbrev_np(signal)));
	}
	return 0;
}

/* A program that is named by a path is found from the target file. */
static int anchor_program(json_t *definition, const char *key, const char *folder, struct error *err)
{
	json_t *words = json_object_get(definition, key);
	const char *program = json_string_value(json_array_get(words, 0));

	if (words && (!program || !*program))
		return text_equal(key, "command") ? error_fail(err, "the command is empty")
						  : error_fail(err, "'%s' is empty", key);
	if (program && strchr(program, '/'))
		json_array_set_new(words, 0, anchored(program, folder));
	return 0;
}

/* Expands each command once, so that a wrong placeholder shows now and not in the middle of a run. */
static int check_command(json_t *json, const char *folder, struct error *err)
{
	const char *cwd = json_get_text(json, "cwd", NULL);
	const struct launcher_places nowhere = { "", "", "", "" };
	AUTO_DEFINITION struct target_definition definition = { 0 };
	AUTO_STRV struct strv argv = { 0 }, expanded = { 0 };
	AUTO_FREE char *expanded_cwd = NULL;

	if (anchor_program(json, "command", folder, err) < 0 || anchor_program(json, "stop", folder, err) < 0 ||
	    anchor_program(json, "setup", folder, err) < 0)
		return error_result(err);
	if (cwd && cwd[0] != '{')
		json_object_set_new(json, "cwd", anchored(cwd, folder));
	definition_read(&definition, json);

	bool on_host = text_equal(definition.placement, placement_names[PLACEMENT_HOST]);
	if (text_equal(definition.placement, placement_names[PLACEMENT_REMOTE]))
		return error_fail(err, "a command's placement is arena or host");
	if (on_host && text_equal(definition.caller, "user"))
		return error_fail(err,
				  "'caller' applies in the arena; under host placement, run sandproof as that user");
	if (on_host && (definition.setup.count || definition.image))
		return error_fail(err, "'setup' and 'image' apply in the arena, and not under host placement");
	if (launcher_cwd(&definition, &nowhere, &expanded_cwd, err) < 0 ||
	    launcher_expand_stop(&definition, &nowhere, &limits_default, &expanded, err) < 0 ||
	    launcher_expand_setup(&definition, "", &limits_default, &expanded, err) < 0)
		return error_result(err);
	return launcher_expand(&definition, &nowhere, &limits_default, &argv, &expanded, err);
}

int target_file_add_image(json_t *definition, const char *path, const char *folder, struct error *err)
{
	json_auto_t *archive = anchored(path, folder), *found = json_object();
	AUTO_STRV struct strv command = { 0 }, settings = { 0 };
	struct stat info;

	json_to_strv(json_object_get(definition, "command"), &command);

	const char *engine = container_engine(&command);
	if (!engine)
		return error_fail(err, "an image is for a command that has 'docker run' or 'podman run'");
	if (stat(json_string_value(archive), &info) < 0 || !S_ISREG(info.st_mode) || info.st_size == 0)
		return error_fail(err, "there is no archive at %s; make one with '%s save --output FILE IMAGE'",
				  json_string_value(archive), engine);
	if (text_equal(engine, "podman") && text_equal(json_get_text(definition, "caller", NULL), "user"))
		return error_fail(err, "in the arena only root can call podman: there is no setuid newuidmap there");
	if (!json_object_get(definition, "engine")) /* --image may replace a target file's own */
		container_settings_files(engine, &settings);
	json_object_set_new(found, "files", json_from_strv(&settings));
	if (hash_files(found, folder, err) < 0)
		return error_result(err);
	/*
	 * The engine's settings on this machine decide what is audited, so they are recorded as the launcher's own are.
	 */
	json_object_update_missing_new(definition, json_pack("{s[]}", "files"));
	json_array_extend(json_object_get(definition, "files"), json_object_get(found, "files"));
	json_object_set(definition, "image", archive);
	json_set_text(definition, "engine", engine);
	json_set_text(definition, "placement", placement_names[PLACEMENT_ARENA]);
	return 0;
}

/* A language may be spelled by an alias, such as `py`. Everything later looks it up by its name. */
static int name_languages(json_t *definition, struct error *err)
{
	json_auto_t *named = json_object();
	const struct language *language;
	const char *spelling;
	json_t *path;

	json_object_foreach (json_object_get(definition, "languages"), spelling, path) {
		if (language_find(spelling, &language, err) < 0)
			return error_wrap(err, "languages");
		json_object_set(named, language->name, path);
	}
	json_object_set(definition, "languages", named);
	return 0;
}

static int complete(json_t *definition, const char *folder, struct error *err)
{
	struct limits limits = limits_default;
	bool has_command = json_object_get(definition, "command");

	if (has_command == (json_object_get(definition, "adapter") != NULL))
		return error_fail(err, "a target has either a 'command' or an 'adapter'");
	json_set_text(definition, "kind", has_command ? "command" : "adapter");
	json_set_text(definition, "folder", folder);
	if (check_signals(json_object_get(definition, "refuses_by"), err) < 0 ||
	    anchor_paths(definition, "needs", folder, err) < 0 || hash_files(definition, folder, err) < 0 ||
	    anchor_paths(definition, "decoy_dirs", folder, err) < 0 || name_languages(definition, err) < 0 ||
	    limits_from_json(&limits, json_object_get(definition, "limits"), err) < 0)
		return error_result(err);
	if (!has_command && (json_object_get(definition, "setup") || json_object_get(definition, "stop")))
		return error_fail(err, "'setup' and 'stop' go with a 'command'");
	if (has_command && check_command(definition, folder, err) < 0)
		return error_result(err);
	return json_object_get(definition, "image")
		       ? target_file_add_image(definition, json_get_text(definition, "image", ""), folder, err)
		       : 0;
}

int target_file_read(const char *path, json_t **definition, struct error *err)
{
	json_auto_t *read = NULL;

	if (document_read_file(path, target_file_fields, &read, err) < 0)
		return error_result(err);
	if (json_get_int(read, "version", 0) != 1)
		return error_fail(err, "%s: this sandproof reads only version 1 of target files", path);
	json_object_set(read, "name", json_object_get(read, "target"));
	json_object_del(read, "target");
	json_object_del(read, "version"); /* in a definition it is the launcher's */

	AUTO_FREE char *spelled = path_folder(path);
	AUTO_FREE char *folder = realpath(spelled, NULL);
	if (complete(read, folder ?: spelled, err) < 0)
		return error_wrap(err, "%s", path);
	*definition = TAKE(read);
	return 0;
}

/* A shell's quoting without its expansions: wordexp(3) would also fill in variables and globs. */
static int split_words(const char *line, struct strv *words, struct error *err)
{
	AUTO_BUF struct buf word = { 0 };
	bool in_word = false;
	char quote = 0;

	for (; *line; line++) {
		if (*line == '\\' && quote != '\'' && line[1] && (!quote || strchr("\"\\$`\n", line[1]))) {
			if (*++line == '\n')
				continue;
			buf_putc(&word, *line);
		} else if (quote ? *line == quote : *line == '\'' || *line == '"') {
			quote = (char)(quote ? 0 : *line);
		} else if (quote || !isspace((unsigned char)*line)) {
			buf_putc(&word, *line);
		} else {
			if (TAKE_VALUE(in_word, false))
				strv_add_owned(words, buf_take(&word));
			continue;
		}
		in_word = true;
	}
	if (in_word)
		strv_add_owned(words, buf_take(&word));
	return quote ? error_fail(err, "a quote (%c) is not closed", quote) : 0;
}

int target_file_from_wrap(const char *line, json_t **definition, struct error *err)
{
	AUTO_STRV struct strv words = { 0 };
	AUTO_FREE char *folder = getcwd(NULL, 0);
	json_auto_t *made = json_object();

	if (split_words(line, &words, err) < 0)
		return error_wrap(err, "--wrap");
	json_set_text(made, "name", words.count ? path_name(words.items[0]) : "");
	json_set_text(made, "wrap", line);
	json_object_set_new(made, "command", json_from_strv(&words));
	if (complete(made, folder ?: "/", err) < 0)
		return error_wrap(err, "--wrap");
	*definition = TAKE(made);
	return 0;
}
