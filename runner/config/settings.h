/*
 * Settings, by the names of their variables. A flag outranks the environment, which outranks `.env`, which outranks
 * `config.yml`. Loading changes nothing in our own environment, so no child inherits what the files hold.
 *
 * The caller gives the `format` of `config.yml`: a table whose rows name the variables that they stand for.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/buf.h"
#include "base/strv.h"
#include "config/schema.h"

/* Names the configuration file, for this process and those it starts. */
#define SETTINGS_CONFIG_VARIABLE "SANDPROOF_CONFIG"

/* Its strings live as long as the settings. A flag is `{ .name = "--base-url", .value = text }`. */
struct setting {
	const char *name;
	const char *value;  /* NULL if it is unset or empty */
	const char *origin; /* for messages: "the environment", or a file */
	bool ambient;	    /* from a file that merely lay in the working directory */
};

struct settings;

/* The keys that this module reads itself, which every format includes. */
extern const struct field settings_own_fields[];

/* For --config; NULL changes nothing. Fails if the file is unreadable or wrong. Call it before any thread starts. */
int settings_choose_config(const struct field *format, const char *path, struct error *err);

/* Reads `.env` and the configuration file; either may be absent. The result may be shared between threads. */
int settings_load(const struct field *format, struct settings **settings, struct error *err);
void settings_free(struct settings **settings);

#define AUTO_SETTINGS __attribute__((cleanup(settings_free)))

struct setting settings_get(const struct settings *settings, const char *name);

/* The same for a setting with a second spelling. The higher source wins, and within one source `name`. */
struct setting settings_get_either(const struct settings *settings, const char *name, const char *other);

/* Like settings_get, and registers the value as a secret. */
struct setting settings_get_secret(const struct settings *settings, const char *name);

/* Fails if an ambient file would send a key that came from elsewhere to an endpoint other than the `usual` one. */
int settings_check_route(struct setting key, struct setting endpoint, const char *usual, struct error *err);

/*
 * Adds NAME=VALUE for each variable of `env_vars.pass_to_sandbox` that is set, and registers the values as secrets.
 * It reads the files itself, and `.env` only if something is listed.
 */
int settings_passed_variables(const struct field *format, struct strv *assignments, struct error *err);

/* Parses the text of a `.env` file into an object of strings. The message gives `name` and a line, never a value. */
int dotenv_parse(const char *bytes, size_t length, const char *name, json_t **values, struct error *err);

/* Secrets are remembered for the life of the process, by any thread. One of under four bytes is not. */
void secret_register(const char *value);

/* Replaces every registered secret with "[redacted]". */
void secret_redact(struct buf *text);
void secret_redact_error(struct error *err);
