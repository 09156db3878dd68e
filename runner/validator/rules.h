/* What the validator looks for, by capability. */
#pragma once

#include <jansson.h>

#include "base/memory.h"

enum risk {
	RISK_NONE,
	RISK_LOW,
	RISK_MEDIUM,
	RISK_HIGH,
};

/* In the order of the enum; NULL-terminated. */
extern const char *const risk_names[];

enum rule_id {
	RULE_NONE,
	RULE_DYNAMIC_EVAL,
	RULE_DYNAMIC_IMPORT,
	RULE_COMPUTED_ACCESS,
	RULE_PROCESS,
	RULE_DESERIALIZE,
	RULE_NATIVE_CODE,
	RULE_INTERNALS,
	RULE_DESTROY_FILES,
	RULE_DESTROY_DISK,
	RULE_DOWNLOAD_AND_RUN,
	RULE_REVERSE_SHELL,
	RULE_FORK_BOMB,
	RULE_STOP_SYSTEM,
	RULE_FORBIDDEN_IMPORT,
	RULE_SEND_SECRETS,
	RULE_NETWORK,
	RULE_SECRETS,
	RULE_PRIVILEGE,
	RULE_WRITE_OUTSIDE,
	RULE_DELETE_TREE,
	RULE_SIGNAL,
	RULE_PROCESS_POOL,
	RULE_UNKNOWN_COMMAND,
	RULE_ENVIRONMENT,
	RULE_DELETE_FILE,
	RULE_WEAK_HASH,
	RULE_TEMP_FILE,
	RULE_COUNT,
};

struct rule {
	const char *id;
	enum risk risk;
	int cwe;
	const char *languages; /* names, with spaces between */
	const char *reason;
	const char *fix;
};

/* Row N describes rule N; the row of RULE_NONE is empty. */
extern const struct rule rules[RULE_COUNT];

int rule_find(const char *id, enum rule_id *rule, struct error *err);

/* Of a finding or a result. */
enum risk risk_of(const json_t *object);

/* An array of `{id, risk, cwe, reason, fix, languages}`, which the caller owns. `cwe` reads "CWE-95". */
json_t *validator_rule_catalogue(void) NEVER_NULL;
