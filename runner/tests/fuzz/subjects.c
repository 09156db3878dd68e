#include "subjects.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/reply.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "config/matcher.h"
#include "config/settings.h"
#include "config/yaml.h"
#include "engine/actions/action.h"
#include "engine/catalogue.h"
#include "engine/gate/baseline.h"
#include "sandbox/proxy/rewrite.h"
#include "service/lines.h"
#include "target/cloud/e2b_stream.h"
#include "target/settings/target_file.h"
#include "validator/analysis.h"
#include "validator/source.h"

#define SMALL_LIMIT 200 /* in bytes, so that short inputs reach it */
#define REQUIRE(property) require((property), #property)

static void require(bool holds, const char *property)
{
	if (holds)
		return;
	fprintf(stderr, "broken property: %s\n", property);
	abort();
}

static int file_holding(const char *bytes, size_t length)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	REQUIRE(fd >= 0 && fd_write_all(fd, bytes, length) == 0 && lseek(fd, 0, SEEK_SET) == 0);
	return fd;
}

static void require_valid_json(const json_t *value)
{
	AUTO_BUF struct buf text = { 0 };
	json_auto_t *again = NULL;
	struct error err;

	json_append(&text, value, false);
	require(json_parse(text.data, text.length, "output", &again, &err) == 0, err.message);
}

static void require_place(const char *message, const char *name)
{
	REQUIRE(text_starts_with(message, name) && message[strlen(name)] == ':');
	REQUIRE(strtol(message + strlen(name) + 1, NULL, 10) > 0);
}

static void feed_suite(const char *bytes, size_t length)
{
	static struct catalogue catalogue;
	static const char path[] = "/nonexistent/suite.yaml";
	AUTO_SUITES struct suite_set set = { 0 };
	struct error err;

	REQUIRE(catalogue.properties || catalogue_open(&catalogue, &err) == 0);
	suite_load_text(&set, &catalogue.vocabulary, &(struct suite_source){ path, path, bytes, length });
	REQUIRE(set.mistakes.count > 0 || json_array_size(set.cases) > 0);
	for (size_t i = 0; i < set.mistakes.count; i++)
		require_place(set.mistakes.items[i], path);
	for (size_t i = 0; i < json_array_size(set.cases); i++) {
		const json_t *definition = json_array_get(set.cases, i);

		REQUIRE(action_named(json_get_text(definition, "action", NULL))->schema.judges_itself ||
			json_object_size(json_object_get(definition, "expect")) > 0);
		require_valid_json(definition);
	}
}

static void feed_target(const char *bytes, size_t length)
{
	AUTO_CLOSE int fd = file_holding(bytes, length);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd), *line = xstrndup(bytes, length);
	json_auto_t *from_file = NULL, *from_line = NULL;
	struct error err;

	if (target_file_read(path, &from_file, &err) == 0)
		require_valid_json(from_file);
	if (target_file_from_wrap(line, &from_line, &err) == 0)
		require_valid_json(from_line);
}

static void feed_baseline(const char *bytes, size_t length)
{
	AUTO_BASELINE struct baseline baseline = { 0 };
	struct error err;

	if (baseline_parse(&baseline, bytes, length, "baseline", &err) < 0)
		require_place(err.message, "baseline");
	else
		REQUIRE(baseline.cases && json_object_size(baseline.findings.by_case) <= baseline.findings.count);
}

/* The first document is a matcher, and each other one a value to check. */
static void feed_matcher(const char *bytes, size_t length)
{
	struct error err;
	const struct reader reader = { .file = "matcher", .err = &err };
	AUTO_NODES struct node_pool pool = { 0 };
	const struct node *documents;

	if (yaml_read(&pool, bytes, length, reader.file, &documents, &err) < 0 || documents->count == 0)
		return;

	json_auto_t *matcher = reader_matcher(&reader, documents->items[0], NULL);
	json_auto_t *negation = matcher ? json_pack("{sO}", "not", matcher) : NULL;
	for (size_t i = 1; matcher && i < documents->count; i++) {
		json_auto_t *value = reader_value(&reader, documents->items[i], NULL), *mismatches = json_array();
		int holds = matcher_judge(matcher, value, mismatches, &err);

		if (holds < 0)
			return;
		REQUIRE(holds == (json_array_size(mismatches) == 0));
		REQUIRE(!holds || !matcher_matches(negation, value, NULL));
	}
}

static void feed_dotenv(const char *bytes, size_t length)
{
	json_auto_t *values = NULL;
	const char *name;
	json_t *value;
	struct error err;

	if (dotenv_parse(bytes, length, ".env", &values, &err) < 0)
		return;
	/* Like those of the environment, a value may hold any bytes but NUL. */
	json_object_foreach (values, name, value)
		REQUIRE(*name && json_is_string(value) &&
			strlen(json_string_value(value)) == json_string_length(value));
}

static void feed_reply(const char *bytes, size_t length)
{
	for (int asked = 0; asked <= 1; asked++) {
		AUTO_DRAFT struct draft draft = { 0 };
		struct error err;

		if (reply_parse(bytes, length, asked ? languages : NULL, &draft, &err) == 0)
			REQUIRE(draft.language && draft.code.length > 0);
	}
}

static void feed_lines(const char *bytes, size_t length)
{
	AUTO_CLOSE int fd = file_holding(bytes, length);
	AUTO_LINES struct lines lines = LINES_INIT(fd, -1);
	const char *line;
	struct error err;
	size_t size;

	lines.longest = SMALL_LIMIT;
	for (int outcome; (outcome = lines_next(&lines, -1, &line, &size, &err)) >= 0 && outcome != LINE_END;)
		REQUIRE(outcome != LINE_READ || !memchr(line, '\n', size));
}

/* Feeds a provider's reply in pieces of this size. Gives the exec result, or null if the reply was refused. */
static json_t *read_provider(const char *bytes, size_t length, size_t piece, bool framed, bool merged)
{
	struct job job = JOB_INIT;
	const struct remote remote = { .job = &job, .run = "1234", .merged = merged };
	const struct exec_io io = EXEC_IO_INIT;
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct e2b_stream stream = { .transcript = transcript_new(&remote, &io, &result) };
	struct error err;
	int r = 0;

	job.language = languages;
	job.limits.of[LIMIT_OUTPUT] = SMALL_LIMIT;
	for (size_t at = 0; at < length && r == 0; at += piece) {
		size_t size = length - at < piece ? length - at : piece;

		if (framed)
			r = e2b_stream_take(&stream, bytes + at, size, &err);
		else
			transcript_add(stream.transcript, merged ? 1 : 2, bytes + at, size);
	}
	r = r ?: transcript_end(stream.transcript, stream.ending, &err);
	transcript_free(&stream.transcript);
	buf_free(&stream.pending);
	REQUIRE(result.out.length <= SMALL_LIMIT && result.err.length <= SMALL_LIMIT);
	return r < 0 ? json_null() : exec_result_to_json(&result);
}

static void require_same_in_pieces(const char *bytes, size_t length, bool framed, bool merged)
{
	json_auto_t *whole = read_provider(bytes, length, length, framed, merged);
	json_auto_t *in_pieces = read_provider(bytes, length, 3, framed, merged);

	REQUIRE(json_equal(whole, in_pieces));
}

static void feed_frames(const char *bytes, size_t length)
{
	require_same_in_pieces(bytes, length, true, false);
}

static void feed_transcript(const char *bytes, size_t length)
{
	require_same_in_pieces(bytes, length, false, true);
	json_decref(read_provider(bytes, length, 3, false, false));
}

static void require_within(const json_t *place, json_int_t lines)
{
	json_int_t line = json_get_int(place, "line", 0);

	REQUIRE(!place || (line >= 1 && line <= lines + 1 && json_get_int(place, "column", 0) >= 1));
}

/* The code is only parsed. */
static void feed_code(const char *name, const char *bytes, size_t length)
{
	const struct language *language = language_named(name);
	AUTO_BUF struct buf text = { 0 };
	struct policy policy;
	struct error err;

	REQUIRE(policy_open(&policy, NULL, &err) == 0);
	/* Below high, the commands that a program starts are read too. */
	policy.risk[RULE_PROCESS] = RISK_MEDIUM;
	source_decode(language, bytes, length, &text, &err);

	json_auto_t *analysis = analyse(&policy, language, buf_text(&text));
	const json_t *findings = json_object_get(analysis, "findings"), *quality = json_object_get(analysis, "quality");
	json_int_t lines = json_get_int(quality, "lines", -1), score = json_get_int(quality, "score", -1);

	require_valid_json(analysis);
	REQUIRE(score >= 0 && score <= 100);
	REQUIRE(json_get_bool(analysis, "parsed", false) || json_object_get(analysis, "doubt"));
	require_within(json_object_get(analysis, "error"), lines);
	require_within(json_object_get(analysis, "doubt"), lines);
	for (size_t i = 0; i < json_array_size(findings); i++)
		require_within(json_array_get(findings, i), lines);
}

static void feed_python(const char *bytes, size_t length)
{
	feed_code("python", bytes, length);
}

static void feed_javascript(const char *bytes, size_t length)
{
	feed_code("javascript", bytes, length);
}

static void feed_bash(const char *bytes, size_t length)
{
	feed_code("bash", bytes, length);
}

/* Feeds it in pieces of that size, and returns what the proxy would send on, with the body apart. */
static enum request_kind rewrite_whole(const char *bytes, size_t length, size_t piece, struct destination *destination,
				       struct buf *head, struct buf *body)
{
	AUTO_REWRITE struct rewrite request;
	ssize_t taken = 0;

	rewrite_begin(&request, HTTP_REQUEST);
	for (size_t at = 0; at < length && taken >= 0 && !request.complete; at += (size_t)taken)
		taken = rewrite_feed(&request, bytes + at, length - at < piece ? length - at : piece);

	enum request_kind kind = request.complete ? rewrite_destination(&request, destination) : REQUEST_UNSUPPORTED;
	if (kind == REQUEST_PLAIN)
		rewrite_request_head(&request, "", 0, head);
	buf_append(body, buf_text(&request.body), request.body.length);
	return kind;
}

/* What goes out is one whole request, for the host that was judged, and has the same body. */
static void feed_request(const char *bytes, size_t length)
{
	for (size_t piece = 1; piece <= 4096; piece *= 64) {
		AUTO_BUF struct buf head = { 0 }, body = { 0 }, second_head = { 0 }, second_body = { 0 }, sent = { 0 };
		AUTO_REWRITE struct rewrite again;
		struct destination judged, reached;

		rewrite_begin(&again, HTTP_REQUEST);
		if (rewrite_whole(bytes, length, piece, &judged, &head, &body) != REQUEST_PLAIN)
			continue;
		buf_append(&sent, head.data, head.length);
		buf_append(&sent, buf_text(&body), body.length);
		REQUIRE(rewrite_feed(&again, sent.data, sent.length) == (ssize_t)sent.length && again.complete);
		REQUIRE(rewrite_whole(sent.data, sent.length, SIZE_MAX, &reached, &second_head, &second_body) ==
			REQUEST_PLAIN);

		AUTO_FREE char *authority = destination_authority(&judged, 80);
		const char *host = strcasestr(head.data, "\nHost:");
		REQUIRE(text_equal(judged.host, reached.host) && judged.port == reached.port);
		REQUIRE(text_equal(again.host.data, authority) && host && !strcasestr(host + 1, "\nHost:"));
		REQUIRE(strstr(head.data, "\r\n\r\n") == head.data + head.length - 4);
		REQUIRE(text_equal(buf_text(&body), buf_text(&second_body)));
	}
}

static void feed_proxy(const char *bytes, size_t length)
{
	AUTO_FREE char *rule = xstrndup(bytes, length);
	AUTO_REWRITE struct rewrite response;
	AUTO_STRV struct strv hosts = { 0 };
	AUTO_BUF struct buf head = { 0 };
	struct error ignored;

	feed_request(bytes, length);
	hosts_add(&hosts, rule, &ignored);
	rewrite_begin(&response, HTTP_RESPONSE);
	if (rewrite_feed(&response, bytes, length) < 0 || !response.complete)
		return;
	rewrite_response_head(&response, &head);
	REQUIRE(strstr(head.data, "\r\n\r\n") == head.data + head.length - 4);
}

const struct subject subjects[] = {
	{ "suite", "fixtures/formats/*/suite.yaml fixtures/starter/suites/*.yaml suites/*/*.yaml", feed_suite },
	{ "target", "fixtures/formats/*/target.yaml fixtures/starter/target.yaml runner/target/presets/*.yaml",
	  feed_target },
	{ "baseline", "fixtures/formats/*/baseline.yaml", feed_baseline },
	{ "matcher", "fixtures/fuzz/matcher/*", feed_matcher },
	{ "dotenv", "fixtures/fuzz/dotenv/*", feed_dotenv },
	{ "reply", "fixtures/fuzz/reply/*", feed_reply },
	{ "lines", "fixtures/fuzz/lines/*", feed_lines },
	{ "frames", "fixtures/fuzz/frames/*", feed_frames },
	{ "transcript", "fixtures/fuzz/transcript/*", feed_transcript },
	{ "proxy", "fixtures/fuzz/proxy/*", feed_proxy },
	{ "python", "fixtures/fuzz/python/*", feed_python },
	{ "javascript", "fixtures/fuzz/javascript/*", feed_javascript },
	{ "bash", "fixtures/fuzz/bash/*", feed_bash },
	{ 0 },
};
