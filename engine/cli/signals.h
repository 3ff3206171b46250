/* SIGINT, SIGTERM and SIGHUP end the search and let the reports be written. Another one, more than
 * a moment later, ends the program. A closed pipe on standard output ends nothing. */
#pragma once

void signals_catch(void);
