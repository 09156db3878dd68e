#include "target/settings/config_format.h"

#include <stdlib.h>

#include "config/document.h"
#include "target/settings/language_file.h"

static const struct field e2b[] = {
	{ "api_url", FIELD_TEXT, "the control plane", .variable = "E2B_API_URL" },
	{ "domain", FIELD_TEXT, "of a self-hosted installation", .variable = "E2B_DOMAIN" },
	{ "template", FIELD_TEXT, "what sandboxes start from", .variable = "SANDPROOF_E2B_TEMPLATE" },
	{ 0 },
};

static const struct field daytona[] = {
	{ "default_region", FIELD_TEXT, "such as us or eu", .alias = "region", .variable = "DAYTONA_TARGET" },
	{ "api_url", FIELD_TEXT, "the control plane", .alias = "server_url", .variable = "DAYTONA_API_URL" },
	{ "snapshot", FIELD_TEXT, "what sandboxes start from", .variable = "SANDPROOF_DAYTONA_SNAPSHOT" },
	{ "image", FIELD_TEXT, "a container image, instead of a snapshot", .variable = "SANDPROOF_DAYTONA_IMAGE" },
	{ 0 },
};

static const struct field codesandbox[] = {
	{ "default_region", FIELD_TEXT, "a two-letter country, as a hint", .alias = "region",
	  .variable = "SANDPROOF_CODESANDBOX_REGION" },
	{ "api_url", FIELD_TEXT, "the control plane", .variable = "CSB_BASE_URL" },
	{ "template", FIELD_TEXT, "what sandboxes start from", .variable = "SANDPROOF_CODESANDBOX_TEMPLATE" },
	{ 0 },
};

static const struct field modal[] = {
	{ "default_region", FIELD_TEXT, "such as us-east", .alias = "region", .variable = "SANDPROOF_MODAL_REGION" },
	{ "image", FIELD_TEXT, "a container image", .variable = "SANDPROOF_MODAL_IMAGE" },
	{ 0 },
};

static const struct field providers[] = {
	{ "e2b", FIELD_MAP, "E2B", .fields = e2b },
	{ "daytona", FIELD_MAP, "Daytona", .fields = daytona },
	{ "codesandbox", FIELD_MAP, "CodeSandbox", .fields = codesandbox },
	{ "modal", FIELD_MAP, "Modal", .fields = modal },
	{ 0 },
};

const struct field config_format[] = {
	FIELDS_FROM(settings_own_fields),
	{ "providers", FIELD_MAP, "cloud providers", .fields = providers },
	{ "languages", FIELD_DICT, "more languages, by name; only in a file that is named with --config",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = language_file_fields } },
	{ 0 },
};

int config_choose(const char *path, struct error *err)
{
	json_auto_t *config = NULL;

	if (settings_choose_config(config_format, path, err) < 0)
		return error_result(err);
	path = getenv(SETTINGS_CONFIG_VARIABLE);
	if (!path || !*path)
		return 0;
	if (document_read_file(path, config_format, &config, err) < 0)
		return error_result(err);
	return language_file_add(json_object_get(config, "languages"), err) < 0 ? error_wrap(err, "%s", path) : 0;
}
