#include "validator/validator.h"

#include "base/json.h"

const char *const syntax_mode_names[] = { "auto", "parser", "interpreter", NULL };
const struct field policy_fields[] = { { 0 } };

struct validator {
	enum syntax_mode syntax;
};

int policy_read_file(const char *path, json_t **policy, struct error *err)
{
	return error_set(err, ENOSYS, "cannot read the policy %s", path);
}

int validator_open(const struct validator_options *options, struct validator **validator, struct error *err)
{
	*validator = xcalloc(1, sizeof **validator);
	return 0;
}

json_t *validator_check(struct validator *validator, const struct language *language, const char *path,
			const char *code, size_t length)
{
	return json_pack("{so ss s{sb ss s[]} ss sb ss sb s[] sn}", "path", json_from_text(path), "language",
			 language->name, "syntax", "valid", false, "checked_by", "none", "errors", "risk", "none",
			 "complete", false, "reason", "there is no front end for this language", "safe", false,
			 "findings", "quality");
}

void validator_close(struct validator **validator)
{
	free(TAKE(*validator));
}
