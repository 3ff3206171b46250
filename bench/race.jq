# Makes the table of race.sh from an object for each target's seeds, and one for each race.
include "figures";
def branches: map(.curve[-1][1]);

[group_by(.target)[]
 | (map(select(.tool)) | group_by(.tool)) as $tools
 | {name: .[0].target, seeds: (map(.seeds // empty)[0]), $tools,
    ours: ($tools | map(select(.[0].tool == "symtest"))[0]),
    peer: ($tools | map(select(.[0].tool | IN("afl", "libfuzzer")) | branches | median) | max)}
 | if .ours and .peer then .ratio = (.ours | branches | median) / .peer else . end]
| (.[]
   | "\(.name): the seeds reach \(.seeds) branches",
     (.tools[] | "  \(.[0].tool | pad(12))\(branches | spread | pad(24))\(map(.cpu | round) | spread) CPU-seconds in all"),
     (select(.ratio) | .peer as $peer
      | "  \(.ratio | hundredths) times the better peer, whose coverage it has within \(
          .ours | map(first(.curve[] | select(.[1] >= $peer) | .[0]) // "never") | spread) s")),
  (map(.ratio // empty) | select(length > 0) | sort
   | "Median: \((.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2 | hundredths) times",
     "Geometric mean: \(map(log) | add / length | exp | hundredths) times")
