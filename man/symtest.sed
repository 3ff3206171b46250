# Turns the output of `symtest --help` into symtest(1), so that the two cannot differ.
s/\\/\\e/g
s/-/\\-/g
1s/^Usage: (\w+) (.*)/.TH SYMTEST 1 "" symtest "User Commands"\
.SH NAME\
symtest \\- generate tests for C and C++ from those that a project has\
.SH SYNOPSIS\
.B \1\
\2/
2s/^$/.SH DESCRIPTION/
/^$/{
  N
  s/^\n([A-Z][a-z ]*):$/.SH \U\1/
  s/^\n/.PP\n/
}
s/^  ([0-9])  /.TP\n.B \1\n/
s/^  (\S+)/.TP\n\\fB\1\\fR/
s/^ +/\\\&/
$a\
.SH SEE ALSO\
.BR symsan-cc (1),\
.BR symsan-configure (1),\
.BR gcovr (1)
