#include "config/settings.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "config/document.h"

#define DOTENV ".env"
#define LARGEST_FILE MIB

/* In the order in which they outrank each other. */
enum source {
	SOURCE_ENVIRONMENT,
	SOURCE_DOTENV,
	SOURCE_CONFIG,
	SOURCE_COUNT,
};

struct settings {
	const struct field *format;
	json_t *dotenv, *config; /* either may be NULL */
	char *config_path;
	bool config_ambient;
};

static const struct field variable_fields[] = {
	{ "pass_to_sandbox", FIELD_LIST, "those that exec, batch and bench pass on", .item = &field_text },
	{ 0 },
};

const struct field settings_own_fields[] = {
	{ "version", FIELD_INT, "of this format: 1" },
	{ "env_vars", FIELD_MAP, "environment variables", .fields = variable_fields },
	{ 0 },
};

/* `.env` is also a common name for a Python environment's folder. */
static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Many programs keep a `config.yml`. One that names nothing of ours is theirs, and must not stop us. */
static bool is_our_config(const struct field *format, const char *path)
{
	AUTO_BUF struct buf text = { 0 };
	struct error ignored;

	if (!is_file(path) || file_read(path, LARGEST_FILE, &text, &ignored) < 0)
		return false;
	unicode_decode(&text);

	for (const struct field *section = format; section->name; section++) {
		const char *rest = section->fields ? strcasestr(buf_text(&text), section->name) : NULL;

		for (const struct field *key = section->fields; rest && key->name; key++)
			if (strcasestr(rest, key->name))
				return true;
	}
	return strcasestr(buf_text(&text), "pass_to_sandbox") ||
	       (strcasestr(buf_text(&text), "env_vars") && strcasestr(buf_text(&text), "sandbox"));
}

static const json_t *passed_names(const json_t *config)
{
	return json_object_get(json_object_get(config, "env_vars"), "pass_to_sandbox");
}

static int read_config(const struct field *format, const char *path, json_t **config, struct error *err)
{
	static const char letters[] = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
	json_auto_t *normal = NULL;

	if (document_read_file(path, format, &normal, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(passed_names(normal)); i++) {
		const char *name = json_string_value(json_array_get(passed_names(normal), i)) ?: "";

		/* The entry is not quoted, since it may be NAME=secret. */
		if (!*name || name[strspn(name, letters)] || (*name >= '0' && *name <= '9'))
			return error_fail(err, "%s: entry %zu of pass_to_sandbox must be just the name of a variable",
					  path, i + 1);
	}
	*config = TAKE(normal);
	return 0;
}

static int load_config(struct settings *settings, struct error *err)
{
	static const char *const usual[] = { "config.yml", "config.yaml" };
	const char *path = getenv(SETTINGS_CONFIG_VARIABLE);

	settings->config_ambient = !path || !*path;
	if (settings->config_ambient)
		path = NULL;
	for (size_t i = 0; !path && i < COUNT_OF(usual); i++)
		path = is_our_config(settings->format, usual[i]) ? usual[i] : NULL;
	if (!path)
		return 0;
	settings->config_path = xstrdup(path);
	return read_config(settings->format, path, &settings->config, err);
}

static int load_dotenv(struct settings *settings, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	if (!is_file(DOTENV))
		return 0;
	if (file_read(DOTENV, LARGEST_FILE, &text, err) < 0)
		return error_result(err);
	return dotenv_parse(buf_text(&text), text.length, DOTENV, &settings->dotenv, err);
}

int settings_choose_config(const struct field *format, const char *path, struct error *err)
{
	json_auto_t *config = NULL;

	if (!path)
		return 0;
	if (read_config(format, path, &config, err) < 0)
		return error_result(err);

	AUTO_FREE char *absolute = realpath(path, NULL);
	if (!absolute || !is_file(absolute))
		return error_fail(err, "the configuration %s must be a regular file", path);
	/* Our workers read the file again, from other folders, so its absolute path is handed down to them. */
	return setenv(SETTINGS_CONFIG_VARIABLE, absolute, 1) < 0 ? error_set(err, errno, "cannot choose %s", path) : 0;
}

int settings_load(const struct field *format, struct settings **settings, struct error *err)
{
	AUTO_SETTINGS struct settings *loaded = xcalloc(1, sizeof *loaded);

	loaded->format = format;
	if (load_config(loaded, err) < 0 || load_dotenv(loaded, err) < 0)
		return error_result(err);
	*settings = TAKE(loaded);
	return 0;
}

void settings_free(struct settings **settings)
{
	if (!*settings)
		return;
	json_decref((*settings)->dotenv);
	json_decref((*settings)->config);
	free((*settings)->config_path);
	free(TAKE(*settings));
}

static const char *config_value(const struct field *fields, const json_t *map, const char *variable)
{
	const char *found = NULL;

	for (const struct field *field = fields; field && field->name && !found; field++)
		found = text_equal(field->variable, variable)
				? json_get_text(map, field->name, NULL)
				: config_value(field->fields, json_object_get(map, field->name), variable);
	return found;
}

static struct setting look_in(const struct settings *settings, enum source source, const char *name)
{
	if (source == SOURCE_ENVIRONMENT)
		return (struct setting){ name, getenv(name), "the environment", false };
	if (source == SOURCE_DOTENV)
		return (struct setting){ name, json_get_text(settings->dotenv, name, NULL), DOTENV, true };
	return (struct setting){ name, config_value(settings->format, settings->config, name), settings->config_path,
				 settings->config_ambient };
}

struct setting settings_get_either(const struct settings *settings, const char *name, const char *other)
{
	const char *const names[] = { name, other, NULL };

	for (enum source source = 0; source < SOURCE_COUNT; source++) {
		for (size_t i = 0; names[i]; i++) {
			struct setting found = look_in(settings, source, names[i]);

			if (found.value && *found.value)
				return found;
		}
	}
	return (struct setting){ .name = name };
}

struct setting settings_get(const struct settings *settings, const char *name)
{
	return settings_get_either(settings, name, NULL);
}

struct setting settings_get_secret(const struct settings *settings, const char *name)
{
	struct setting found = settings_get(settings, name);

	secret_register(found.value);
	return found;
}

int settings_check_route(struct setting key, struct setting endpoint, const char *usual, struct error *err)
{
	if (!key.value || key.ambient || !endpoint.value || !endpoint.ambient)
		return 0;
	if (usual && text_starts_with(endpoint.value, usual) &&
	    (!endpoint.value[strlen(usual)] || text_equal(endpoint.value + strlen(usual), "/")))
		return 0;
	return error_fail(err,
			  "%s in the working directory sets %s, but %s comes from %s, and such a file may not "
			  "redirect it: set both in the same place",
			  endpoint.origin, endpoint.name, key.name, key.origin ?: "a flag");
}

int settings_passed_variables(const struct field *format, struct strv *assignments, struct error *err)
{
	AUTO_SETTINGS struct settings *settings = xcalloc(1, sizeof *settings);

	settings->format = format;
	if (load_config(settings, err) < 0)
		return error_result(err);

	const json_t *names = passed_names(settings->config);
	if (json_array_size(names) && load_dotenv(settings, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(names); i++) {
		struct setting found = settings_get_secret(settings, json_string_value(json_array_get(names, i)));

		if (found.value)
			strv_addf(assignments, "%s=%s", found.name, found.value);
	}
	return 0;
}
