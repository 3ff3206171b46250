#include "engine/cli/signals.h"

#include "support/process.h"

#include <signal.h>
#include <stdatomic.h>

/* One request often arrives several times: `timeout` signals the process and then its group, and
 * make passes a signal on to its children. */
enum { SAME_REQUEST_MS = 1000 };

// NOLINTBEGIN(bugprone-signal-handler): these only read the clock and set atomic flags
static void on_interrupt(int number) {
  static atomic_llong first_ms;
  long long now_ms = (long long)(clock_seconds() * 1e3), earlier_ms = 0;
  process_interrupt();
  if (atomic_compare_exchange_strong(&first_ms, &earlier_ms, now_ms) ||
      now_ms - earlier_ms < SAME_REQUEST_MS)
    return;
  signal(number, SIG_DFL);
  raise(number);
}
// NOLINTEND(bugprone-signal-handler)

/* Unlike SIG_IGN, a handler is not passed on to the tests. */
static void on_closed_pipe(int number) { (void)number; }

void signals_catch(void) {
  struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, hangup;
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGHUP, NULL, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, NULL); /* as under nohup */
  action.sa_handler = on_closed_pipe;
  sigaction(SIGPIPE, &action, NULL);
  signal(SIGCHLD, SIG_DFL);
}
