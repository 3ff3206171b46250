#!/bin/sh
# Becomes the build of a target that AFL++ means to start, and notes its process id. See race.sh.
echo $$ >>servers
export __AFL_PERSISTENT=1 __AFL_DEFER_FORKSRV=1 # AFL++ would learn these from the program
[ -z "${___AFL_EINS_ZWEI_POLIZEI___:-}" ] || exec "$BUILDS/cmplog/program"
exec "$BUILDS/afl/program"
