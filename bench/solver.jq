# Makes the table of solver.sh from the lines of bench-solver.
include "figures";
def total(f): map(f) | add;
def against_z3($name):
  (total(.solved) / total(.seconds)) as $ours
  | (total(.z3_solved) / total(.z3_seconds)) as $z3
  | "  \($name | pad(12))\(total(.inputs) | pad(8))\(total(.queries) | pad(9))\($ours | round | pad(10))\(
      $z3 | round | pad(7))\($ours / $z3 | round | pad(7))\(100 * total(.both) / total(.z3_solved) | hundredths)%";
def rate: total(.candidates) / total(.seconds);

(("Last branch", "Nested") as $row
 | map(select(.row == $row))
 | "\($row | pad(14))Inputs  Queries  Solved/s  Z3's   Times  Of Z3's solutions",
   (.[] | [.] | against_z3(.[0].target)), against_z3("all")),
(map(select(.row == "lanes"))
 | map(select(.set == "scalar")) as $scalar
 | map(select(.set != "scalar" and .candidates > 0))
 | group_by(.set)[]
 | "Inside the search, \(.[0].set) code tries \(rate / 1e6 | round) million candidates a second: \(
     rate / ($scalar | rate) | hundredths) times scalar code"),
(map(select(.row == "threads")) | group_by(.threads) | map(total(.seconds))
 | "Two threads solve the nested queries \(.[0] / .[1] | hundredths) times as fast as one")
