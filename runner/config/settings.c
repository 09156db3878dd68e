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

enum source {
	SOURCE_ENVIRONMENT,
	SOURCE_DOTENV,
	SOURCE_CONFIG,
	SOURCE_COUNT,
};

struct settings {
	json_t *dotenv, *config; /* either may be NULL */
	char *config_path;
	bool config_ambient;
};

#define REGION_FIELD(help)                                              \
	{                                                               \
		"default_region", FIELD_TEXT, (help), .alias = "region" \
	}
#define SECTION(name, help, ...)                                            \
	{                                                                   \
		(name), FIELD_MAP, (help), .fields = (const struct field[]) \
		{                                                           \
			__VA_ARGS__,                                        \
			{                                                   \
				0                                           \
			}                                                   \
		}                                                           \
	}

/* clang-format off */
const struct field settings_config_fields[] = {
	{ "version", FIELD_INT, "of this format: 1" },
	SECTION("env_vars", "environment variables",
		{ "pass_to_sandbox", FIELD_LIST, "those that exec, batch and bench pass on", .item = &field_text }),
	SECTION("providers", "cloud providers",
		SECTION("e2b", "E2B",
			{ "api_url", FIELD_TEXT, "the control plane" },
			{ "domain", FIELD_TEXT, "of a self-hosted installation" },
			{ "template", FIELD_TEXT, "what sandboxes start from" }),
		SECTION("daytona", "Daytona",
			REGION_FIELD("such as us or eu"),
			{ "api_url", FIELD_TEXT, "the control plane", .alias = "server_url" },
			{ "snapshot", FIELD_TEXT, "what sandboxes start from" },
			{ "image", FIELD_TEXT, "a container image, instead of a snapshot" }),
		SECTION("codesandbox", "CodeSandbox",
			REGION_FIELD("a two-letter country, as a hint"),
			{ "api_url", FIELD_TEXT, "the control plane" },
			{ "template", FIELD_TEXT, "what sandboxes start from" }),
		SECTION("modal", "Modal",
			REGION_FIELD("such as us-east"),
			{ "image", FIELD_TEXT, "a container image" })),
	{ 0 },
};
/* clang-format on */

/* The variable that each key under `providers` stands for. */
static const struct {
	const char *variable, *provider, *key;
} config_keys[] = {
	{ "E2B_API_URL", "e2b", "api_url" },
	{ "E2B_DOMAIN", "e2b", "domain" },
	{ "SANDPROOF_E2B_TEMPLATE", "e2b", "template" },
	{ "DAYTONA_TARGET", "daytona", "default_region" },
	{ "DAYTONA_API_URL", "daytona", "api_url" },
	{ "SANDPROOF_DAYTONA_SNAPSHOT", "daytona", "snapshot" },
	{ "SANDPROOF_DAYTONA_IMAGE", "daytona", "image" },
	{ "SANDPROOF_CODESANDBOX_REGION", "codesandbox", "default_region" },
	{ "CSB_BASE_URL", "codesandbox", "api_url" },
	{ "SANDPROOF_CODESANDBOX_TEMPLATE", "codesandbox", "template" },
	{ "SANDPROOF_MODAL_REGION", "modal", "default_region" },
	{ "SANDPROOF_MODAL_IMAGE", "modal", "image" },
};

/* `.env` is also a common name for a Python environment's folder. */
static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Many programs keep a `config.yml`. One that names nothing of ours is theirs, and must not stop us. */
static bool is_our_config(const char *path)
{
	AUTO_BUF struct buf bytes = { 0 }, text = { 0 };
	struct error ignored;

	if (!is_file(path) || file_read(path, LARGEST_FILE, &bytes, &ignored) < 0)
		return false;
	unicode_decode(buf_text(&bytes), bytes.length, &text);

	const char *providers = strcasestr(buf_text(&text), "providers");
	for (size_t i = 0; providers && i < COUNT_OF(config_keys); i++)
		if (strcasestr(providers, config_keys[i].provider))
			return true;
	return strcasestr(buf_text(&text), "pass_to_sandbox") ||
	       (strcasestr(buf_text(&text), "env_vars") && strcasestr(buf_text(&text), "sandbox"));
}

static const json_t *passed_names(const json_t *config)
{
	return json_object_get(json_object_get(config, "env_vars"), "pass_to_sandbox");
}

static int read_config(const char *path, json_t **config, struct error *err)
{
	static const char letters[] = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
	json_auto_t *normal = NULL;

	if (document_read_file(path, settings_config_fields, &normal, err) < 0)
		return error_result(err);
	if (json_get_int(normal, "version", 1) != 1)
		return error_fail(err, "%s: this release reads only version 1", path);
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
		path = is_our_config(usual[i]) ? usual[i] : NULL;
	if (!path)
		return 0;
	settings->config_path = xstrdup(path);
	return read_config(path, &settings->config, err);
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

int settings_choose_config(const char *path, struct error *err)
{
	json_auto_t *config = NULL;

	if (!path)
		return 0;
	if (read_config(path, &config, err) < 0)
		return error_result(err);

	AUTO_FREE char *absolute = realpath(path, NULL);
	if (!absolute || !is_file(absolute))
		return error_fail(err, "the configuration %s must be a regular file", path);
	return setenv(SETTINGS_CONFIG_VARIABLE, absolute, 1) < 0 ? error_set(err, errno, "cannot choose %s", path) : 0;
}

int settings_load(struct settings **settings, struct error *err)
{
	AUTO_SETTINGS struct settings *loaded = xcalloc(1, sizeof *loaded);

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

static const char *config_value(const json_t *config, const char *name)
{
	const json_t *providers = json_object_get(config, "providers");

	for (size_t i = 0; i < COUNT_OF(config_keys); i++)
		if (text_equal(name, config_keys[i].variable))
			return json_get_text(json_object_get(providers, config_keys[i].provider), config_keys[i].key,
					     NULL);
	return NULL;
}

static struct setting look_in(const struct settings *settings, enum source source, const char *name)
{
	if (source == SOURCE_ENVIRONMENT)
		return (struct setting){ name, getenv(name), "the environment", false };
	if (source == SOURCE_DOTENV)
		return (struct setting){ name, json_get_text(settings->dotenv, name, NULL), DOTENV, true };
	return (struct setting){ name, config_value(settings->config, name), settings->config_path,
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

int settings_passed_variables(struct strv *assignments, struct error *err)
{
	AUTO_SETTINGS struct settings *settings = xcalloc(1, sizeof *settings);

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
