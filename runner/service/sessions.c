#include "service/sessions.h"

#include <math.h>
#include <pthread.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

#define LONGEST_NAME 200
#define LONGEST_SLEEP_MS 3600e3

const struct session_bounds session_bounds_default = { .most = 16, .idle_s = 600 };

const struct field sessions_metrics_fields[] = {
	{ "open", FIELD_INT },
	{ "opened", FIELD_INT, "since the start" },
	{ "closed", FIELD_INT, "on request" },
	{ "expired", FIELD_INT, "for being idle" },
	{ "lost", FIELD_INT, "those whose interpreter ended or had to be killed" },
	{ "max", FIELD_INT },
	{ "idle_s", FIELD_DURATION },
	{ 0 },
};

struct entry {
	struct named_session named; /* first, so that it leads back to its entry */
	char *name;
	bool counted;	  /* its sandbox is among those opened */
	double expiry_ms; /* INFINITY while a job holds it */
	LIST_ENTRY(entry) link;
};

struct sessions {
	struct session_bounds bounds;
	pthread_t sweeper;

	pthread_mutex_t lock; /* for all that follows */
	pthread_cond_t changed;
	LIST_HEAD(, entry) entries;
	json_int_t open, opened, closed, expired, lost;
	double sweep_ms; /* when the sweeper next wakes */
	bool sweeping, ending;
};

int session_check_name(const json_t *name, struct error *err)
{
	size_t length = json_string_length(name);

	if (length == 0 || length > LONGEST_NAME || strlen(json_string_value(name)) != length)
		return error_fail(err, "session: give a name of 1 to %d bytes, without a NUL character", LONGEST_NAME);
	return 0;
}

static void clear_state(struct named_session *named)
{
	session_end(&named->session);
	strv_free(&named->allowed_hosts);
	buf_free(&named->earlier);
}

/* Needs the lock, and lets go of it while the sandbox is removed. `reason` is a count, or NULL. */
static void discard(struct sessions *sessions, struct entry *entry, json_int_t *reason)
{
	LIST_REMOVE(entry, link);
	pthread_mutex_unlock(&sessions->lock);
	clear_state(&entry->named);
	free(entry->name);
	free(entry);
	pthread_mutex_lock(&sessions->lock);
	sessions->open--;
	if (reason)
		++*reason;
}

static struct entry *next_to_expire(const struct sessions *sessions)
{
	struct entry *first = LIST_FIRST(&sessions->entries);

	for (struct entry *entry = first; entry; entry = LIST_NEXT(entry, link))
		if (entry->expiry_ms < first->expiry_ms)
			first = entry;
	return first;
}

static void *sweep(void *argument)
{
	struct sessions *sessions = argument;

	pthread_mutex_lock(&sessions->lock);
	while (!sessions->ending) {
		struct entry *entry = next_to_expire(sessions);
		double wake_ms = fmin(entry ? entry->expiry_ms : INFINITY, clock_ms() + LONGEST_SLEEP_MS);

		if (entry && wake_ms <= clock_ms()) {
			discard(sessions, entry, &sessions->expired);
			continue;
		}
		sessions->sweep_ms = wake_ms;
		pthread_cond_clockwait(&sessions->changed, &sessions->lock, CLOCK_MONOTONIC,
				       &(struct timespec){ (time_t)(wake_ms / 1e3), (long)(fmod(wake_ms, 1e3) * 1e6) });
	}
	pthread_mutex_unlock(&sessions->lock);
	return NULL;
}

struct sessions *sessions_new(const struct session_bounds *bounds)
{
	struct sessions *made = xmalloc(sizeof *made);

	*made = (struct sessions){ *bounds, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };
	return made;
}

/* Only with the first session, so that a service has no thread yet while it forks its helpers. Needs the lock. */
static int start_sweeper(struct sessions *sessions, struct error *err)
{
	int cause = sessions->sweeping ? 0 : pthread_create(&sessions->sweeper, NULL, sweep, sessions);

	sessions->sweeping = cause == 0;
	return cause ? error_set(err, cause, "cannot start the thread that ends idle sessions") : 0;
}

static struct entry *find(const struct sessions *sessions, const char *name)
{
	struct entry *entry = LIST_FIRST(&sessions->entries);

	while (entry && !text_equal(entry->name, name))
		entry = LIST_NEXT(entry, link);
	return entry;
}

int sessions_take(struct sessions *sessions, const char *name, struct named_session **named, struct error *err)
{
	pthread_mutex_lock(&sessions->lock);
	if (start_sweeper(sessions, err) < 0) {
		pthread_mutex_unlock(&sessions->lock);
		return error_result(err);
	}

	struct entry *entry = find(sessions, name);
	if (entry && !session_is_alive(entry->named.session)) {
		discard(sessions, entry, &sessions->lost);
		entry = NULL;
	}
	if (!entry && (size_t)sessions->open < sessions->bounds.most) {
		entry = xcalloc(1, sizeof *entry);
		entry->name = xstrdup(name);
		LIST_INSERT_HEAD(&sessions->entries, entry, link);
		sessions->open++;
	}
	if (entry)
		entry->expiry_ms = INFINITY;
	pthread_mutex_unlock(&sessions->lock);
	if (!entry)
		return error_fail(err, "too many sessions: at most %zu may be open, so close one first",
				  sessions->bounds.most);
	*named = &entry->named;
	return 0;
}

void sessions_put_back(struct sessions *sessions, struct named_session *named)
{
	struct entry *entry = (struct entry *)named;

	pthread_mutex_lock(&sessions->lock);
	sessions->opened += named->session && !TAKE_VALUE(entry->counted, true);
	if (named->session && session_is_alive(named->session)) {
		entry->expiry_ms = clock_ms() + 1e3 * sessions->bounds.idle_s;
		if (entry->expiry_ms < sessions->sweep_ms)
			pthread_cond_signal(&sessions->changed);
	} else {
		discard(sessions, entry, named->session ? &sessions->lost : NULL);
	}
	pthread_mutex_unlock(&sessions->lock);
}

bool sessions_close(struct sessions *sessions, const char *name)
{
	pthread_mutex_lock(&sessions->lock);
	struct entry *entry = find(sessions, name);
	bool found = entry;
	if (found)
		discard(sessions, entry, &sessions->closed);
	pthread_mutex_unlock(&sessions->lock);
	return found;
}

json_t *sessions_describe(struct sessions *sessions)
{
	pthread_mutex_lock(&sessions->lock);
	json_t *all =
		json_pack("{sI sI sI sI sI sI so}", "open", sessions->open, "opened", sessions->opened, "closed",
			  sessions->closed, "expired", sessions->expired, "lost", sessions->lost, "max",
			  (json_int_t)sessions->bounds.most, "idle_s", json_from_measure(sessions->bounds.idle_s));
	pthread_mutex_unlock(&sessions->lock);
	return all;
}

void sessions_free(struct sessions **sessions)
{
	AUTO_FREE struct sessions *ending = TAKE(*sessions);

	if (!ending)
		return;
	pthread_mutex_lock(&ending->lock);
	ending->ending = true;
	pthread_cond_signal(&ending->changed);
	while (!LIST_EMPTY(&ending->entries))
		discard(ending, LIST_FIRST(&ending->entries), NULL);
	pthread_mutex_unlock(&ending->lock);
	if (ending->sweeping)
		pthread_join(ending->sweeper, NULL);
}
