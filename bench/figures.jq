# Shared by the benchmarks' tables.
def median: sort | .[length / 2 | floor];
def spread: "\(median) (\(min) to \(max))";
def hundredths: . * 100 | round / 100;
def pad($width): tostring | . + " " * ([$width - length, 1] | max);
