/* The operator's changes to the rules. */
#pragma once

#include "validator/rules.h"
#include "validator/validator.h"

struct policy {
	enum risk risk[RULE_COUNT]; /* RISK_NONE switches a rule off */
	json_t *document;
};

/* `document` is in the normal form of policy_fields, or NULL for the defaults. */
int policy_open(struct policy *policy, const json_t *document, struct error *err);
void policy_close(struct policy *policy);

/* Gives the next symbol that the policy adds to this language, from `*index` on. Returns NULL after the last. */
const char *policy_next_symbol(const struct policy *policy, const char *language, size_t *index, enum rule_id *rule);

/* `path` is "" for code that is no file of the operator's. */
bool policy_excepts(const struct policy *policy, const char *path, enum rule_id rule, const char *symbol);

bool policy_allows_import(const struct policy *policy, const char *language, const char *module);
