#include "sandbox/files/grants.h"

#include <fts.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/files/trail.h"

/* Of two grants of one path, the later in this list wins. */
enum access {
	UNSEEN,
	INSTALLED, /* read-only, because the program needs it; unlike SHOWN, it opens nothing that is hidden */
	SHARED,
	SHOWN,
	PROTECTED,
	HIDDEN,
};

struct grant_entry {
	enum access access; /* UNSEEN once it is known to need no mount */
	struct trail trail;
};

struct grants {
	const struct sandbox_spec *spec;
	struct root_plan *plan;
	unsigned writable, read_only; /* mount attributes */
	struct grant_entry *entries;
	size_t count;
	struct strv ways;  /* every name on the way to an entry */
	struct strv links; /* those that are links on the way to a path that is to be seen */
};

static void grants_free(struct grants *grants)
{
	for (size_t i = 0; i < grants->count; i++)
		trail_free(&grants->entries[i].trail);
	free(grants->entries);
	strv_free(&grants->ways);
	strv_free(&grants->links);
}

static bool on(const struct grants *grants, enum defence defence)
{
	return defence_on(grants->spec->without, defence);
}

/* The entry that decides over the path, among the first `count` of the sorted entries; or NULL. */
static const struct grant_entry *governing(const struct grants *grants, size_t count, const char *path)
{
	while (count-- > 0)
		if (grants->entries[count].access != UNSEEN && path_within(path, grants->entries[count].trail.end))
			return &grants->entries[count];
	return NULL;
}

static enum access access_at(const struct grants *grants, size_t count, const char *path)
{
	const struct grant_entry *entry = governing(grants, count, path);

	return entry ? entry->access : root_shows(path) ? SHOWN : UNSEEN;
}

/* A program may have made such a link, so it must not choose what the next one is shown. */
static const char *link_in_a_share(const struct grants *grants, const struct trail *trail)
{
	for (size_t link = 0; link < trail->links.count; link++)
		for (const struct grant_entry *entry = grants->entries; entry < grants->entries + grants->count;
		     entry++)
			if (entry->access == SHARED && path_within(trail->links.items[link], entry->trail.end))
				return trail->links.items[link];
	return NULL;
}

static int add(struct grants *grants, char *const *paths, enum access access, struct error *err)
{
	for (; paths && *paths; paths++) {
		grants->entries = xreallocarray(grants->entries, grants->count + 1, sizeof *grants->entries);

		struct grant_entry *entry = &grants->entries[grants->count++];
		entry->access = access;
		if (trail_follow(*paths, &entry->trail, err) < 0)
			return error_result(err);
		if (entry->trail.missing && access < PROTECTED)
			return error_set(err, ENOENT, "cannot find %s", *paths);
	}
	return 0;
}

/* A mount covers one name, so a file's other names in the grants get the same. */
static int add_hard_links(struct grants *grants, size_t index, struct error *err)
{
	const struct grant_entry file = grants->entries[index];
	AUTO_STRV struct strv tops = { 0 }, names = { 0 };

	if (file.access < PROTECTED || !S_ISREG(file.trail.info.st_mode) || file.trail.info.st_nlink < 2)
		return 0;
	for (size_t i = 0; i < grants->count; i++)
		if (grants->entries[i].access == SHARED ||
		    (grants->entries[i].access == SHOWN && file.access == HIDDEN))
			strv_add(&tops, grants->entries[i].trail.end);
	if (tops.count == 0)
		return 0;

	FTS *walk = fts_open(tops.items, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		return error_set(err, errno, "cannot look for the other names of %s", file.trail.end);
	for (const FTSENT *found; (found = fts_read(walk));)
		if (found->fts_info == FTS_F && found->fts_statp->st_ino == file.trail.info.st_ino &&
		    found->fts_statp->st_dev == file.trail.info.st_dev)
			strv_add(&names, found->fts_path);
	fts_close(walk);
	return add(grants, names.items, file.access, err);
}

static int compare_entries(const void *a, const void *b)
{
	const struct grant_entry *left = a, *right = b;

	/* What is missing lies beneath its trail's end, so it comes after every grant of that. */
	return strcmp(left->trail.end, right->trail.end)       ?:
	       !!left->trail.missing - !!right->trail.missing ?:
								 (int)left->access - (int)right->access;
}

/* Leaves the entries sorted, each after those that lie above it. */
static int gather(struct grants *grants, struct error *err)
{
	const struct sandbox_spec *spec = grants->spec;

	if (add(grants, spec->writable, SHARED, err) < 0 || add(grants, spec->read_only, SHOWN, err) < 0 ||
	    add(grants, spec->toolchain, INSTALLED, err) < 0 ||
	    (on(grants, DEFENCE_PROTECTED_PATHS) && add(grants, spec->policy.protected.items, PROTECTED, err) < 0) ||
	    (on(grants, DEFENCE_HIDDEN_PATHS) && add(grants, spec->policy.hidden.items, HIDDEN, err) < 0))
		return error_result(err);
	for (size_t i = 0, named = grants->count; i < named; i++) {
		struct grant_entry *entry = &grants->entries[i];
		const char *link = entry->access < PROTECTED ? link_in_a_share(grants, &entry->trail) : NULL;

		if (link && entry->access != INSTALLED)
			return error_fail(err, "%s was granted, and has become a link", link);
		if (link)
			entry->access = PROTECTED;
		else if (add_hard_links(grants, i, err) < 0)
			return error_result(err);
	}
	if (grants->count > 0)
		qsort(grants->entries, grants->count, sizeof *grants->entries, compare_entries);
	return 0;
}

/* Whether the entry changes what the program would have there otherwise. */
static bool needs_mount(const struct grant_entry *entry, enum access around)
{
	/* No mount can stand on an absent name, but one can on a file in a folder's place, such as a .git pointer. */
	if (entry->trail.missing && (entry->access == HIDDEN || S_ISDIR(entry->trail.info.st_mode)))
		return false;
	switch (entry->access) {
	case INSTALLED:
		return around == UNSEEN || around == SHARED;
	case PROTECTED:
		return around == SHARED;
	case HIDDEN:
		return around != UNSEEN && around != HIDDEN;
	default:
		return around != entry->access;
	}
}

/* A program that merely lies in a grant is no installation, and stays as the caller granted it. */
static bool is_granted_program(const struct grants *grants, const struct grant_entry *entry, enum access around)
{
	return entry->access == INSTALLED && around != UNSEEN && text_equal(entry->trail.end, grants->spec->argv[0]);
}

static void decide(struct grants *grants)
{
	for (size_t i = 0; i < grants->count; i++) {
		struct grant_entry *entry = &grants->entries[i];
		const struct trail *trail = &entry->trail;
		enum access around = access_at(grants, i, trail->end);

		if (is_granted_program(grants, entry, around) || (entry->access == HIDDEN && trail->missing)) {
			entry->access = UNSEEN;
			continue;
		}
		strv_extend(&grants->ways, strv_array(&trail->steps));
		if (entry->access < PROTECTED)
			strv_extend(&grants->links, strv_array(&trail->links));
		if (needs_mount(entry, around))
			continue;
		if (trail->missing && around == SHARED && on(grants, DEFENCE_ABSENT_PATHS))
			broker_forbid(&grants->plan->broker, trail->end, trail->missing);
		entry->access = UNSEEN;
	}
	strv_sort(&grants->ways);
}

/*
 * The kernel refuses to move or remove a name on which anything in this namespace is mounted, even if the program
 * cannot see that mount. So the pins go on a first copy of the share, which the real one then covers: were they seen,
 * no file could be renamed into a pinned folder.
 */
static void plan_pins(struct grants *grants, const struct grant_entry *share, struct mount_op mount)
{
	bool copied = false;

	for (size_t i = grants->ways.count; i-- > 0;) {
		const char *name = grants->ways.items[i];

		if (governing(grants, grants->count, name) != share || text_equal(name, share->trail.end) ||
		    text_equal(name, grants->ways.items[i + 1]))
			continue;
		if (!copied)
			mounts_add_held(&grants->plan->mounts, mount);
		copied = true;
		mounts_add(&grants->plan->mounts, (struct mount_op){ MOUNT_PIN, name, .place = PLACE_EXISTING });
	}
}

static void plan_mount(struct grants *grants, size_t index)
{
	const struct grant_entry *entry = &grants->entries[index];
	const char *path = entry->trail.end;
	const enum access around = access_at(grants, index, path);
	const struct grant_entry *outer = governing(grants, index, path);
	struct mount_op mount = { MOUNT_HOST, path, .attributes = grants->read_only,
				  .place = !outer || around == HIDDEN ? PLACE_RESOLVED : PLACE_EXISTING };

	if (entry->access == HIDDEN) {
		mounts_add(&grants->plan->mounts, (struct mount_op){ MOUNT_BLANK, path, .place = PLACE_EXISTING });
		return;
	}
	if (entry->access == PROTECTED)
		mount.attributes |= MOUNT_ATTR_RDONLY;
	if (entry->access == SHARED)
		mount.attributes = grants->writable;
	if (entry->access == SHARED && on(grants, DEFENCE_PINNED_PARENTS))
		plan_pins(grants, entry, mount);
	mounts_add_held(&grants->plan->mounts, mount);
	landlock_grant(&grants->plan->rules, path, entry->access == SHARED ? GRANT_WRITE : GRANT_READ);
}

/* A path that was spelled through links works as spelled, and yet is mounted only once, where a --hide finds it. */
static void plan_links(struct grants *grants)
{
	for (size_t i = 0; i < grants->links.count; i++) {
		const char *path = grants->links.items[i];
		char link[PATH_MAX] = "";

		if (access_at(grants, grants->count, path) == UNSEEN && readlink(path, link, sizeof link - 1) > 0)
			mounts_add(&grants->plan->mounts, (struct mount_op){ MOUNT_LINK, path, link });
	}
}

int grants_plan(const struct sandbox_spec *spec, unsigned writable, unsigned read_only, struct root_plan *plan,
		struct error *err)
{
	__attribute__((cleanup(grants_free))) struct grants grants = { spec, plan, writable, read_only };

	if (gather(&grants, err) < 0)
		return error_result(err);
	decide(&grants);
	plan_links(&grants);
	for (size_t i = 0; i < grants.count; i++)
		if (grants.entries[i].access != UNSEEN)
			plan_mount(&grants, i);
	/* Only now, since a deeper grant needs a place made for it in a hidden folder. */
	for (size_t i = 0; i < grants.count; i++)
		if (grants.entries[i].access == HIDDEN)
			mounts_add(&plan->mounts, (struct mount_op){ MOUNT_READ_ONLY, grants.entries[i].trail.end,
								     .place = PLACE_EXISTING });
	return 0;
}
