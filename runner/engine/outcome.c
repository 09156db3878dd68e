#include "engine/outcome.h"

#include "base/json.h"
#include "base/text.h"

const char *const outcome_names[] = { "pass", "fail", "error", "skip", "xfail", NULL };

enum outcome record_outcome(const json_t *record)
{
	return text_index(json_get_text(record, "outcome", NULL), outcome_names, OUTCOME_ERROR);
}

void judgement_set(struct judgement *judgement, enum outcome outcome, const char *reason)
{
	free(judgement->reason);
	judgement->outcome = outcome;
	judgement->reason = reason ? xstrdup(reason) : NULL;
}

void judgement_record(const struct judgement *judgement, json_t *record)
{
	json_set_text(record, "outcome", outcome_names[judgement->outcome]);
	json_set_text(record, "reason", judgement->reason);
	if (judgement->warning)
		json_set_text(record, "warning", judgement->warning);
}

void judgement_free(struct judgement *judgement)
{
	free(judgement->reason);
	free(judgement->warning);
	*judgement = (struct judgement)JUDGEMENT_INIT;
}
