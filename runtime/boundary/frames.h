/* Follows test functions as they are entered and left, so that a run can end with its test case. */
#pragma once

/* The run that has just begun is to end with its test case. */
void frames_end_run_with_case(void);
