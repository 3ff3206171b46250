# The part of check.sh that reads sources. Its input lists the tree's files. It prints a line for each
# error, and writes a pair of modules to the file `edges` for each include, for tsort.

BEGIN {
  SOURCE = "\\.(c|cc|cpp|cxx|h|hh|hpp|def|inc|s|S)$"
  HEADER = "\\.(h|hh|hpp|def|inc)$"
  NOT_PRODUCT = "^(tests|bench|examples)/"
  WORD = "[A-Za-z0-9_]"
  NO_WORD = "[^A-Za-z0-9_]"
  read_table()
}

{ files[NR] = $0; exists[$0] = 1 }

END {
  for (n = 1; n <= NR; n++)
    if (files[n] ~ SOURCE && files[n] !~ NOT_PRODUCT) {
      check_file(files[n])
      checked++
    }
  if (!checked) print "there are no sources of the product to check"
}

function read_table(    line, words) {
  while ((getline line < table) > 0) {
    sub(/#.*/, "", line)
    if (split(line, words)) may_include[words[1]] = line
  }
}

function is_below(path, folder) { return index(path, folder "/") == 1 }

# The row of the table that covers a path, or "".
function folder_of(path) {
  while (sub(/\/[^\/]*$/, "", path))
    if (path in may_include) return path
  return ""
}

function is_allowed(folder, path,    words, i) {
  for (i = split(may_include[folder], words); i; i--)
    if (is_below(path, words[i])) return 1
  return 0
}

function module_of(path) {
  sub(/\.(c|cc|cpp|cxx|h|hh|hpp)$/, "", path)
  return path
}

# "a/./b/../c" becomes "a/c".
function normalise(path,    parts, count, kept, depth, i) {
  count = split(path, parts, "/")
  for (i = 1; i <= count; i++)
    if (parts[i] == ".." && depth && kept[depth] != "..") depth--
    else if (parts[i] != "." && parts[i] != "") kept[++depth] = parts[i]
  path = kept[1]
  for (i = 2; i <= depth; i++) path = path "/" kept[i]
  return path
}

# The file of the tree that an include names, or "". As the compiler does, it looks beside the
# including file for a name in quotes, and then at the top of the tree.
function resolve(file, name, quoted,    beside) {
  beside = normalise(file "/../" name)
  if (quoted && beside in exists) return beside
  name = normalise(name)
  return name in exists ? name : ""
}

# `operand` is what follows #include.
function check_include(file, place, operand,    quoted, name, path, folder) {
  if (!match(operand, /^("[^"]*"|<[^>]*>)/)) {
    print place ": an include through a macro cannot be checked; name the file"
    return
  }
  quoted = operand ~ /^"/
  name = substr(operand, 2, RLENGTH - 2)
  if (name ~ /(intrin|^cpuid)\.h$/) report_x86_64(file, place, name)
  path = resolve(file, name, quoted)
  if (path == "") {
    if (quoted || name ~ /^[.\/]/) print place ": " name " is no file of this tree; name it from the top"
    return
  }
  folder = folder_of(file)
  if (folder != "" && !is_allowed(folder, path)) print place ": " folder " may not include " path
  print module_of(file), module_of(path) >edges
}

function report_x86_64(file, place, what) {
  if (!is_below(file, "runtime/arch") && file !~ /x86_64[^\/]*$/)
    print place ": " what " is for x86-64 alone; move it to runtime/arch/ or a file named *x86_64*"
}

# `__asm__("name")` after a declarator only names a symbol, and is the same on every processor. It is
# assembly if it has a qualifier or operands, starts a statement, or binds a variable to a register.
function has_assembly(code, before,    keyword) {
  keyword = "(asm|__asm|__asm__)"
  if (code !~ NO_WORD keyword NO_WORD) return 0
  return code ~ NO_WORD keyword " *( " WORD "|\\([^)]*:|\\([^)]*$|$)" ||
         (before code) ~ "([;{}:]|" NO_WORD "(else|do)|" NO_WORD "(if|for|while) *\\(.*\\)) *" keyword NO_WORD ||
         code ~ "^ *# *define +" WORD "+(\\([^)]*\\))? +" keyword " *\\( *\"\" *\\)" ||
         code ~ NO_WORD "register "
}

function check_x86_64(file, place, code, before) {
  if (has_assembly(code, before)) report_x86_64(file, place, "inline assembly")
  if (match(code, NO_WORD "(REG_(R([A-D]X|[SD]I|[BSI]P|[0-9]+)|EFL)|__builtin_(cpu_|ia32)" WORD "*)" NO_WORD))
    report_x86_64(file, place, substr(code, RSTART + 1, RLENGTH - 2))
}

# `code` is a whole header on one line.
function check_tags(file, code,    tag) {
  gsub(/__attribute__ *\(\(([^()]|\([^()]*\))*\)\)/, " ", code)
  while (match(code, NO_WORD "(struct|union) +" WORD "+ *[{]")) {
    tag = substr(code, RSTART + 1, RLENGTH - 2)
    code = substr(code, RSTART + RLENGTH - 1)
    sub(/^[a-z]+ +/, "", tag)
    sub(/ +$/, "", tag)
    if (!(tag in defined_in)) defined_in[tag] = file
    else if (defined_in[tag] != file) print file ": struct " tag " is also defined in " defined_in[tag]
  }
}

# Sets `with_strings` to a line without its comments, and `bare` to that with its literals emptied.
# `in_comment` carries over to the next line.
function strip_comments(line,    token) {
  with_strings = bare = ""
  while (line != "") {
    if (in_comment) {
      if (!match(line, /\*\//)) return
      in_comment = 0
      line = " " substr(line, RSTART + 2)
    }
    if (!match(line, /\/[*\/]|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|include *<[^>]*>/)) break
    token = substr(line, RSTART, RLENGTH)
    with_strings = with_strings substr(line, 1, RSTART - 1)
    bare = bare substr(line, 1, RSTART - 1)
    line = substr(line, RSTART + RLENGTH)
    if (token == "//") return
    if (token == "/*") {
      in_comment = 1
    } else {
      with_strings = with_strings token
      bare = bare "\"\""
    }
  }
  with_strings = with_strings line
  bare = bare line
}

function check_file(file,    line, number, code, before) {
  if (folder_of(file) == "") print file ": it is in no folder of tests/layout/folders.txt"
  if (file ~ /\.[sS]$/) report_x86_64(file, file, "assembly")
  in_comment = 0
  before = ";" # the last character of the code so far
  while ((getline line < file) > 0) {
    number++
    gsub(/[\t\r]/, " ", line)
    sub(/\\$/, "", line)
    strip_comments(line)
    if (sub(/^ *# *include(_next)? */, "", with_strings)) check_include(file, file ":" number, with_strings)
    check_x86_64(file, file ":" number, " " bare " ", before)
    if (file ~ HEADER) code = code " " bare
    if (bare !~ /^ *#/ && match(bare, /[^ ] *$/)) before = substr(bare, RSTART, 1)
  }
  close(file)
  check_tags(file, code)
}
