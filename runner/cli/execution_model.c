/* The flags that choose a model, for task and mcp. */
#include "agent/pipeline.h"
#include "base/text.h"
#include "cli/execution.h"

const struct flag model_flags[] = {
	{ "base-url", "URL", "an OpenAI-compatible endpoint, with its /v1 ($OPENAI_BASE_URL)" },
	{ "model", "NAME", "the model ($OPENAI_MODEL, or else " CHAT_USUAL_MODEL ")" },
	{ "retries", "N", "times that a failure goes back to the model (2)" },
	{ "temperature", "T", "sent only if given" },
	{ "max-tokens", "N", "the longest reply; sent only if given" },
	{ "max-tokens-field", "NAME", "its name in the request: max_tokens or max_completion_tokens (max_tokens)" },
	{ "request-timeout", "TIME", "for one request (10min)" },
	{ "request-retries", "N", "times that a request is repeated after a passing fault (2)" },
	{ 0 },
};

int model_read_flags(const struct args *args, struct chat_settings *settings, long *retries, struct error *err)
{
	const char *field = args_value(args, "max-tokens-field", chat_token_fields[0]);

	if (!text_in(field, chat_token_fields))
		return text_unknown(err, "--max-tokens-field", field, chat_token_fields);
	settings->token_field = !text_equal(field, chat_token_fields[0]);
	*retries = PIPELINE_USUAL_RETRIES;
	if (args_int(args, "retries", 0, 100, retries, err) < 0 ||
	    args_int(args, "max-tokens", 1, INT32_MAX, &settings->max_tokens, err) < 0 ||
	    args_int(args, "request-retries", 0, 100, &settings->retries, err) < 0 ||
	    args_amount(args, "temperature", FIELD_NUMBER, 0, &settings->temperature, err) < 0 ||
	    args_amount(args, "request-timeout", FIELD_DURATION, 0.001, &settings->timeout_s, err) < 0 ||
	    chat_settings_load(settings, args_value(args, "base-url", NULL), args_value(args, "model", NULL), err) < 0)
		return error_result(err);
	unsetenv("OPENAI_API_KEY");
	return 0;
}
