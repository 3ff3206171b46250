#include "runtime/failures/opened.h"

#include "runtime/base/raw.h"
#include "runtime/failures/stack.h"

enum { MAX_DESCRIPTORS = 64 }; /* higher ones are not followed */

static struct opening {
  uint32_t site, call;
  struct stack stack;
} openings[MAX_DESCRIPTORS];

static uint64_t followed; /* a bit for each descriptor */

#define EACH_FOLLOWED(fd)                                                                          \
  for (int(fd) = 0; (fd) < MAX_DESCRIPTORS && followed >> (fd); (fd)++)                            \
    if (followed >> (fd) & 1)

static bool is_open(int fd) { return RAW(fcntl, fd, F_GETFD) >= 0; }

/* A new descriptor gets the lowest free number. */
void opened_add(uint32_t site, uint32_t call, const void *caller) {
  for (int fd = 0; stack_can_capture() && fd < MAX_DESCRIPTORS; fd++) {
    if (is_open(fd)) continue;
    followed |= UINT64_C(1) << fd;
    openings[fd].site = site;
    openings[fd].call = call;
    stack_capture(&openings[fd].stack, caller);
    return;
  }
}

static enum closing closing_of(const struct failure_guide *guide, uint32_t site) {
  for (uint32_t i = 0; i < guide->opener_count && i < FAILURES_MAX_OPENERS; i++)
    if (guide->openers[i].site == site) return guide->openers[i].closing;
  return NEVER_CLOSED;
}

void opened_review(struct failure_guide *guide, uint32_t call, bool is_release) {
  EACH_FOLLOWED (fd) {
    if (is_open(fd)) continue;
    followed &= ~(UINT64_C(1) << fd);
    const struct opening *opening = &openings[fd];
    uint32_t count = guide ? guide->opener_count : FAILURES_MAX_OPENERS;
    if (count >= FAILURES_MAX_OPENERS || (opening->call != call && !is_release) ||
        closing_of(guide, opening->site))
      continue;
    guide->openers[count] = (struct opener){
        opening->site, opening->call == call ? CLOSED_IN_SAME_CALL : CLOSED_BY_RELEASE};
    guide->opener_count = count + 1;
  }
}

void opened_report(struct failure_log *log) {
  EACH_FOLLOWED (fd) {
    enum closing closing = closing_of(&log->guide, openings[fd].site);
    if (openings[fd].call != log->summary.call || !closing || !is_open(fd)) continue;
    log->summary.left_open = closing;
    stack_print(&openings[fd].stack, log->opening_stack);
    return;
  }
}
