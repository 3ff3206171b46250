#include "pass/properties/relations.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/objects.h"
#include "pass/boundary/values.h"
#include "support/hash.h"
#include "support/tuning.h"

typedef VEC(const struct origin *) origins_t;

/* All that went into one side. */
struct side {
  origins_t calls; /* in order */
  origins_t own;   /* those of them that the other side has no match for */
  values_t data;
  struct table seen;
  uint64_t room;
  bool has_number, is_negated, is_forced;
};

static bool has_seen(const struct side *side, const struct origin *origin) {
  return table_get(&side->seen, ir_key(origin));
}

/* A call whose result is a side was made for that result, and is not taken to change anything.
 * `direct` has both sides without any changes; if it is null, those are what is wanted. */
static void gather(struct side *side, const struct origin *origin, const struct side *direct) {
  if (!origin || side->seen.count > PASS_SIDE_ORIGINS || !table_add(&side->seen, ir_key(origin)))
    return;
  if (origin->kind == ORIGIN_DATA) VEC_PUSH(&side->data, origin->what);
  if (origin->kind == ORIGIN_CALL) VEC_PUSH(&side->calls, origin);
  if (origin->kind == ORIGIN_BUFFER && (!side->room || origin->size < side->room))
    side->room = origin->size;
  side->is_forced |= origin->kind == ORIGIN_FORCED;
  side->is_negated |= origin->kind == ORIGIN_NEGATION;
  side->has_number |= origin->kind == ORIGIN_NUMBER && value_bits(origin->what) <= 64 &&
                      LLVMConstIntGetSExtValue(origin->what) > 1;
  bool skips_change =
      origin->kind == ORIGIN_CHANGE &&
      (!direct || has_seen(&direct[0], origin->parts[1]) || has_seen(&direct[1], origin->parts[1]));
  for (size_t i = 0; i < origin->count - skips_change; i++)
    gather(side, origin->parts[i], direct);
}

static void side_free(struct side *side) {
  VEC_FREE(&side->calls);
  VEC_FREE(&side->own);
  VEC_FREE(&side->data);
  table_free(&side->seen);
}

static int by_moment(const void *a, const void *b) {
  uint32_t x = (*(const struct origin *const *)a)->moment,
           y = (*(const struct origin *const *)b)->moment;
  return (x > y) - (x < y);
}

static bool is_same_callee(const struct origin *a, const struct origin *b) {
  return *callee_name(a->what) && LLVMGetCalledValue(a->what) == LLVMGetCalledValue(b->what);
}

/* Each call of the other side's alone cancels one of the same function. */
static void find_own(struct side *side, const struct side *other) {
  struct table used = {0};
  VEC_EACH (call, &side->calls) {
    bool has_match = has_seen(other, *call);
    VEC_EACH (match, &other->calls)
      has_match = has_match || (!has_seen(side, *match) && is_same_callee(*call, *match) &&
                                table_add(&used, ir_key(*match)));
    if (!has_match) VEC_PUSH(&side->own, *call);
  }
  table_free(&used);
}

static bool has_datum(const struct side *side, LLVMValueRef datum) {
  VEC_EACH (own, &side->data)
    if (*own == datum) return true;
  return false;
}

static bool shares_data(const struct side sides[2]) {
  VEC_EACH (datum, &sides[0].data)
    if (has_datum(&sides[1], *datum)) return true;
  return false;
}

/* A text that only this side has may pick another field, or be the expected value. */
static bool has_text_of_its_own(const struct side *side, const struct side *other) {
  VEC_EACH (datum, &side->data)
    if (object_is_string(*datum) && !has_datum(other, *datum)) return true;
  return false;
}

/* What a side's own calls amount to. */
struct summary {
  size_t count;              /* of those that do more than make or copy an object */
  const struct origin *last; /* of those */
  const struct origin *encoder, *decoder, *copier; /* the first of each */
  uint64_t manners;
  bool does_more;   /* one is neither of those three, and may lose something */
  bool is_indirect; /* one has no name */
};

/* Such as Path(text), which may well tidy its text up. */
static bool is_made_from_data(const struct origin *call) {
  for (size_t i = 0; i < call->count; i++)
    if (call->parts[i] && call->parts[i]->has_data) return true;
  return false;
}

/* As in duplicate(node, false), where that may ask for a shallow copy. */
static bool is_given_zero(const struct origin *call) {
  for (size_t i = 0; i < call->count; i++)
    if (call->parts[i] && call->parts[i]->kind == ORIGIN_NUMBER && LLVMIsNull(call->parts[i]->what))
      return true;
  return false;
}

static struct summary summarise(struct names *names, const struct side *side) {
  struct summary summary = {0};
  VEC_EACH (item, &side->own) {
    const struct origin *call = *item;
    const struct name *name = name_of_callee(names, call->what);
    enum action action = name->action;
    summary.manners |= name->manners;
    summary.is_indirect |= !*callee_name(call->what);
    if (action == ACTION_COPIES && !summary.copier) summary.copier = call;
    if (action == ACTION_ENCODES && !summary.encoder) summary.encoder = call;
    if (action == ACTION_DECODES && !summary.decoder) summary.decoder = call;
    if (action == ACTION_MAKES)
      summary.does_more |= !summary.encoder && is_made_from_data(call);
    else if (action == ACTION_COPIES)
      summary.does_more |= is_given_zero(call);
    else if (action == ACTION_OTHER || action >= ACTION_ASKS)
      summary.does_more = true;
    if (action == ACTION_MAKES || action == ACTION_COPIES || action == ACTION_RELEASES) continue;
    summary.count++;
    summary.last = call;
  }
  return summary;
}

static bool decodes_first(const struct summary *summary) {
  return summary->decoder &&
         (!summary->encoder || summary->decoder->moment < summary->encoder->moment);
}

/* Whether the side is something that the library has encoded, and so is in its canonical form. */
static bool is_encoded(struct names *names, const struct side *side) {
  bool encoded = false;
  VEC_EACH (call, &side->calls) {
    enum action action = name_of_callee(names, (*call)->what)->action;
    if (action == ACTION_ENCODES || action == ACTION_DECODES) encoded = action == ACTION_ENCODES;
  }
  return encoded;
}

/* Such as f(f(x)) == f(x), or a hash that is fed in two pieces and in one. */
static bool only_repeats(const struct side *side, const struct side *other) {
  VEC_EACH (call, &side->own) {
    bool repeats = false;
    VEC_EACH (match, &other->calls)
      repeats |= is_same_callee(*call, *match);
    if (!repeats) return false;
  }
  return true;
}

static bool set(struct found_relation *relation, enum relation_kind kind, const struct origin *a,
                const struct origin *b) {
  relation->kind = kind;
  relation->calls[0] = a->what;
  relation->calls[1] = b->what;
  return true;
}

/* One side is the other, put through some more calls. */
static bool relate_to_source(struct names *names, const struct side *side,
                             const struct summary *calls, const struct side *source,
                             struct found_relation *relation) {
  if (has_text_of_its_own(source, side)) return false;
  const struct origin *first = side->own.items[0], *last = calls->last;
  if (only_repeats(side, source))
    return !has_text_of_its_own(side, source) && set(relation, RELATION_TWO_WAYS, first, last);
  if (calls->manners || calls->count < 2) return false;
  if (decodes_first(calls) && !(calls->encoder && is_encoded(names, source))) return false;
  if (calls->encoder && calls->decoder)
    return set(relation, calls->does_more ? RELATION_UNKNOWN : RELATION_ROUND_TRIP, calls->encoder,
               calls->decoder);
  bool undoes =
      side->own.count == 2 && !calls->encoder &&
      (is_same_callee(first, last) ||
       name_is_undone_by(name_of_callee(names, first->what), name_of_callee(names, last->what)));
  return set(relation, undoes ? RELATION_ROUND_TRIP : RELATION_UNKNOWN, first, last);
}

static uint64_t hash_calls(const struct side *side, const struct side *other) {
  uint64_t hash = 0;
  VEC_EACH (call, &side->calls)
    if (!has_seen(other, *call)) hash = hash_number((*call)->signature, hash);
  return hash;
}

static bool has_swapped_arguments(const struct origin *a, const struct origin *b) {
  uint64_t balance = 0;
  for (size_t i = 0; i < a->count && a->count == b->count; i++)
    balance +=
        (a->parts[i] ? a->parts[i]->signature : 0) - (b->parts[i] ? b->parts[i]->signature : 0);
  return is_same_callee(a, b) && a->count == b->count && !balance && a->signature != b->signature;
}

/* Both sides are made by the same functions. */
static bool relate_alike(struct names *names, const struct side sides[2],
                         struct found_relation *relation) {
  if (!hash_calls(&sides[0], &sides[1]) || !hash_calls(&sides[1], &sides[0])) return false;
  VEC_EACH (a, &sides[0].calls)
    VEC_EACH (b, &sides[1].calls)
      if (!has_seen(&sides[1], *a) && !has_seen(&sides[0], *b) && has_swapped_arguments(*a, *b))
        return sides[0].is_negated == sides[1].is_negated &&
               !name_of_callee(names, (*a)->what)->manners &&
               set(relation, RELATION_SYMMETRY, *a, *b);
  bool is_same = hash_calls(&sides[0], &sides[1]) == hash_calls(&sides[1], &sides[0]);
  return set(relation, is_same ? RELATION_TWO_WAYS : RELATION_UNKNOWN,
             sides[0].calls.items[sides[0].calls.count - 1],
             sides[1].calls.items[sides[1].calls.count - 1]);
}

static bool relate(struct names *names, const struct side sides[2], bool compares_texts,
                   struct found_relation *relation) {
  struct summary calls[2] = {summarise(names, &sides[0]), summarise(names, &sides[1])};
  if (calls[0].is_indirect || calls[1].is_indirect) return false;
  if (!calls[0].count != !calls[1].count) {
    int longer = !calls[0].count;
    return relate_to_source(names, &sides[longer], &calls[longer], &sides[!longer], relation);
  }
  if (calls[0].manners != calls[1].manners || has_text_of_its_own(&sides[0], &sides[1]) ||
      has_text_of_its_own(&sides[1], &sides[0]))
    return false;
  if (calls[0].count) {
    for (int i = 0; i < 2; i++) /* print(parse(text)), beside some other way to get the text */
      if (decodes_first(&calls[i]) && calls[i].encoder && !calls[!i].decoder) return false;
    return set(relation, RELATION_TWO_WAYS, calls[0].last, calls[1].last);
  }
  const struct origin *copier = calls[0].copier ? calls[0].copier : calls[1].copier;
  if (!copier)
    return !sides[0].own.count && !sides[1].own.count && relate_alike(names, sides, relation);
  /* A function that copies a bare text may be meant to change it on the way. */
  bool is_plain = !calls[0].does_more && !calls[1].does_more &&
                  !(compares_texts && relation->flags & RELATION_WITH_INPUT);
  return set(relation, is_plain ? RELATION_COPY : RELATION_UNKNOWN, copier, copier);
}

/* A helper's own calls make a relation of the helper's, if they make one at all. In
 * check("a", "a"), with the input and what is expected of it, the two are equal by chance. */
static bool is_made_in_helper(const struct traced_comparison *comparison, const struct side *side) {
  return comparison->callers->count && side->calls.count &&
         side->calls.items[side->calls.count - 1]->moment > comparison->helper_moment;
}

bool relation_of(struct names *names, const struct traced_comparison *comparison,
                 struct found_relation *relation) {
  struct side direct[2] = {0}, sides[2] = {0};
  *relation = (struct found_relation){0};
  for (int i = 0; i < 2; i++)
    gather(&direct[i], comparison->sides[i], NULL);
  bool is_readable = true;
  for (int i = 0; i < 2; i++) {
    struct side *side = &sides[i];
    const struct origin *origin = comparison->sides[i];
    gather(side, origin, direct);
    VEC_SORT(&side->calls, by_moment);
    is_readable &= side->seen.count <= PASS_SIDE_ORIGINS && !is_made_in_helper(comparison, side);
    if (!side->calls.count) relation->flags |= RELATION_WITH_INPUT;
    if (side->has_number) relation->flags |= RELATION_WITH_NUMBER;
    if (origin->kind == ORIGIN_DATA && object_is_string(origin->what))
      relation->flags |= RELATION_RESPELLS;
    if (side->room && (!relation->room || side->room < relation->room)) relation->room = side->room;
  }
  for (int i = 0; is_readable && i < 2; i++)
    find_own(&sides[i], &sides[!i]);
  const struct found_comparison *found = &comparison->found;
  bool is_one = is_readable && !sides[0].is_forced && !sides[1].is_forced && shares_data(sides) &&
                relate(names, sides, found->sides[0].form == SIDE_TEXT, relation);
  /* Only for these is it plain that "compare" is asserted to say equal, and not unequal. */
  if (found->result == EQUAL_AS_UNCHANGED && relation->kind > RELATION_COPY)
    relation->kind = RELATION_UNKNOWN;
  /* Without a reason why it should come back, a literal is only what the test expects. */
  if (relation->kind == RELATION_UNKNOWN && relation->flags & RELATION_RESPELLS) is_one = false;
  for (int i = 0; i < 2; i++) {
    side_free(&direct[i]);
    side_free(&sides[i]);
  }
  return is_one;
}
